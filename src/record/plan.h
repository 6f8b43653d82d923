// Decides each event's attribute and CPUs, from the options and the target.
#pragma once

#include "arch/arch.h"
#include "record/target.h"

struct plan {
	struct event_list events;
	struct pmu_list pmus;
	// These point into `events`.
	struct recorded_event *tracker; // also reports mappings, thread names, forks and exits
	struct recorded_event *aux;     // writes a hardware trace; NULL if none does
};

// `arch` may be NULL.
struct error *plan_create(struct plan *plan, struct host *host, const struct arch *arch,
			  const struct record_options *options, const struct target *target);
