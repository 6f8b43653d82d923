// The cells that timehist's lines and its summary share.
#pragma once

#include "views/sched/view.h"

#define TASK_NAME_WIDTH 30

// Milliseconds in `width`, three decimals and a space; or a dash in their place.
static inline void print_duration(struct buffer *out, unsigned width, bool is_known,
				  uint64_t nanoseconds)
{
	char *to = buffer_reserve(out, width + NUMBER_MAX_LENGTH);

	if (is_known) {
		to = put_unsigned_right(to, nanoseconds / NS_PER_MS, width);
		*to++ = '.';
		to = put_digits(to, (uint32_t)(nanoseconds % NS_PER_MS / 1000), 3);
	} else {
		to = put_text(put_spaces(to, (ptrdiff_t)width + 3), TEXT("-"));
	}
	buffer_commit(out, put_text(to, TEXT(" ")));
}

// "name[tid/pid]", or "name[tid]" for a main thread or an unknown process. `thread` may be NULL.
static inline void print_task_name(struct buffer *out, const struct timeline_thread *thread)
{
	if (!thread || !thread->tid) {
		buffer_string(out, thread ? "swapper" : "-");
		return;
	}
	buffer_text(out, thread->comm->plain);
	buffer_char(out, '[');
	buffer_signed(out, thread->tid);
	if (thread->pid != thread->tid && thread->pid != -1) {
		buffer_char(out, '/');
		buffer_signed(out, thread->pid);
	}
	buffer_char(out, ']');
}
