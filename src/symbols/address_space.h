// The mappings of a process, or of the kernel, at one moment.
//
// An address space never changes. Adding a mapping gives a new one that shares nearly all of its
// memory with the old, so workers can go on naming earlier samples, and a fork costs nothing.
// NULL is the empty address space.
#pragma once

#include "base/arena.h"

struct address_space;

struct mapping {
	uint64_t start, end;
	uint64_t file_offset; // of `start`
	struct module *module;
	bool is_executable;
};

// Replaces whatever overlaps `mapping`, as mmap does. With no module, only removes.
const struct address_space *address_space_map(const struct address_space *space,
					      const struct mapping *mapping, struct arena *arena);
const struct mapping *address_space_find(const struct address_space *space, uint64_t address);
// The first mapping that ends after `address`, or NULL.
const struct mapping *address_space_next(const struct address_space *space, uint64_t address);
