#include "testing.h"

#include <inttypes.h>
#include <stdio.h>

#define assert_puts(call, ...)                                     \
	do {                                                       \
		char got[96], expected[96], *to = got;             \
		*(call) = '\0';                                    \
		snprintf(expected, sizeof(expected), __VA_ARGS__); \
		assert_string_equal(got, expected);                \
	} while (0)

static void assert_like_printf(uint64_t value, unsigned width)
{
	int pad = (int)width;

	assert_puts(put_unsigned(to, value), "%" PRIu64, value);
	assert_puts(put_unsigned_right(to, value, width), "%*" PRIu64, pad, value);
	assert_puts(put_unsigned_zeros(to, value, MAX(width, 1)), "%0*" PRIu64, pad, value);
	assert_puts(put_signed_right(to, (int64_t)value, width), "%*" PRId64, pad, (int64_t)value);
	assert_puts(put_hex_right(to, value, width), "%*" PRIx64, pad, value);
	assert_puts(put_hex_zeros(to, value, MIN(MAX(width, 1), 16)), "%0*" PRIx64, MIN(pad, 16),
		    value);
	assert_puts(put_prefixed_hex(to, value), "%#" PRIx64, value);
	assert_puts(put_seconds(to, value, width, true), "%*" PRIu64 ".%09" PRIu64, pad,
		    value / NS_PER_SECOND, value % NS_PER_SECOND);
	assert_puts(put_seconds(to, value, width, false), "%*" PRIu64 ".%06" PRIu64, pad,
		    value / NS_PER_SECOND, value % NS_PER_SECOND / 1000);
}

TEST(numbers_at_each_change_of_length)
{
	uint64_t power = 1;

	for (unsigned i = 0; i < 64; i++, power *= i < 20 ? 10 : 1)
		for (uint64_t step = 0; step < 3; step++) {
			assert_like_printf(power + step - 1, 0);
			assert_like_printf(BIT(i) + step - 1, 17);
			assert_like_printf(-(BIT(i) + step - 1), 3);
		}
}

TEST(random_numbers_of_every_length)
{
	uint64_t seed = 1;

	for (int i = 0; i < 5000; i++) {
		uint64_t value = random_next(&seed);

		value >>= random_below(&seed, 64);
		assert_like_printf(value, (unsigned)random_below(&seed, 25));
	}
}

RUN_TESTS(cmocka_unit_test(numbers_at_each_change_of_length),
	  cmocka_unit_test(random_numbers_of_every_length))
