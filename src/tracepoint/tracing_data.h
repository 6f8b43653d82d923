// The kernel's description of its tracepoints, as perf.data and trace.dat embed it.
#pragma once

#include "base/error.h"
#include "event/trace.h"

struct tracing_data;

// Parses the block that starts with "\x17\x08\x44tracing", and copies what it keeps. On damage it
// returns an error and still sets `*ret`, to all that was intact.
struct error *tracing_data_parse(struct bytes block, struct tracing_data **ret);
void tracing_data_destroy(struct tracing_data *data);

// Fills in what the trace lacks and the block knows: word size, page size and kallsyms.
void tracing_data_describe(const struct tracing_data *data, struct trace *trace);
// Gives a class the fields and the printer of tracepoint `id`, whose payloads its events carry.
// Returns "system:name", or NULL if there is no such tracepoint.
const char *tracing_data_bind(struct tracing_data *data, uint64_t id, struct event_class *cls);
