// What perf prints for a record other than a sample, after its name.
#pragma once

#include "formats/perf/file.h"

// A class's print method. The text may have several lines.
void perf_record_print(const struct event *event, const struct print_context *context,
		       struct buffer *out);
