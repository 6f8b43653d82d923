#include "testing.h"

#include "views/pcie/tally.h"

static int compare_indexes(const void *a, const void *b)
{
	return COMPARE(((const struct bin *)a)->index, ((const struct bin *)b)->index);
}

TEST(bins_widen_only_when_they_must)
{
	struct tally tally = { .shift = 12 };

	for (uint64_t page = 0; page < TALLY_MAX_BINS; page++)
		tally_add(&tally, page << 12, 1, 64);
	assert_int_equal(tally.shift, 12);
	tally_add(&tally, UINT64_MAX, 1, 64);
	assert_int_equal(tally.shift, 13);
	AUTO_FREE struct bin *bins = tally_sorted(&tally, compare_indexes);

	assert_int_equal(tally.bins.count, TALLY_MAX_BINS / 2 + 1);
	assert_int_equal(bins[0].count, 2);
	assert_int_equal(bins[0].bytes, 128);
	assert_int_equal(bins[TALLY_MAX_BINS / 2].index, UINT64_MAX >> 13);
	tally_deinit(&tally);
}

TEST(splitting_and_merging_changes_nothing)
{
	struct tally whole = { 0 }, parts[2] = { 0 }, merged = { 0 };
	uint64_t seed = 1;

	for (size_t i = 0; i < 5 * TALLY_MAX_BINS; i++) {
		uint64_t number = random_below(&seed, 1000000);

		tally_add(&whole, number, 1, i);
		tally_add(&parts[i % 10 == 0], number, 1, i);
	}
	for (size_t i = 2; i--;) {
		tally_merge(&merged, &parts[i]);
		tally_deinit(&parts[i]);
	}
	AUTO_FREE struct bin *expected = tally_sorted(&whole, compare_indexes);
	AUTO_FREE struct bin *got = tally_sorted(&merged, compare_indexes);

	assert_int_equal(merged.shift, whole.shift);
	assert_int_equal(merged.bins.count, whole.bins.count);
	assert_memory_equal(got, expected, whole.bins.count * sizeof(*got));
	tally_deinit(&whole);
	tally_deinit(&merged);
}

RUN_TESTS(cmocka_unit_test(bins_widen_only_when_they_must),
	  cmocka_unit_test(splitting_and_merging_changes_nothing))
