// The Trace Event format: JSON for Perfetto, Chrome's tools and speedscope.
#pragma once

#include "views/timeline/timeline.h"

// See timeline_create for the filter.
struct sink *trace_event_sink_create(struct catalog *catalog, struct filter *filter,
				     struct output *output);
