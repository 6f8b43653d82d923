// Frames that different workers made must get the same numbers.
#include "views/profile/stack_table.h"

#include "testing.h"

static struct module library;
static const struct symbol function = { .start = 0x100, .size = 0x40 };

// Two places in one function and one without a name, which each worker has under other ids.
static const struct frame frames[2][3] = {
	{ { .module = &library, &function, 0x104, .id = 0 },
	  { .module = &library, &function, 0x108, .id = 1 },
	  { .module = &library, NULL, 0x200, .id = 2 } },
	{ { .module = &library, &function, 0x104, .id = 2 },
	  { .module = &library, &function, 0x108, .id = 0 },
	  { .module = &library, NULL, 0x200, .id = 1 } },
};

// The number of the stack of that frame and the unnamed one, with the library loaded at `base`.
static uint32_t number_of(struct stack_table *table, unsigned index, size_t frame, uint64_t base)
{
	struct worker worker = { .index = index };
	const struct frame *own = frames[index];
	struct stack_entry entries[] = { { base + own[frame].address, &own[frame] },
					 { base + own[2].address, &own[2] } };
	uint32_t number;

	stack_table_number_stack(table, &worker, (struct stack){ entries, 2 }, &number);
	stack_table_commit(table, &worker);
	arena_deinit(&worker.scratch);
	return number;
}

static void check_numbers(unsigned detail, uint32_t elsewhere_in_function, uint32_t other_base)
{
	struct stack_table table;

	stack_table_init(&table, detail);
	for (unsigned round = 0; round < 4; round++) {
		assert_int_equal(number_of(&table, round % 2, 0, 0x1000), 1);
		assert_int_equal(number_of(&table, round % 2, 1, 0x1000), elsewhere_in_function);
		assert_int_equal(number_of(&table, round % 2, 0, 0x7000), other_base);
	}
	assert_int_equal(table.stacks.items[EMPTY_STACK]->depth, 0);
	assert_ptr_equal(table.frames.items[table.stacks.items[1]->frames[1]].frame, &frames[0][2]);
	stack_table_deinit(&table);
}

TEST(merges_frames_as_far_as_the_detail_allows)
{
	check_numbers(FRAMES_BY_FUNCTION, 1, 1);
	check_numbers(FRAMES_BY_ADDRESS, 2, 1);
	check_numbers(FRAMES_BY_PLACEMENT, 1, 2);
	check_numbers(FRAMES_BY_ADDRESS | FRAMES_BY_PLACEMENT, 2, 3);
}

RUN_TESTS(cmocka_unit_test(merges_frames_as_far_as_the_detail_allows))
