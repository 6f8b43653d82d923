// Writes the tracepoints of one trace as a version 6 trace.dat, which every trace-cmd and
// KernelShark reads.
#pragma once

#include "event/sink.h"
#include "event/trace.h"

struct error *tracedat_writer_create(const struct trace *trace, bool big_endian,
				     struct output *output, struct sink **ret);
