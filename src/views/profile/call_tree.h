// Merges call paths into a tree, which is built only as far as its branches are heavy enough to be
// shown. The cost therefore follows what is printed, not the depth of the stacks.
#pragma once

#include "views/profile/stack_table.h"

struct call_path {
	const uint32_t *next; // frame numbers
	uint32_t left;        // how many
	uint32_t step;        // the builder's own: that of `next`
	uint64_t samples, period;
};

// To be read in the direction -1 if `callers_first`, and else 1.
static inline struct call_path call_path_of(const struct numbered_stack *stack, bool callers_first,
					    uint64_t samples, uint64_t period)
{
	size_t first = callers_first && stack->depth ? stack->depth - 1 : 0;

	return (struct call_path){ &stack->frames[first], stack->depth, .samples = samples,
				   .period = period };
}

// A run of steps that all its paths share. It ends where one of them ends or turns away.
struct call_node {
	const uint32_t *steps;
	uint32_t step_count;
	uint32_t child_count;
	struct call_node *children;       // in the order of their first steps
	uint64_t samples, period;         // of all paths through it
	uint64_t own_samples, own_period; // of those that end with it
};

// Set the first group of members and zero the rest.
struct call_tree_builder {
	const uint32_t *step_of_frame; // frames with the same step are merged
	int direction;                 // in which paths are read: 1 or -1
	// A node is left out if it has less than this period, or less than this share of all that
	// goes on from its parent.
	uint64_t minimum_period;
	double minimum_share;
	unsigned thread_count; // that it may use; the tree is the same for any

	struct arena arena; // holds the trees
	VECTOR(struct step_total) totals;
	VECTOR(uint32_t) steps;
	VECTOR(struct call_path) sorted;
};

void call_tree_builder_deinit(struct call_tree_builder *builder);
// Returns a root without steps. Uses up the paths.
struct call_node call_tree_build(struct call_tree_builder *builder, struct call_path *paths,
				 size_t count);
