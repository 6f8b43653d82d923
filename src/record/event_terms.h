// What the terms between an event's slashes, and the modifiers after them, do to it.
#pragma once

#include "base/pointing.h"
#include "record/event_names.h"
#include "record/event_syntax.h"
#include "record/events.h"

// What a machine offers, and the list that is being looked up in it.
struct event_lookup {
	struct host *host;
	struct pmu_list pmus;
	struct generic_events generic;
	const char *list;
};

// A usage error that points at `place` in the lookup's list.
#define lookup_error(lookup, place, ...) \
	error_pointing_at(error_usage(__VA_ARGS__), (lookup)->list, (place).data)

// Reads "r1a8" and "r0x1a8".
bool raw_event_parse(struct text name, uint64_t *ret);
// Makes it that generic event, on its PMU if it has one.
void event_set_generic(const struct event_lookup *lookup, struct recorded_event *event,
		       const struct generic_event *generic);
struct error *event_apply_terms(const struct event_lookup *lookup, struct recorded_event *event,
				const struct term_syntax *terms);
// May be called again, with the modifiers of the event's group.
struct error *event_apply_modifiers(const struct event_lookup *lookup, struct recorded_event *event,
				    struct text modifiers);
