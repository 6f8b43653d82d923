// The headers of an ELF file of any class and byte order.
//
// libelf's handles cannot be shared between threads, and a static recorder has to do without it.
// A `struct elf` never changes once it is open, so any thread may read one.
#pragma once

#include <elf.h>

#include "base/error.h"
#include "base/vector.h"
#include "event/event.h"

struct elf_section {
	struct text name;
	struct bytes content; // as stored, so maybe compressed; empty if the file lacks any of it
	uint32_t name_offset, type, link, info;
	uint64_t flags, address, offset, size, alignment, entry_size;
};

struct elf_segment {
	uint32_t type, flags;
	uint64_t offset, address, physical_address, file_size, memory_size, alignment;
};

// A zeroed one may be deinitialised.
struct elf {
	struct bytes image; // the whole file; read-only
	bool big_endian;
	uint8_t word_size;
	uint16_t type, machine;
	uint32_t flags;
	VECTOR(struct elf_section) sections;
	VECTOR(struct elf_segment) segments;
};

// Borrows `image`. False if it is not an ELF file; a table that is cut short is left out.
bool elf_init(struct elf *elf, struct bytes image);
void elf_deinit(struct elf *elf);

#define AUTO_ELF CLEANUP(elf_deinit) struct elf

// NULL if there is none, or its content is not in this file. ".debug_x" also finds ".zdebug_x".
const struct elf_section *elf_section_named(const struct elf *elf, const char *name);
const struct elf_section *elf_section_of_type(const struct elf *elf, uint32_t type);
// The section that is loaded at `address`, or NULL.
const struct elf_section *elf_section_at(const struct elf *elf, uint64_t address);
// Where a place in the file is loaded. False if it is in no segment.
bool elf_address_of_offset(const struct elf *elf, uint64_t offset, uint64_t *ret);
bool elf_section_is_compressed(const struct elf_section *section);

// Appends an ELF file that has the load segments' headers and, decompressed, only the sections
// in `names`, which ends with NULL.
struct error *elf_extract(const struct elf *elf, const char *const *names, struct buffer *out);
