#include "testing.h"

#include "views/latencies.h"

TEST(any_latency_is_kept_within_a_thousandth)
{
	uint64_t seed = 1;

	for (unsigned width = 1; width <= 64; width++) {
		struct latencies latencies = { 0 };
		uint64_t latency = low_bits(random_next(&seed), width) | BIT(width - 1);

		latencies_add(&latencies, latency);
		latencies_add(&latencies, 0);
		assert_int_equal(latencies_percentile(&latencies, 50), 0);
		assert_in_range(latencies_percentile(&latencies, 51),
				latency < 2048 ? latency : latency - latency / 1000, latency);
		latencies_deinit(&latencies);
	}
}

RUN_TESTS(cmocka_unit_test(any_latency_is_kept_within_a_thousandth))
