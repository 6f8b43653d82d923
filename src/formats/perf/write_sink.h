// Writes a perf.data anew from one that is being read: whole, in order, and in either byte order.
#pragma once

#include "event/sink.h"
#include "formats/perf/write.h"
#include "formats/perf/write_release.h"

struct perf_sink_options {
	// The sink fills in what the trace and the release decide.
	struct perf_writer_options writer;
	const struct perf_release *release; // NULL to keep everything
};

struct error *perf_sink_create(const struct trace *trace, const struct perf_sink_options *options,
			       struct sink **ret);
