// The call tree against sums that are taken path by path.
#include "views/profile/call_tree.h"

#include "testing.h"

enum {
	PATH_COUNT = 400,
	MAX_DEPTH = 9,
	FRAME_COUNT = 4
};

// Frames 2 and 3 are the same step.
static const uint32_t step_of_frame[FRAME_COUNT] = { 1, 0, 2, 2 };

struct forest {
	uint32_t frames[PATH_COUNT][MAX_DEPTH];
	struct call_path paths[PATH_COUNT];
	uint64_t minimum_period;
};

static void plant(struct forest *forest, uint64_t seed)
{
	for (size_t i = 0; i < PATH_COUNT; i++) {
		uint32_t depth = 1 + (uint32_t)random_below(&seed, MAX_DEPTH);

		for (size_t j = 0; j < depth; j++)
			forest->frames[i][j] = (uint32_t)random_below(&seed, FRAME_COUNT);
		forest->paths[i] = (struct call_path){ forest->frames[i], depth, .samples = 1,
						       .period = 1 + random_below(&seed, 100) };
	}
}

// Of the paths that start with these steps, or that are no more than them.
static uint64_t period_of(const struct forest *forest, const uint32_t *steps, size_t depth,
			  bool exactly)
{
	uint64_t period = 0;

	for (const struct call_path *path = forest->paths; path < forest->paths + PATH_COUNT;
	     path++) {
		size_t same = 0;

		while (same < MIN(depth, path->left) &&
		       step_of_frame[path->next[same]] == steps[same])
			same++;
		if (same == depth && (!exactly || path->left == depth))
			period += path->period;
	}
	return period;
}

static void check_node(const struct forest *forest, const struct call_node *node, uint32_t *steps,
		       size_t depth)
{
	const struct call_node *child = node->children;
	size_t child_count = 0;

	for (size_t i = 0; i < node->step_count; i++) {
		steps[depth++] = node->steps[i];
		assert_int_equal(node->period, period_of(forest, steps, depth, false));
	}
	assert_int_equal(node->own_period, period_of(forest, steps, depth, true));
	for (uint32_t step = 0; step < FRAME_COUNT; step++) {
		steps[depth] = step;
		uint64_t period = period_of(forest, steps, depth + 1, false);

		assert_true(!depth || period < node->period);
		if (period >= MAX(forest->minimum_period, 1)) {
			assert_in_range(++child_count, 1, node->child_count);
			assert_int_equal(child->steps[0], step);
			check_node(forest, child++, steps, depth);
		}
	}
	assert_int_equal(child_count, node->child_count);
}

TEST(has_every_heavy_branch_and_no_other)
{
	struct call_tree_builder builder = { .step_of_frame = step_of_frame, .direction = 1 };
	struct call_path paths[PATH_COUNT];
	uint32_t steps[MAX_DEPTH + 1];
	struct forest forest;

	for (uint64_t seed = 0; seed < 4; seed++) {
		plant(&forest, seed << 32);
		builder.minimum_period = forest.minimum_period = seed * 150;
		memcpy(paths, forest.paths, sizeof(paths));
		struct call_node root = call_tree_build(&builder, paths, PATH_COUNT);

		assert_int_equal(root.samples, PATH_COUNT);
		check_node(&forest, &root, steps, 0);
	}
	call_tree_builder_deinit(&builder);
}

TEST(reads_backwards_and_prunes_by_share)
{
	static const uint32_t frames[] = { 0, 0, 1, 2, 1 };
	struct call_tree_builder builder = { step_of_frame, -1, .minimum_share = 0.25 };
	struct call_path paths[] = { { &frames[2], 2, .period = 80 },
				     { &frames[4], 2, .period = 20 } };
	struct call_node root = call_tree_build(&builder, paths, ARRAY_LENGTH(paths));

	assert_int_equal(root.child_count, 1);
	assert_int_equal(root.children[0].period, 100);
	assert_int_equal(root.children[0].child_count, 1);
	assert_int_equal(root.children[0].children[0].own_period, 80);
	call_tree_builder_deinit(&builder);
}

static void assert_same_tree(const struct call_node *a, const struct call_node *b)
{
	assert_int_equal(a->period, b->period);
	assert_int_equal(a->own_samples, b->own_samples);
	assert_int_equal(a->step_count, b->step_count);
	assert_int_equal(a->child_count, b->child_count);
	for (size_t i = 0; i < a->step_count; i++)
		assert_int_equal(a->steps[i], b->steps[i]);
	for (size_t i = 0; i < a->child_count; i++)
		assert_same_tree(&a->children[i], &b->children[i]);
}

TEST(is_the_same_for_any_number_of_threads)
{
	enum {
		COPIES = 40
	}; // enough paths to be shared out twice
	struct call_tree_builder builders[] = { { step_of_frame, 1, .thread_count = 1 },
						{ step_of_frame, 1, .thread_count = 4 } };
	AUTO_FREE struct call_path *paths = allocate(COPIES, PATH_COUNT * sizeof(*paths));
	struct call_node roots[2];
	struct forest forest;

	plant(&forest, 7);
	for (size_t i = 0; i < 2; i++) {
		for (size_t copy = 0; copy < COPIES; copy++)
			memcpy(&paths[copy * PATH_COUNT], forest.paths, sizeof(forest.paths));
		roots[i] = call_tree_build(&builders[i], paths, (size_t)COPIES * PATH_COUNT);
	}
	assert_same_tree(&roots[0], &roots[1]);
	call_tree_builder_deinit(&builders[0]);
	call_tree_builder_deinit(&builders[1]);
}

RUN_TESTS(cmocka_unit_test(has_every_heavy_branch_and_no_other),
	  cmocka_unit_test(is_the_same_for_any_number_of_threads),
	  cmocka_unit_test(reads_backwards_and_prunes_by_share))
