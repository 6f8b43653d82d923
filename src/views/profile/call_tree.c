// Works from the root down: the paths of a node are distributed by their next step, as in a radix
// sort, and only the heavy groups are followed further.
#include "views/profile/call_tree.h"

#include <math.h>

#include "base/side_by_side.h"

#define PREFETCH_DISTANCE 16
#define FEWEST_PATHS_FOR_A_THREAD 2048

struct step_total {
	uint64_t period;
	size_t path_count;
	struct call_path *to; // where its next path goes; NULL if it is left out
};

void call_tree_builder_deinit(struct call_tree_builder *builder)
{
	arena_deinit(&builder->arena);
	vector_deinit(&builder->totals);
	vector_deinit(&builder->steps);
	vector_deinit(&builder->sorted);
}

static uint32_t next_step(const struct call_tree_builder *builder, const struct call_path *path,
			  uint32_t ahead)
{
	return builder->step_of_frame[path->next[(ptrdiff_t)ahead * builder->direction]];
}

// Takes the steps that all the paths start with off them, and gives them to the node.
static void take_shared_steps(struct call_tree_builder *builder, struct call_node *node,
			      struct call_path *paths, size_t count)
{
	uint32_t shared = paths[0].left;

	for (size_t i = 1; i < count && shared > 1; i++) {
		uint32_t same = 1, limit = MIN(shared, paths[i].left);

		if (i + PREFETCH_DISTANCE < count)
			__builtin_prefetch(paths[i + PREFETCH_DISTANCE].next);
		while (same < limit &&
		       next_step(builder, &paths[i], same) == next_step(builder, paths, same))
			same++;
		shared = same;
	}
	uint32_t *steps = arena_take(&builder->arena, shared * sizeof(*steps));

	for (uint32_t i = 0; i < shared; i++)
		steps[i] = next_step(builder, paths, i);
	for (size_t i = 0; i < count; i++) {
		paths[i].left -= shared;
		paths[i].next += (ptrdiff_t)shared * builder->direction;
	}
	node->steps = steps;
	node->step_count = shared;
}

// Adds each path to the total of its next step, or to the node's own, and lists the steps.
static void total_next_steps(struct call_tree_builder *builder, struct call_node *node,
			     struct call_path *paths, size_t count)
{
	builder->steps.count = 0;
	for (struct call_path *path = paths; path < paths + count; path++) {
		if (paths + count - path > PREFETCH_DISTANCE)
			__builtin_prefetch(path[PREFETCH_DISTANCE].next);
		node->samples += path->samples;
		node->period += path->period;
		if (!path->left) {
			node->own_samples += path->samples;
			node->own_period += path->period;
			continue;
		}
		uint32_t step = path->step = next_step(builder, path, 0);
		struct step_total *total = vector_slot(&builder->totals, step);

		if (!total->path_count++)
			vector_push(&builder->steps, step);
		total->period += path->period;
	}
}

// Keeps only the steps that are heavy enough, and clears the totals of the others.
static void drop_light_steps(struct call_tree_builder *builder, const struct call_node *node)
{
	double least_share =
		ceil((double)(node->period - node->own_period) * builder->minimum_share);
	size_t kept = 0;

	vector_each(step, &builder->steps) {
		struct step_total *total = &builder->totals.items[*step];

		if (total->period >= builder->minimum_period &&
		    (double)total->period >= least_share)
			builder->steps.items[kept++] = *step;
		else
			*total = (struct step_total){ 0 };
	}
	builder->steps.count = kept;
}

static int compare_steps(const void *a, const void *b)
{
	return COMPARE(*(const uint32_t *)a, *(const uint32_t *)b);
}

// Moves the paths of the listed steps to the front, step by step, and notes how many each has.
static void group_paths(struct call_tree_builder *builder, struct call_path *paths, size_t count,
			size_t *group_sizes)
{
	size_t kept = 0;

	vector_reserve(&builder->sorted, count);
	vector_each(step, &builder->steps) {
		struct step_total *total = &builder->totals.items[*step];

		total->to = builder->sorted.items + kept;
		kept += *group_sizes++ = total->path_count;
	}
	for (const struct call_path *path = paths; path < paths + count; path++) {
		struct step_total *total = path->left ? &builder->totals.items[path->step] : NULL;

		if (total && total->to)
			*total->to++ = *path;
	}
	memcpy(paths, builder->sorted.items, kept * sizeof(*paths));
	vector_each(step, &builder->steps)
		*vector_slot(&builder->totals, *step) = (struct step_total){ 0 };
}

// Nodes of one parent, whose paths lie one group after another.
struct siblings {
	struct call_tree_builder *builder;
	struct call_node *nodes;
	size_t count;
	struct call_path *paths;
	const size_t *group_sizes;
};

static void build_children(struct call_tree_builder *builder, struct call_node *node,
			   struct call_path *paths, size_t count);

static void *build_siblings(void *argument)
{
	struct siblings *siblings = argument;
	struct call_path *paths = siblings->paths;

	for (size_t i = 0; i < siblings->count; paths += siblings->group_sizes[i++]) {
		take_shared_steps(siblings->builder, &siblings->nodes[i], paths,
				  siblings->group_sizes[i]);
		build_children(siblings->builder, &siblings->nodes[i], paths,
			       siblings->group_sizes[i]);
	}
	return NULL;
}

// How many siblings make up about half of the paths. 0 if no such split is worth a thread: a
// lopsided one would leave the thread idle when it could help further down.
static size_t even_split(const struct siblings *siblings, size_t *ret_path_count)
{
	size_t total = 0, before = 0, split = 0;

	for (size_t i = 0; i < siblings->count; i++)
		total += siblings->group_sizes[i];
	while (2 * before + siblings->group_sizes[split] < total)
		before += siblings->group_sizes[split++];
	*ret_path_count = before;
	return MIN(before, total - before) >= MAX(total / 3, FEWEST_PATHS_FOR_A_THREAD) ? split : 0;
}

// Gives the first half, and half of the threads, to a builder of its own. False if it did nothing.
static bool build_side_by_side(const struct siblings *all)
{
	struct call_tree_builder *builder = all->builder;
	size_t path_count, split = even_split(all, &path_count);

	if (!split)
		return false;
	struct call_tree_builder other = { builder->step_of_frame, builder->direction,
					   builder->minimum_period, builder->minimum_share,
					   .thread_count = builder->thread_count / 2 };
	struct siblings first = { &other, all->nodes, split, all->paths, all->group_sizes };
	struct siblings rest = { builder, all->nodes + split, all->count - split,
				 all->paths + path_count, all->group_sizes + split };
	unsigned thread_count = builder->thread_count;

	builder->thread_count -= thread_count / 2;
	run_side_by_side((struct side_job){ build_siblings, &rest },
			 (struct side_job){ build_siblings, &first }, thread_count);
	builder->thread_count = thread_count;
	arena_adopt(&builder->arena, &other.arena);
	call_tree_builder_deinit(&other);
	return true;
}

static void build_children(struct call_tree_builder *builder, struct call_node *node,
			   struct call_path *paths, size_t count)
{
	total_next_steps(builder, node, paths, count);
	drop_light_steps(builder, node);
	if (!builder->steps.count)
		return;
	size_t *group_sizes = ARENA_ARRAY(&builder->arena, size_t, builder->steps.count);

	vector_sort(&builder->steps, compare_steps);
	group_paths(builder, paths, count, group_sizes);
	node->child_count = (uint32_t)builder->steps.count;
	node->children = ARENA_ARRAY(&builder->arena, struct call_node, node->child_count);
	struct siblings children = { builder, node->children, node->child_count, paths,
				     group_sizes };

	if (builder->thread_count < 2 || !build_side_by_side(&children))
		build_siblings(&children);
}

struct call_node call_tree_build(struct call_tree_builder *builder, struct call_path *paths,
				 size_t count)
{
	struct call_node root = { 0 };

	if (count)
		build_children(builder, &root, paths, count);
	return root;
}
