// Events travel in batches. All that an event points to either lives as long as its source or
// lies in the batch's arena, so a batch can be worked on while the source reads ahead.
#pragma once

#include "event/event.h"

#define BATCH_CAPACITY 1024
#define BATCH_ARENA_LIMIT ((size_t)512 << 10)

enum event_order {
	ORDER_BY_TIME,
	ORDER_ON_EACH_CPU, // by time, but the CPUs need not take turns
	ORDER_NONE,        // events are only counted, so they have no tasks either
};

struct batch {
	size_t count;
	struct arena arena;
	uint64_t number;       // in sequence, from 0
	bool has_only_samples; // if the tracker has seen so

	// For sinks that ask for them: the times of the first sample of the run and of the last
	// before this batch, among those that passed the filters.
	bool has_earlier_sample;
	uint64_t first_time, previous_time;

	struct event events[BATCH_CAPACITY];
};

static inline void batch_clear(struct batch *batch)
{
	batch->count = 0;
	batch->has_only_samples = false;
	arena_reset(&batch->arena);
}

static inline bool batch_is_full(const struct batch *batch)
{
	return batch->count == BATCH_CAPACITY || batch->arena.used >= BATCH_ARENA_LIMIT;
}

// Appends an event whose header is empty. The batch must have room.
ALWAYS_INLINE struct event *batch_add(struct batch *batch, const struct event_class *cls)
{
	struct event *event = &batch->events[batch->count++];

	// Spelled out, since compilers clear a struct of this size with a slow string instruction.
	event->cls = cls;
	event->task = NULL;
	event->time = event->ip = event->offset = 0;
	event->period = cls->kind != EVENT_LOST;
	event->cpu = event->pid = event->tid = -1;
	event->has = event->mode = 0;
	event->format_flags = 0;
	event->payload = (struct bytes){ 0 };
	event->chain = (struct words){ 0 };
	event->record = NULL;
	return event;
}

#define batch_each(event, batch)                            \
	for (const struct event *(event) = (batch)->events; \
	     (event) < (batch)->events + (batch)->count; (event)++)
