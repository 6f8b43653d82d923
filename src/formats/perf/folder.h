// The folder that `perf record --threads` makes: a header file, and then one file of records for
// each of the recorder's buffers. That of `perf record --kcore` has only an ordinary file.
#pragma once

#include "base/input.h"
#include "event/trace.h"

// A zeroed one is empty.
struct perf_folder {
	struct input *items; // the header file first
	size_t count, capacity;
};

struct error *perf_folder_open_header(struct input *header, const char *path);
// A gap in the files' numbers is reported as damage.
struct error *perf_folder_open(struct perf_folder *folder, const struct trace *trace);
void perf_folder_deinit(struct perf_folder *folder);
