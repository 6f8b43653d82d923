// Interned strings: within one set, equal texts have one address. Not thread-safe, but a name
// never changes or moves, so any thread may read one.
#pragma once

#include "base/arena.h"
#include "base/table.h"

struct name {
	struct text raw;   // as the trace has it, for outputs that do their own quoting
	struct text plain; // safe on a terminal, as buffer_plain makes it
};

// Both texts of a name are terminated. A zeroed set is empty.
struct names {
	struct table table;
	struct arena arena;
};

void names_deinit(struct names *names);
const struct name *names_intern(struct names *names, struct text text);
// A name that is not interned.
struct name name_create(struct arena *arena, struct text text);
