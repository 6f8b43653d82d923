// Fills in what is known about an input from the metadata of its traces.
#pragma once

#include "formats/ctf/layout.h"

// Also puts the layouts' clocks on one time line, which is the trace's.
void ctf_describe(struct trace *trace, struct ctf_layout *const *layouts, size_t count);
