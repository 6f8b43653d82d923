// The bound on records that wait to be put in order.
#include "formats/perf/order.h"
#include "testing.h"

static const uint8_t record_bytes[] = { RECORD_SAMPLE, 0, 0, 0, 0, 0, 8, 0 };

static void add_run(struct order *order, struct chunk *chunk, uint64_t time)
{
	order_add(order,
		  &(struct run){ record_bytes, record_bytes + sizeof(record_bytes),
				 chunk_retain(chunk), .first_time = time, .last_time = time });
}

static size_t take_all(struct order *order)
{
	static const struct perf_file file;
	struct record record;
	size_t count = 0;

	while (order_next(order, &file, &record))
		count++;
	return count;
}

TEST(a_backlog_past_the_limit_goes_without_a_round)
{
	// These only claim to be large.
	struct chunk first = { .references = 1, .bytes.capacity = MAX_BACKLOG_SIZE / 2 },
		     second = first;
	struct order order = { 0 };

	for (uint64_t time = 1; time <= 3; time++)
		add_run(&order, &first, time);
	assert_false(order_relieve(&order));
	assert_int_equal(take_all(&order), 0);

	add_run(&order, &second, 4);
	assert_true(order_relieve(&order));
	assert_int_equal(take_all(&order), 4);
	assert_int_equal(order.backlog_size, 0);
	order_deinit(&order);
}

RUN_TESTS(cmocka_unit_test(a_backlog_past_the_limit_goes_without_a_round))
