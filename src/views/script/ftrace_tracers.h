// The events of ftrace's own tracers, which trace-cmd lays out itself and not by their formats.
#pragma once

#include "event/sink.h"

enum tracer_event {
	TRACER_NONE,
	TRACER_FUNCTION,
	TRACER_GRAPH_ENTRY,
	TRACER_GRAPH_EXIT,
	TRACER_STACK,
};

struct tracer_class {
	enum tracer_event kind;
	const struct field *function, *caller, *depth, *call_time, *return_time;
};

struct tracer_class tracer_class_of(const struct event_class *cls);
// Whether `exit` is the return from the call that `entry` made.
bool tracer_is_return(const struct tracer_class *entry_class, const struct event *entry,
		      const struct tracer_class *exit_class, const struct event *exit);
// Prints the text after the event's name; for a stack, that is left to the caller.
void tracer_print(const struct tracer_class *cls, const struct event *event, struct worker *worker);
// A call and its return as one line, from the event of the return.
void tracer_print_leaf(const struct tracer_class *cls, const struct event *exit,
		       struct worker *worker);
