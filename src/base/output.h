// Writing files. Nothing appears under the final name until it is whole.
#pragma once

#include "base/buffer.h"
#include "base/error.h"

// A zeroed output may be deinitialised.
struct output {
	char *path;             // the final name; "-" is standard output
	char *partial_path;     // where it is being written; NULL if that is the final place
	_Atomic bool has_begun; // something was written
	int descriptor;         // -1 for a folder
};

// An error if `path` exists and is the input, holds it, or lies within it.
struct error *output_refuse_input(const char *path, const char *input_path);
// The file has mode 0600, as traces are private. An existing one is refused unless `overwrite`.
struct error *output_open(struct output *output, const char *path, bool overwrite);
// A folder, whose files the caller creates under `partial_path`. With `overwrite`, it replaces
// an empty folder, or one that holds only regular files of which one is named `hallmark`.
struct error *output_open_folder(struct output *output, const char *path, bool overwrite,
				 const char *hallmark);
// Gives it the final name.
struct error *output_finish(struct output *output);
// Removes what there is of it, and no more, so another thread may call it.
void output_discard(const struct output *output);
// Removes it if it was not finished.
void output_deinit(struct output *output);

#define AUTO_OUTPUT CLEANUP(output_deinit) struct output

struct error *output_write(struct output *output, struct bytes bytes);
// Writes the buffer and empties it.
struct error *output_flush(struct output *output, struct buffer *buffer);
// From errno, after a write to `path` has failed.
struct error *error_of_write(const char *path) NEVER_NULL;
// Writes all of `bytes`; `path` is for the message.
struct error *write_fully(int descriptor, struct bytes bytes, const char *path);
