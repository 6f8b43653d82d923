// perf.data, from perf 2.6 on and from simpleperf.
#pragma once

#include "event/source.h"

extern const struct format perf_format;

static inline bool is_perf_data(const struct trace *trace)
{
	return !strcmp(trace->format, perf_format.name);
}
