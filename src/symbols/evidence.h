// Whether something on this machine is what the recording saw, when no build id settles it.
#pragma once

#include "symbols/module_state.h"

// By `kernel`'s build id if there is one. It may have been started again since.
bool is_recorded_kernel(const struct trace *trace, const struct module_state *kernel);
// Whether the recording shows that it is of another kernel than the one that runs here.
bool is_of_another_kernel(const struct trace *trace, const struct module_state *kernel);
// The same inode, or the same host, and not written to since the recording was.
bool is_recorded_file(const struct module_state *state, const char *path);
// A file that the recorded process wrote, and not one of a later process with its id.
bool is_written_by_recorded_process(const struct trace *trace, const char *path);
