// A pack is a block after the end of a recording, with all that naming and unwinding it need.
// docs/symbols.md has the format.
#pragma once

#include "base/output.h"
#include "symbols/module.h"

// The pack that ends `file`, for `trace->pack`; empty if there is none.
struct bytes pack_locate(struct bytes file);
// `rest`, which follows a recording, if it is a pack that has lost its end; empty if not.
struct bytes pack_locate_cut(struct bytes rest);

struct pack_summary {
	size_t module_count, missing_count;
	uint64_t size;
};

// To make one: call this, name and unwind every sample, and then write what that has used.
void pack_begin(struct modules *modules);
struct error *pack_write(struct modules *modules, bool with_lines, struct output *output,
			 struct pack_summary *ret);
