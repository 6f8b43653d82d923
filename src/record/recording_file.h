// The file that a recording goes to. Unlike other output, it has its final name from the start,
// since whatever has been written when the recorder dies is worth having.
#pragma once

#include <aio.h>

#include "base/output.h"

// A zeroed one may be closed.
struct recording_file {
	struct output output;
	bool is_pipe;
	bool is_regular; // we created it
	bool has_older;  // and renamed another to make way
	bool is_syncing;
	struct aiocb sync;
};

// Whether it is standard output, a pipe or a device, which is written to as it is.
bool recording_is_stream(const char *path);
// An existing file is kept as PATH.old.
struct error *recording_file_open(struct recording_file *file, const char *path);
// Starts to move what has been written from memory to the disk, and does not wait.
void recording_file_sync(struct recording_file *file);
// Removes it, and gives the older file its name back.
void recording_file_discard(struct recording_file *file);
void recording_file_close(struct recording_file *file);
