// An ELF file together with the memory that holds it.
#pragma once

#include "base/input.h"
#include "symbols/elf.h"

// A zeroed one is closed.
struct object_file {
	struct input input;
	struct buffer unpacked;
	struct elf elf;
	bool was_too_large; // the last that failed to open
};

// Each is false, and leaves the file closed, unless it finds an ELF file, plain or compressed.
bool object_file_open(struct object_file *file, const char *path);
// Borrows `bytes`.
bool object_file_open_bytes(struct object_file *file, const char *name, struct bytes bytes);
void object_file_close(struct object_file *file);

static inline bool object_file_is_open(const struct object_file *file)
{
	return file->elf.image.size;
}
