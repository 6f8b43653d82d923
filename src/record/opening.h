// Opens the planned events, settling for what the kernel grants.
#pragma once

#include "record/plan.h"

// Leaves each attribute as it was accepted, and renames an event that had to change.
struct error *events_open(struct event_list *events, struct host *host,
			  const struct record_options *options, const struct target *target);
