// Records events into a perf.data.
#pragma once

#include "record/options.h"

// Runs until the command or the recorded threads end, or a signal asks it to stop. Sets
// `*exit_status` to the command's, or to 0 if there is none.
struct error *record(const struct record_options *options, int *exit_status);
