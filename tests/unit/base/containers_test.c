// Each container is driven at random beside a plain array that does the same job.
#include "testing.h"

#include "base/heap.h"
#include "symbols/address_space.h"
#include "symbols/module.h"

#define KEYS 200

TEST(a_table_agrees_with_an_array)
{
	static char items[KEYS];
	bool is_present[KEYS] = { false };
	struct table table = { 0 };
	uint64_t seed = 1;
	size_t count = 0, seen = 0;

	for (int step = 0; step < 20000; step++) {
		size_t key = (size_t)random_below(&seed, KEYS);
		bool adds = random_below(&seed, 2);

		assert_ptr_equal(table_get(&table, key), is_present[key] ? &items[key] : NULL);
		if (adds)
			table_put(&table, key, &items[key]);
		else
			table_remove(&table, key);
		count += (size_t)(adds - is_present[key]);
		is_present[key] = adds;
	}
	table_each(char, item, &table)
		seen += is_present[item - items];
	assert_int_equal(seen, count);
	assert_int_equal(table.count, count);
	table_deinit(&table);
}

TEST(a_heap_gives_keys_in_order_and_ties_by_rank)
{
	struct heap heap = { 0 };
	struct heap_entry previous = { 0 };
	uint64_t seed = 2;

	for (uint64_t rank = 1; rank <= 1000; rank++)
		heap_push(&heap, (struct heap_entry){ random_below(&seed, 50), rank, NULL });
	for (int left = 1000; left; left--, heap_pop(&heap)) {
		assert_true(heap_before(&previous, heap.items));
		previous = *heap.items;
	}
	assert_int_equal(heap.count, 0);
	vector_deinit(&heap);
}

struct page {
	struct module *module;
	uint64_t file_offset;
};

static void assert_space_is(const struct address_space *space, const struct page *pages)
{
	for (uint64_t address = 0; address < KEYS; address++) {
		const struct mapping *found = address_space_find(space, address);

		assert_ptr_equal(found ? found->module : NULL, pages[address].module);
		if (found)
			assert_int_equal(found->file_offset + address - found->start,
					 pages[address].file_offset);
	}
}

TEST(mappings_overlap_as_mmap_does_and_old_versions_stay)
{
	static struct module modules[5];
	struct page pages[KEYS] = { { 0 } }, early_pages[KEYS];
	const struct address_space *space = NULL, *early = NULL;
	AUTO_ARENA arena = { 0 };
	uint64_t seed = 3;

	for (int step = 0; step < 500; step++) {
		uint64_t start = random_below(&seed, KEYS), end = start + random_below(&seed, 30);
		uint64_t choice = random_below(&seed, ARRAY_LENGTH(modules));
		struct mapping mapping = { start, MIN(end, KEYS), random_below(&seed, 1000),
					   choice ? &modules[choice] : NULL, true };

		space = address_space_map(space, &mapping, &arena);
		for (uint64_t address = start; address < mapping.end; address++)
			pages[address] = (struct page){ mapping.module,
							mapping.file_offset + address - start };
		assert_space_is(space, pages);
		if (step == 100) {
			early = space;
			memcpy(early_pages, pages, sizeof(pages));
		}
	}
	assert_space_is(early, early_pages);
}

RUN_TESTS(cmocka_unit_test(a_table_agrees_with_an_array),
	  cmocka_unit_test(a_heap_gives_keys_in_order_and_ties_by_rank),
	  cmocka_unit_test(mappings_overlap_as_mmap_does_and_old_versions_stay))
