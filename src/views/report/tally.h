// Counts samples that the report cannot tell apart, so that all later work is done once for each
// distinct sample and not once for each sample.
#pragma once

#include "event/per_worker.h"
#include "views/profile/stack_table.h"
#include "views/report/branch_statistics.h"
#include "views/report/layout.h"

#define NO_FRAME UINT32_MAX

struct tallied_thread {
	const struct name *last_comm;
};

struct tally {
	uint64_t samples, period;
	const struct tallied_thread *thread; // of the first sample

	// The rest is its identity.
	const struct event_class *cls;
	uint32_t own_frame, other_frame, stack; // numbers in the stack table
	uint8_t mode;                           // enum cpu_mode
	bool is_hidden;                         // counts only towards the totals
	union word words[];                     // one for each of the layout's readers
};

struct tallies {
	VECTOR(const struct tally *) list; // in the order in which they first occur
	struct stack_table table;
	uint64_t lost_events; // of the formats that keep no count of lost samples
	struct branch_statistics branches;

	const struct layout *layout;
	struct filter *filter;
	// Most stacks and most frames have one tally, which is then in no table.
	VECTOR(struct tally *) first_by_stack, first_by_frame;
	struct table by_identity, threads;
	struct names comms;
	struct arena arena;
	PER_WORKER(struct tally_worker) workers;
};

#define TALLIED_KINDS (KIND(EVENT_SAMPLE) | KIND(EVENT_COMM) | KIND(EVENT_FORK) | KIND(EVENT_LOST))

// `filter` may be NULL.
void tallies_init(struct tallies *tallies, const struct layout *layout, struct filter *filter);
void tallies_deinit(struct tallies *tallies);
// For a sink's functions of the same names.
void tallies_process(struct tallies *tallies, struct worker *worker, const struct batch *batch);
void tallies_commit(struct tallies *tallies, struct worker *worker);
