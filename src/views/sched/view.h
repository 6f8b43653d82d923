// What the scheduler views share: feeding the timeline, and saying what a recording lacks.
#pragma once

#include "views/sched/sched.h"

// A view embeds this, and fills in the listener and the sink's `finish` and `destroy`.
struct sched_view {
	struct sink sink;
	struct timeline_listener listener;
	struct timeline *timeline;
	struct catalog *catalog;
	struct worker *worker; // that is committing
};

void sched_view_init(struct sched_view *view, const struct sched_setting *setting);
// Ends the timeline, and says what each input lacks. Fails if none has a switch.
struct error *sched_view_finish(struct sched_view *view);
// Whether the input has anything to report. If so, and if it is one of several, names it.
bool sched_view_begin_input(const struct sched_view *view, const struct trace *trace,
			    struct buffer *out);
