// Reads the header of a perf.data, and finds the parts that it points to.
#pragma once

#include "formats/perf/file.h"

// Whether these first bytes are a perf.data's, and in which byte order.
bool perf_has_magic(struct bytes start, bool *big_endian);
// Reads the header, and a file's attributes and features. `*ret` is where the records are: in a
// pipe, as far as `content` goes.
struct error *perf_read_header(struct perf_file *file, struct bytes content, struct bytes *ret);
