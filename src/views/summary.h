// What `info` shows: the machine, the span of time, each event's count, losses and binaries.
#pragma once

#include "event/sink.h"
#include "symbols/module.h"

// A binary that samples fell in.
struct module_hits {
	struct module *module;
	uint64_t count;
};

struct summary;

struct summary *summary_create(const struct catalog *catalog);
void summary_destroy(struct summary *summary);
// From a sink's `process`. It passes over kinds of event that it has no use for.
void summary_add(struct summary *summary, struct worker *worker, const struct batch *batch);

// These two come after the last batch.
// The busiest first; valid until the summary is destroyed.
const struct module_hits *summary_modules(struct summary *summary, size_t *count);
// Lines of plain text. Long lists are cut to fit a screen, unless `in_full`.
void summary_print(struct summary *summary, bool in_full, struct buffer *out);

// A sink that fills a summary, which stays the caller's.
struct sink *summary_sink_create(struct summary *summary);
