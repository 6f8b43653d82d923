// What lies behind `struct module` and `struct modules`. Private to this folder.
#pragma once

#include <pthread.h>

#include "base/heap.h"
#include "symbols/jitdump.h"
#include "symbols/module.h"
#include "symbols/object_file.h"
#include "symbols/symbol_lists.h"

enum module_kind {
	MODULE_FILE,          // a program or library; its addresses are offsets in the file
	MODULE_VDSO,          // likewise
	MODULE_KERNEL,        // its addresses are those of the recording
	MODULE_KERNEL_MODULE, // its addresses are offsets from where it was loaded
	MODULE_GENERATED,     // one function that the kernel made; likewise
	MODULE_JIT,           // anonymous code; its addresses are those of the process
	MODULE_MEMORY,        // anonymous data, which has no names; likewise
	MODULE_JITDUMP,       // see jitdump.h
};

// What a mapping says about a module. Mappings with equal identities share one.
struct module_identity {
	enum module_kind kind;
	struct text path; // on the recorded machine; terminated once it is in a module
	struct build_id build_id;
	uint64_t inode;        // if there is no build id
	uint64_t load_address; // of the kernel's anchor symbol, or of code that the kernel loaded
};

// Some of the bytes that a module's file has loaded.
struct excerpt {
	uint64_t start;
	struct bytes bytes;
};

struct module_state {
	struct module module;
	struct modules *owner;
	struct module_identity identity;
	struct mapping_change first_mapping; // its path is not kept
	const char *anchor;                  // the kernel symbol that is at `load_address`
	size_t mapped_code_count;            // of `jitdump.code`
	atomic_bool is_executable, was_unwound, was_missed;

	// module_load sets these, and then they do not change.
	atomic_bool is_loaded;
	struct object_file binary, debug, mini_debug;
	struct input list;      // a kallsyms, perf-PID.map or jitdump
	struct buffer unpacked; // that list or the packed module, decompressed
	struct jitdump jitdump;
	bool is_packed;
	VECTOR(struct excerpt) packed_excerpts;
	struct kallsyms_index kallsyms_index;
	bool is_from_cache; // of a kernel: its kallsyms is the build-id cache's
	struct symbol_table symbols;
	uint64_t bias;      // added to a module address, unless that is an offset in the file
	const char *source; // of the symbols; NULL if there is none
	char *rejection;    // why a file that was found was not used

	pthread_mutex_t lock;                 // for loading, and for what follows
	struct table named;                   // struct symbol, by its index in `symbols`
	struct table inlined;                 // struct symbol, by function and holder
	VECTOR(struct excerpt) used_excerpts; // while a pack is being made
	struct table used_excerpt_keys;
	struct module_state *running_twin; // of such a kernel, for its modules
	struct arena arena;

	pthread_mutex_t dwarf_lock; // for what follows
	struct dwarf_files *dwarf;
	struct dwarf_index *dwarf_index;
	struct table places; // by address
	struct names source_names;
};

struct modules {
	const struct trace *trace;
	struct symbol_options options;
	const char *root; // what stands for the recorded machine's "/"; "" if this machine's does
	char *cache;      // the build-id cache; may be NULL
	_Atomic(struct module_state *) kernel;
	atomic_uint missed_count;
	atomic_bool has_missed_lines;
	struct table packed; // struct packed_module
	bool pack_has_lines;
	bool is_packing;

	// Only for the thread that interns.
	VECTOR(struct module_state *) all;
	struct table by_identity;
	struct table recorded_binaries; // by path
	size_t recorded_binary_count;
	struct table jitdumps; // by process
	struct heap jit_schedule;
	struct arena arena;
};

static inline struct module_state *state_of(struct module *module)
{
	return CONTAINER_OF(module, struct module_state, module);
}

// Finds the module's files and reads its symbols, the first time. Returns its argument.
struct module_state *module_load(struct module_state *state);
void module_unload(struct module_state *state);
// If a loaded module has no symbols because a file is missing, says so, once.
void module_note_missing(struct module_state *state);
// The address by which a loaded module's symbols and debug information know a module address.
bool module_link_address(const struct module_state *state, uint64_t address, uint64_t *ret);
// The symbol of a loaded module that covers a module address, or NULL.
const struct symbol *module_find_symbol(struct module_state *state, uint64_t address);

// Whichever of a loaded module's files has that section, or NULL.
static inline const struct object_file *module_file_with(const struct module_state *state,
							 const char *section)
{
	if (elf_section_named(&state->binary.elf, section))
		return &state->binary;
	return elf_section_named(&state->debug.elf, section) ? &state->debug : NULL;
}
