// Reading files: regular ones are mapped, pipes are read as they come.
#pragma once

#include "base/buffer.h"
#include "base/error.h"

enum input_kind {
	INPUT_FILE,
	INPUT_STREAM,
	INPUT_DIRECTORY,
};

// A zeroed input may be deinitialised.
struct input {
	char *path; // for messages; "-" is standard input
	enum input_kind kind;
	// A file, whole. Of a stream, its first bytes, which input_read does not give again.
	struct bytes content;
	bool is_mapped;
	bool owns_descriptor;
	int descriptor;     // of a stream
	struct buffer copy; // holds `content` when that is not mapped
};

// For a path that the user gave, which may also be a folder, a pipe or "-".
struct error *input_open(struct input *input, const char *path);
// For a path found in a trace: refuses, without blocking, all but a regular file.
struct error *input_open_file(struct input *input, const char *path);
// Borrows bytes that are in memory already.
void input_init_bytes(struct input *input, const char *path, struct bytes content);
void input_deinit(struct input *input);

#define AUTO_INPUT CLEANUP(input_deinit) struct input

// Reads a stream to its end, after which it is a file. Does nothing to other kinds.
struct error *input_load(struct input *input);
// Waits for more of a stream. `*ret` is 0 at its end.
struct error *input_read(struct input *input, void *to, size_t size, size_t *ret);
// Drops the pages of a part that has been dealt with, so that memory use does not follow the
// file's size. The bytes stay readable.
void input_release(const struct input *input, struct bytes part);
