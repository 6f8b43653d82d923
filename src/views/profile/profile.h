// A profile counts the samples of each distinct stack, by event and thread. It does not depend on
// the number of workers.
#pragma once

#include "views/profile/stack_table.h"

struct profile_options {
	struct stack_options stack;
	unsigned frame_detail; // enum frame_detail
};

struct profile_entry {
	const struct event_class *cls;
	const struct name *comm;
	int32_t pid, tid;
	uint32_t stack; // its number in the stack table
	uint32_t index; // in `entries`
	uint64_t samples, period;
};

struct profile {
	struct stack_table table;
	VECTOR(struct profile_entry *) entries; // in the order in which they first occur
	uint64_t first_time, last_time;         // first > last if no sample has a time

	struct stack_options stack_options;
	struct table entries_by_key;
	struct arena arena;
	uint32_t *batch_numbers[MAX_WORKERS];
};

void profile_init(struct profile *profile, const struct profile_options *options);
void profile_deinit(struct profile *profile);

// For a sink's functions of the same names. Events other than samples are passed over. The
// worker's scratch arena must not be emptied between the two.
void profile_process(struct profile *profile, struct worker *worker, const struct batch *batch);
// Returns, at each sample's place in the batch, the index of the entry that counted it. Valid
// until the scratch arena is emptied.
const uint32_t *profile_commit(struct profile *profile, struct worker *worker,
			       const struct batch *batch);

static inline const struct numbered_stack *profile_stack(const struct profile *profile,
							 const struct profile_entry *entry)
{
	return profile->table.stacks.items[entry->stack];
}

// Appends the function's name or, if it has none, its module's in brackets, as flame graphs have
// it. The text is raw: escape it.
void frame_function_name(struct buffer *out, const struct frame *frame);
