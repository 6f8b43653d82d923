#include "testing.h"
#include "views/page/bins.h"

#define KEY_COUNT 50

TEST(few_rows_keep_their_times)
{
	CLEANUP(bins_deinit) struct bins bins = { 0 };

	bins_add(&bins, 1, 0, 5);
	bins_add(&bins, 1, 0, 6);
	bins_add(&bins, 1, INT64_C(1) << 40, 7);
	bins_add(&bins, 2, -3, 8);
	assert_int_equal(bins.shift, 0);
	assert_int_equal(bins.rows.count, 3);
	assert_int_equal(bins.rows.items[0].weight, 11);
	assert_int_equal(bins.first, -3);
	assert_int_equal(bins.last, INT64_C(1) << 40);
}

TEST(wider_bins_keep_each_total)
{
	CLEANUP(bins_deinit) struct bins bins = { 0 };
	uint64_t seed = 1, weights[KEY_COUNT] = { 0 }, count = 0;

	for (int64_t i = 0; i < 2 * BINS_FINE_ROWS; i++) {
		uint64_t key = random_below(&seed, KEY_COUNT), weight = random_below(&seed, 1000);

		bins_add(&bins, key, i * 1000, weight);
		weights[key] += weight;
	}
	assert_in_range(bins.rows.count, BINS_FINE_ROWS / 2, BINS_FINE_ROWS);
	bins_limit_rows(&bins, 1000);
	assert_in_range(bins.rows.count, 500, 1000);
	vector_each(row, &bins.rows) {
		weights[row->series->key] -= row->weight;
		count += row->count;
	}
	assert_int_equal(count, 2 * BINS_FINE_ROWS);
	assert_memory_equal(weights, (uint64_t[KEY_COUNT]){ 0 }, sizeof(weights));
}

TEST(a_run_that_outlasts_its_bin_stays_whole)
{
	CLEANUP(bins_deinit) struct bins bins = { .weighs_time = true, .shift = 4 };

	bins_add(&bins, 1, 1, 2);
	bins_add(&bins, 1, 5, 3);
	bins_add(&bins, 1, 10, 100);
	assert_int_equal(bins.rows.count, 2);
	assert_int_equal(bins.rows.items[0].weight, 5);
	assert_int_equal(bins.rows.items[1].time, 10);
	assert_int_equal(bins.last, 110);
}

TEST(renumbering_merges_within_the_high_half)
{
	CLEANUP(bins_deinit) struct bins bins = { 0 };

	bins_add(&bins, 0, 0, 1);
	bins_add(&bins, BIT(32), 0, 2);
	bins_add(&bins, 1, 0, 4);
	bins_renumber(&bins, (uint32_t[]){ 1, 1 });
	assert_int_equal(bins.rows.count, 2);
	assert_int_equal(bins.rows.items[0].weight, 5);
	assert_int_equal(bins.rows.items[1].series->key, BIT(32) | 1);
}

RUN_TESTS(cmocka_unit_test(few_rows_keep_their_times), cmocka_unit_test(wider_bins_keep_each_total),
	  cmocka_unit_test(a_run_that_outlasts_its_bin_stays_whole),
	  cmocka_unit_test(renumbering_merges_within_the_high_half))
