// Learning what a perf.data says about itself: from its header's features, and from the records
// that stand for a header in a pipe or in a recording that was killed.
#pragma once

#include "formats/perf/file.h"

// `content` lives as long as the file. `offset` is for messages.
void perf_learn_feature(struct perf_file *file, unsigned id, struct bytes content, uint64_t offset);
// Takes in a record of the recorder's own; `payload` is what followed a TRACING_DATA record.
void perf_learn_record(struct perf_file *file, const uint8_t *record, uint64_t offset,
		       struct bytes payload);
