// Finding tracepoints in the kernel's tracing file system.
#pragma once

#include "base/error.h"
#include "base/vector.h"
#include "record/host.h"

struct tracefs_event {
	const char *name; // "sched:sched_switch"
	uint64_t id;
};

struct tracefs_events {
	struct tracefs_event *items;
	size_t count, capacity;
};

// Where it is mounted, within the host's root. NULL if nowhere that can be read.
const char *tracefs_folder(struct host *host);
// The file that describes the tracepoint "system:name".
const char *tracefs_format_path(struct host *host, const char *tracepoint);
// Appends the tracepoints whose system and name match the shell patterns. An error says how to
// get at tracefs.
struct error *tracefs_match(struct host *host, const char *system, const char *name,
			    struct tracefs_events *ret);
