// What perf prints for a record other than a sample, after its name.
#pragma once

#include "formats/perf/file.h"

// A class's print method. The text may have several lines.
void perf_record_print(const struct event *event, const struct print_context *context,
		       struct buffer *out);
// Parses the record of an event that a perf.data gave, other than a sample.
struct record_header perf_record_of(const struct event *event, union record_body *ret);

struct cpu_list {
	int32_t *items; // -1 for "any CPU"
	size_t count, capacity;
};

// Appends to a vector.
void cpu_map_expand(const struct cpu_map *map, struct cpu_list *cpus);
