// Keeps a copy of each recorded binary where perf keeps its own, so that a recording can still be
// named after the binary has been replaced:
//
//   FOLDER/PATH/ID/elf     FOLDER/.build-id/AB/CDEF... -> ../../PATH/ID
#pragma once

#include "base/error.h"
#include "event/trace.h"

// Does nothing if it is there already. Of the kernel, it keeps /proc/kallsyms.
struct error *build_id_cache_add(const char *folder, const struct recorded_binary *binary);
