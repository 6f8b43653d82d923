// A profile counts the samples of each distinct stack, by event and thread. It does not depend on
// the number of workers.
#pragma once

#include "views/profile/stack_table.h"

// One event in one thread.
struct profile_owner {
	const struct event_class *cls;
	const struct name *comm;
	int32_t pid, tid; // 0 unless the writer tells threads apart
	uint32_t number;
	size_t entry_count;
};

struct profile_entry {
	uint32_t owner, stack; // their numbers
	uint64_t samples, period;
};

// Owners and entries are in the order in which they first occur.
struct profile {
	struct stack_table table;
	VECTOR(const struct profile_owner *) owners;
	VECTOR(const struct profile_entry *) entries;
	uint64_t first_time, last_time; // first > last if no sample has a time
};

static inline const struct numbered_stack *profile_stack(const struct profile *profile,
							 const struct profile_entry *entry)
{
	return profile->table.stacks.items[entry->stack];
}

// Appends the function's name or, if it has none, its module's in brackets, as flame graphs have
// it. The text is raw: escape it.
void frame_function_name(struct buffer *out, const struct frame *frame);
