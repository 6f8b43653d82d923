// A feed is one input on its way to a view: read, decoded, stamped and put on the common clock.
// Several feeds are merged by time.
#pragma once

#include "base/heap.h"
#include "pipeline/session.h"
#include "pipeline/tracker.h"

// A zeroed feed may be deinitialised.
struct feed {
	struct input input;
	struct source *source;
	struct modules *modules;
	struct tracker *tracker;
	int64_t time_offset;
	bool is_identified;

	struct batch *waiting; // only while merging
	size_t next_waiting;
};

struct error *feed_open(struct feed *feed, const char *path, const struct session_options *options,
			struct catalog *catalog);
void feed_deinit(struct feed *feed);

struct feeds {
	struct feed *items;
	size_t count;
	struct heap by_time; // of the feeds that have events waiting
	bool is_merging;
};

// Chooses each feed's time offset, or says why its clock cannot be related to the others.
struct error *feeds_relate_clocks(struct feeds *feeds, const struct session_input *inputs);
// Fills an empty batch; leaves it empty at the end. With several feeds, its events stay valid
// only while no later batch has been cleared.
struct error *feeds_read(struct feeds *feeds, struct batch *batch);
