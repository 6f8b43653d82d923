// The threads that take batches from the feeds and give them to a sink: see event/sink.h.
#pragma once

#include "pipeline/feed.h"

struct worker *worker_create(unsigned index);
void worker_destroy(struct worker *worker);

struct work {
	struct feeds *feeds;
	struct filter *filter; // may be NULL
	struct sink *sink;
	const struct session_options *options;
	struct worker **workers; // the first is the calling thread
	unsigned worker_count;
};

// Keeps the events of the wanted kinds, and of the samples those that the filter accepts.
void batch_select(struct batch *batch, unsigned kinds, struct filter *filter,
		  struct worker *worker);
// Starts the sink, gives it every batch and finishes it.
struct error *work_run(const struct work *work);
