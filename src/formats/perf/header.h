// Learning what a perf.data says about itself: from its header, and from the records that stand
// for a header in a pipe or in a recording that was killed.
#pragma once

#include "formats/perf/file.h"

// Whether these first bytes are a perf.data's, and in which byte order.
bool perf_has_magic(struct bytes start, bool *big_endian);
// Reads the header, and a file's attributes and features. `*ret` is where the records are: in a
// pipe, as far as `content` goes.
struct error *perf_read_header(struct perf_file *file, struct bytes content, struct bytes *ret);
// Takes in a record of the recorder's own; `payload` is what followed a TRACING_DATA record.
void perf_learn_record(struct perf_file *file, const uint8_t *record, uint64_t offset,
		       struct bytes payload);
