// Numbers the distinct frames and call stacks of a session, in the order in which they first
// occur, whatever the number of workers.
//
// A sink asks for numbers in `process`, where workers run side by side, and has them after
// stack_table_commit in `commit`:
//
//   process:  stack_table_number_stack(table, worker, unwind(...), &ids[i]);
//   commit:   stack_table_commit(table, worker);   // fills ids[i]
#pragma once

#include "base/vector.h"
#include "event/sink.h"
#include "unwind/stack.h"

#define EMPTY_STACK 0 // its number

// What makes two frames one. A frame without a name is always one address in its module.
enum frame_detail {
	FRAMES_BY_FUNCTION = 0,
	FRAMES_BY_ADDRESS = 1 << 0,
	// Tells apart what processes have at different addresses, unless it is a whole function.
	FRAMES_BY_PLACEMENT = 1 << 1,
};

struct numbered_stack {
	uint32_t number;
	uint32_t depth;
	uint32_t frames[]; // callee first
};

// Both vectors are indexed by number, and may be read in `commit` and later.
struct stack_table {
	VECTOR(struct stack_entry) frames; // the first occurrence of each
	VECTOR(const struct numbered_stack *) stacks;
	unsigned worker_count; // how many have committed, and so may share later work
	struct stack_numbering *numbering;
};

// `detail` is a set of enum frame_detail.
void stack_table_init(struct stack_table *table, unsigned detail);
void stack_table_deinit(struct stack_table *table);

// These use the worker's scratch arena. `ret` must stay valid until stack_table_commit.
void stack_table_number_frame(struct stack_table *table, struct worker *worker,
			      struct stack_entry entry, uint32_t *ret);
void stack_table_number_stack(struct stack_table *table, struct worker *worker, struct stack stack,
			      uint32_t *ret);
// Fills in all that this worker has asked for. What is new goes at the end of the vectors.
void stack_table_commit(struct stack_table *table, struct worker *worker);
// After the last commit, frees what only numbering needs.
void stack_table_finish(struct stack_table *table);
