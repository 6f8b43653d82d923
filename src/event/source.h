// A source turns one input into events, in time order as far as the input allows.
#pragma once

#include "base/input.h"
#include "event/batch.h"
#include "event/trace.h"

// A format embeds this in its reader.
struct source {
	struct trace *trace;
	// Adds events to an empty batch; none means the end. One thread calls it at a time. Damage
	// is not an error: report it with trace_damage, and go on with whatever is intact.
	struct error *(*read)(struct source *source, struct batch *batch);
	void (*destroy)(struct source *source);
	// Set before the first read. A source may leave out other kinds, to save time.
	unsigned wanted_kinds;
	enum event_order order;           // likewise; it may give a stricter one
	uint64_t bytes_read, bytes_total; // for a progress bar; the total is 0 if unknown
};

struct source_options {
	struct catalog *catalog;
	bool raw_fields; // give the records as they are, with nothing combined or reworded
};

struct format {
	const char *name;
	// By content, not by name. Must be quick on any input.
	bool (*recognise)(const struct input *input);
	// Reads the headers. The input outlives the source.
	struct error *(*open)(struct input *input, const struct source_options *options,
			      struct source **ret);
};
