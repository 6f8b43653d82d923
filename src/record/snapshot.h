// Records for what was there before the recording began, as if the kernel had reported it.
#pragma once

#include "formats/perf/write_record.h"
#include "record/binaries.h"
#include "record/plan.h"

struct snapshot {
	struct host *host;
	uint64_t trailer_parts; // of the first event, which readers take these records to be from
	struct buffer *out;
};

// Threads, and their mappings: all of them if `wants_data`, and otherwise the executable ones.
struct error *snapshot_threads(const struct snapshot *snapshot, const struct target *target,
			       bool wants_data);
// The mappings of the kernel and its modules. Adds them to `binaries`, and the kernel's symbols to
// the build-id cache. Says so if the kernel hides its addresses.
struct error *snapshot_kernel(const struct snapshot *snapshot, const struct record_options *options,
			      struct binaries *binaries);

static inline struct error *snapshot_add(const struct snapshot *snapshot, uint32_t type,
					 uint16_t misc, union record_body body)
{
	return perf_record_append(
		snapshot->out, HOST_BIG_ENDIAN,
		&(struct perf_record){ .type = type,
				       .misc = misc,
				       .body = body,
				       .trailer_parts = snapshot->trailer_parts });
}
