// A module is one binary of the recorded machine: a program, a library, the kernel or a kernel
// module. Its symbols are loaded when first needed, from a file shown to be the recorded one.
#pragma once

#include "event/trace.h"

struct symbol_options {
	const char *symfs; // each may be NULL
	const char *kallsyms;
	const char *vmlinux; // also the executable of a target without processes
	const char *buildid_dir;
	bool no_demangling;
	bool use_debuginfod;
};

// Has one address for as long as its module lives.
struct symbol {
	struct name name;     // demangled
	uint64_t start, size; // as module addresses
};

struct module {
	struct name path;       // as script shows it: "/lib/libc.so.6", "[kernel.kallsyms]"
	struct name short_name; // as report shows it: "libc.so.6"
	bool is_kernel;
	struct build_id build_id;
};

// The modules of one trace.
struct modules;

// Refuses a file or folder that the options name and that cannot be read.
struct error *symbol_options_check(const struct symbol_options *options,
				   struct diagnostics *diagnostics);

struct modules *modules_create(const struct trace *trace, const struct symbol_options *options);
void modules_destroy(struct modules *modules);
// One thread calls the next three at a time.

// The module that a mapping shows. NULL if the mapping is to be ignored: it is the memory that
// holds a jitdump's functions.
struct module *modules_intern(struct modules *modules, const struct mapping_change *mapping);

// When the next of the functions that jitdumps list was made, or UINT64_MAX.
uint64_t modules_next_jit_time(const struct modules *modules);
// Takes that function, as a mapping. False if it was made after `time`, or there is none.
bool modules_next_jit_code(struct modules *modules, uint64_t time, struct mapping_change *ret);

// Any thread may call the rest.

// The file that the module's symbols came from, loading them now if need be. NULL if none.
const char *module_symbol_source(struct module *module);
