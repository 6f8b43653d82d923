// What the page's sink gathers from the events.
#pragma once

#include "views/page/gaps.h"
#include "views/pcie/traffic.h"
#include "views/profile/stack_table.h"
#include "views/summary.h"

#define PAGE_MAX_ROWS 2000000 // of samples, of runs, and of gaps

// Who did something, and where.
struct context {
	const struct trace *trace;
	const struct event_class *cls; // NULL for a run
	const struct name *comm;
	int32_t tid, cpu; // -1 if unknown
	bool has_time;
	uint32_t number;
};

// Times count from `origin`.
struct findings {
	const struct catalog *catalog;
	struct summary *summary;
	struct stack_table stacks;
	VECTOR(const struct context *) contexts;
	struct bins samples; // by context, in the high half of a key, and stack
	struct bins runs;    // by context, likewise
	struct gaps gaps;
	uint64_t origin;
	bool has_origin;
	VECTOR(struct traffic *) traffic; // by input; NULL without PTT data
};

// Appends the page's payload.
void findings_describe(struct findings *findings, struct buffer *payload);
