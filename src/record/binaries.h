// Learns the build id of each file that is mapped while recording, and which of them matter.
//
// perf finds out by reading its whole recording again at the end. Here a mapping's record gets
// the build id on its way to the disk, so that an unfinished recording has it too, and a binary
// matters if a process that was sampled, or an ancestor of one, had it mapped.
#pragma once

#include "event/trace.h"
#include "formats/perf/records.h"
#include "record/host.h"

struct binary {
	struct recorded_binary recorded;
	uint64_t inode;
	bool matters;
};

struct binaries {
	struct host *host;
	struct table by_file, processes;
	VECTOR(struct binary *) all; // that have a build id
};

void binaries_deinit(struct binaries *binaries);
// The kernel or one of its modules, which always matters.
void binaries_add_kernel(struct binaries *binaries, const char *path, const struct build_id *id);
// Returns the file's build id, or NULL if it has none.
const struct build_id *binaries_note_mapping(struct binaries *binaries,
					     const struct mmap_record *mapping);
void binaries_note_fork(struct binaries *binaries, int32_t parent, int32_t child);
void binaries_note_sample(struct binaries *binaries, int32_t pid);
// Sets `matters`.
void binaries_settle(struct binaries *binaries);
