// A pack is a block after the end of a recording, with all that naming and unwinding it need.
// docs/symbols.md has the format.
#pragma once

#include "symbols/module.h"

// The pack that ends `file`, for `trace->pack`; empty if there is none.
struct bytes pack_locate(struct bytes file);
