// The class of each kind of event in a trace.dat, made when its first event is met.
#pragma once

#include "event/batch.h"
#include "formats/tracedat/container.h"

struct ring_class {
	struct event_class cls;
	size_t least_size; // of an intact event
	const struct field *pid;
	const struct field *address, *caller; // of a tracer's event that says where it happened
	const struct field *callers, *caller_count; // of a stack
	enum cpu_mode mode;
	bool is_graph_exit;
};

// One with no name if the file does not describe the id.
struct ring_class *ring_class_create(const struct container *container, uint16_t id);
// Gives an event the address and the call chain that its payload holds.
void ring_class_locate(const struct ring_class *cls, struct event *event, struct arena *arena);
// A trace's `any_future_class`.
bool any_described_class(const struct trace *trace,
			 bool (*test)(const struct event_class *cls, void *context), void *context);
