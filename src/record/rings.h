// One ring for each CPU, which all the events on that CPU write to.
#pragma once

#include "record/plan.h"
#include "record/ring.h"

struct cpu_ring {
	struct ring ring;
	int cpu;
	const struct event_instance *owner; // whose descriptor is mapped
	uint64_t reported_losses;           // by LOST records so far
};

// By CPU. One that has no event has no owner.
struct rings {
	struct cpu_ring *items;
	size_t count, capacity;
};

// The events are open.
struct error *rings_map(struct rings *rings, struct host *host,
			const struct record_options *options, const struct plan *plan);
void rings_deinit(struct rings *rings);
// All the records that did not fit in a CPU's ring, on kernels that count them: 6.0 and later.
uint64_t count_losses(const struct event_list *events, int cpu);
