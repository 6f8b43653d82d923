// The events that have the same name on every machine: hardware, software and cache events.
#pragma once

#include "base/arena.h"

struct generic_event {
	const char *name;
	const char *synonym; // may be NULL
	uint32_t type;
	uint64_t config;
};

struct generic_events {
	struct generic_event *items;
	size_t count;
};

struct generic_events generic_events_list(struct arena *arena);
// NULL if there is none. Letter case does not matter.
const struct generic_event *generic_events_find(struct generic_events events, const char *name);
// Whether events of this type are counted by a core PMU.
bool is_core_event_type(uint32_t type);
