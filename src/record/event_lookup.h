// Turns the argument of -e into the events that it names on a machine.
#pragma once

#include "record/events.h"

// Appends to `events`. A pattern, or a generic event on a hybrid CPU, gives several.
struct error *events_look_up(struct host *host, struct pmu_list pmus, const char *list,
			     struct event_list *events);
