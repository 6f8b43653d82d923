// Where an address is in the source: its line, and the inlined calls that lead there.
#pragma once

#include "symbols/module_state.h"
#include "symbols/resolver.h"

#define INLINE_DEPTH_LIMIT 1024

struct place_level {
	const struct name *function; // inlined into the next level, and maybe mangled; last, NULL
	const struct name *file;     // NULL if it is not known
	uint32_t line;
};

// The first level is the address's own line; each of the others is the call of the one before.
struct place {
	uint64_t address;
	size_t depth;
	bool lacks_lines; // nobody has asked for them yet
	struct place_level levels[];
};

// The rest need a loaded module, and take a link address. Any thread may call the first two.

// Never NULL: where nothing is known, it has one empty level. Lines take more time and memory to
// find than all the rest.
const struct place *module_place(struct module_state *state, uint64_t address, bool with_lines);
// The symbol for `function` where it is inlined into `holder`, which may be NULL.
const struct symbol *module_inlined_symbol(struct module_state *state, const struct name *function,
					   const struct symbol *holder);
// For those who load the module or hold its `dwarf_lock`. Copies the levels.
struct place *module_add_place(struct module_state *state, uint64_t address,
			       const struct place_level *levels, size_t depth);
