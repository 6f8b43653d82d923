// Build ids, which tell one build of a binary from every other, and perf's cache of binaries.
#pragma once

#include "symbols/elf.h"

// Each is false if there is none.

// In a run of ELF notes, such as /sys/kernel/notes.
bool notes_build_id(struct bytes notes, bool big_endian, struct build_id *ret);
bool build_id_of(const struct elf *elf, struct build_id *ret);
// In a whole ELF file.
bool elf_build_id(struct bytes file, struct build_id *ret);
bool file_build_id(const char *path, struct build_id *ret);
bool running_kernel_build_id(struct build_id *ret);
bool running_module_build_id(struct text name, struct build_id *ret);

// Old recordings pad a short id with zeros, which makes no difference here.
bool build_id_equal(const struct build_id *a, const struct build_id *b);
// "FOLDER/.build-id/ab/cdef...SUFFIX", for the caller to free.
char *build_id_path(const char *folder, const struct build_id *id, const char *suffix);
// `chosen`, or else ~/.debug, for the caller to free. NULL if there is no home.
char *build_id_cache_folder(const char *chosen);
// The vDSO of this process; empty if it has none.
struct bytes running_vdso(void);
