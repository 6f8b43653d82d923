// The events of a profile that `--event` names.
#pragma once

#include "views/profile/profile.h"

// In the order of their first samples. A zeroed choice is empty.
struct event_choice {
	VECTOR(const struct event_class *) classes;
	VECTOR(uint32_t) places; // by class index: 1 for the first of `classes`, 0 if not chosen
};

// Chooses those of exactly that name or, if there are none, those whose names contain it. All of
// them if `event` is NULL.
struct error *choose_events(const struct profile *profile, const char *event,
			    struct event_choice *ret);
void event_choice_deinit(struct event_choice *choice);
