// The events that a machine offers, as `perf list` lays them out.
#pragma once

#include "record/options.h"

// `choice` is a kind ("hw", "sw", "cache", "pmu" or "tracepoint"), a part of a name, a shell
// pattern, or NULL for all.
struct error *list_events(struct host *host, const struct kernel_calls *kernel, const char *choice,
			  struct diagnostics *diagnostics, struct buffer *out);
