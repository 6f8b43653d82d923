// The threads that take batches from the feeds and give them to a sink: see event/sink.h.
#pragma once

#include "pipeline/feed.h"

struct work {
	struct feeds *feeds;
	struct filter *filter; // may be NULL
	struct sink *sink;
	const struct session_options *options;
	struct worker **workers; // the first is the calling thread
	unsigned worker_count;
};

// Starts the sink, gives it every batch and finishes it.
struct error *crew_run(const struct work *work);
