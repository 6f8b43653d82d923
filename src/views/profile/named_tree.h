// One event's stacks as a tree of names, with the threads' names at its roots: what both folded
// stacks and flame graphs show.
#pragma once

#include "views/profile/call_tree.h"
#include "views/profile/event_choice.h"
#include "views/profile/writers.h"

struct named_step {
	struct text name;          // plain
	const struct frame *frame; // the first of that name; NULL for a thread
};

struct naming {
	// Each rewrites a raw name in place, and may be NULL.
	void (*tidy_thread)(struct buffer *name);
	void (*tidy_function)(struct buffer *name);
	double least_share; // of the whole, below which a call is left out
};

struct named_tree {
	struct call_node root;           // each node's children are in alphabetical order
	VECTOR(struct named_step) steps; // likewise
	struct event_choice events;

	struct call_tree_builder builder;
	struct names names;
};

// Takes the event of the first sample, unless one was chosen. The tree must be zeroed, and is to be
// deinitialised even after an error.
struct error *named_tree_build(struct named_tree *tree, const struct profile_output *from,
			       const struct naming *naming);
void named_tree_deinit(struct named_tree *tree);

#define AUTO_NAMED_TREE CLEANUP(named_tree_deinit) struct named_tree

static inline const struct named_step *named_tree_step(const struct named_tree *tree,
						       const struct call_node *node, size_t index)
{
	return &tree->steps.items[node->steps[index]];
}
