// What to record, and how.
#pragma once

#include "base/diagnostics.h"
#include "record/events.h"
#include "record/kernel_calls.h"
#include "record/ring.h"

// One -e, and the --filter after it.
struct event_request {
	const char *list;
	const char *filter; // may be NULL
};

#define HIGHEST_FREQUENCY UINT64_MAX // whatever the kernel allows

// Zero or NULL asks for the default.
struct record_options {
	VECTOR(struct event_request) events;

	char *const *command;           // ends with NULL
	const char *pids, *tids, *cpus; // lists, as typed
	bool all_cpus, no_inherit;

	uint64_t frequency, period;
	struct call_graph call_graph;
	uint64_t branch_type;
	uint64_t sample_parts; // enum sample_part, to add to what each event needs
	bool only_user, only_kernel;
	bool switch_events;
	bool has_clock;
	int32_t clock;
	size_t ring_size, aux_size; // bytes for each CPU; powers of two

	const char *output_path;
	int compression_level;
	bool no_build_ids;
	const char *build_id_cache; // NULL leaves the cache alone
	bool quiet;                 // no summary, but still warnings

	const char *root; // see struct host
	const struct kernel_calls *kernel;
	struct diagnostics *diagnostics;
};

static inline size_t ring_size_of(const struct record_options *options)
{
	return options->ring_size ? options->ring_size : default_ring_size();
}
