// The call stack of an event: its recorded chain, corrected for the architecture and continued
// from the stack dump, if there is one.
#pragma once

#include "symbols/resolver.h"

#define DEFAULT_MAX_STACK 127

struct stack_options {
	uint32_t max_depth; // as in perf, of the recorded chain and of the unwound part, each
	bool with_inlined;  // as in perf, in the unwound part
};

#define DEFAULT_STACK_OPTIONS           \
	{                               \
		DEFAULT_MAX_STACK, true \
	}

// Callee first.
struct stack {
	const struct stack_entry *entries;
	size_t depth;
};

// Each worker has one.
struct unwinder *unwinder_create(struct resolver *resolver);
void unwinder_destroy(struct unwinder *unwinder);

// Valid until the next call. An event with an address but no chain gives that one frame, and an
// event with neither gives none.
struct stack unwind(struct unwinder *unwinder, const struct event *event,
		    const struct stack_options *options);
// If most of the stacks that these unwinders gave were cut short, says why and what to do.
void unwinders_advise(struct unwinder *const *unwinders, size_t count,
		      struct diagnostics *diagnostics);
