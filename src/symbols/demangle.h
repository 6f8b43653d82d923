// C++ and Rust names.
#pragma once

#include "base/buffer.h"

// Appends the name as perf shows it, without parameters; as it is, if it is not a mangled one.
void buffer_demangled(struct buffer *buffer, struct text name);
