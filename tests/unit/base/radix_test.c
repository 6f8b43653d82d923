// The radix sort's order and stability, for keys that vary in different bits.
#include "base/radix.h"

#include "testing.h"

#define ITEM_COUNT 500

struct item {
	uint64_t key;
	size_t place;
};

TEST(sorts_and_keeps_equal_keys_in_order)
{
	static const uint64_t masks[] = { 0,         1, 0xfff, BIT(63) | 6, UINT64_C(0xf0000ff00),
					  UINT64_MAX };
	struct item original[ITEM_COUNT], items[ITEM_COUNT], spare[ITEM_COUNT];
	uint64_t seed = 1;

	for (size_t mask = 0; mask < ARRAY_LENGTH(masks); mask++) {
		for (size_t i = 0; i < ITEM_COUNT; i++) {
			uint64_t high = random_below(&seed, UINT32_MAX),
				 low = random_below(&seed, UINT32_MAX);

			items[i] = original[i] =
				(struct item){ (high << 32 | low) & masks[mask], i };
		}
		const struct item *sorted = radix_sort(items, spare, ITEM_COUNT, sizeof(*items));

		for (size_t i = 0; i < ITEM_COUNT; i++) {
			assert_int_equal(sorted[i].key, original[sorted[i].place].key);
			assert_true(!i || sorted[i - 1].key < sorted[i].key ||
				    (sorted[i - 1].key == sorted[i].key &&
				     sorted[i - 1].place < sorted[i].place));
		}
	}
}

RUN_TESTS(cmocka_unit_test(sorts_and_keeps_equal_keys_in_order))
