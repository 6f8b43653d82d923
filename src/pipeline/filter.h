// Chooses which samples reach a view. Other kinds of event always pass.
#pragma once

#include "event/sink.h"
#include "event/trace.h"

// As typed after perf's flags; NULL for no limit. Lists are separated by commas.
struct filter_options {
	const char *time, *cpus, *pids, *tids, *comms, *dsos, *symbols;
	bool time_is_relative;  // to the first sample
	const char *expression; // see event/expression.h
};

struct filter;
struct frame;

// Sets `*ret` to NULL if the options filter nothing out.
struct error *filter_create(const struct filter_options *options, const struct catalog *catalog,
			    struct filter **ret);
void filter_destroy(struct filter *filter);
// Workers may call this at the same time.
bool filter_accepts(struct filter *filter, struct worker *worker, const struct event *event);
// Keeps the events of the wanted kinds, and of the samples those that `filter`, if any, accepts.
void filter_select(struct filter *filter, unsigned kinds, struct worker *worker,
		   struct batch *batch);
// After the last event: says so if it accepted none, and why if it can tell. `filter` may be NULL.
void filter_advise(const struct filter *filter, struct diagnostics *diagnostics);
// By the lists of modules and symbols alone.
bool filter_accepts_frame(const struct filter *filter, const struct frame *frame);
