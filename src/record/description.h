// What a recording says about itself: its events, the machine, and the tracepoints' formats.
#pragma once

#include "formats/perf/write.h"
#include "record/plan.h"

// The events are open.
struct error *describe_recording(struct perf_writer *writer, struct host *host,
				 const struct record_options *options, const struct target *target,
				 const struct plan *plan);
