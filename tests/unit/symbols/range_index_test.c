#include "symbols/range_index.h"

#include "testing.h"

#define SPAN 512

// Cuts the span into pieces, leaves some as gaps, and does the same within the others.
static void nest(struct range_index *index, uint64_t start, uint64_t end, uint32_t *owners,
		 uint64_t *seed)
{
	for (uint64_t next; start < end; start = next) {
		uint32_t value = (uint32_t)index->count + 1;

		next = start + 1 + random_below(seed, end - start);
		if (random_below(seed, 2))
			continue;
		vector_push(index, (struct indexed_range){ start, next, value, 0 });
		for (uint64_t address = start; address < next; address++)
			owners[address] = value;
		nest(index, start, next, owners, seed);
	}
}

TEST(the_innermost_range_is_found)
{
	for (uint64_t round = 0, seed = 0; round < 50; round++) {
		struct range_index index = { 0 };
		uint32_t owners[SPAN] = { 0 };

		nest(&index, 0, SPAN, owners, &seed);
		range_index_finish(&index);
		for (size_t address = 0; address < SPAN; address++) {
			const struct indexed_range *found = range_index_find(&index, address);

			assert_int_equal(found ? found->value : 0, owners[address]);
		}
		vector_deinit(&index);
	}
}

RUN_TESTS(cmocka_unit_test(the_innermost_range_is_found))
