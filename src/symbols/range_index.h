// Finds the innermost of a set of nested address ranges.
#pragma once

#include "base/vector.h"

struct indexed_range {
	uint64_t start, end;
	uint32_t value;
	uint32_t enclosing; // one more than the index of the range around it; 0 if there is none
};

// A zeroed index is empty. Freed by vector_deinit.
struct range_index {
	struct indexed_range *items;
	size_t count, capacity;
};

// Call it after the last addition. Of ranges that start together, a higher value lies further in.
void range_index_finish(struct range_index *index);
// NULL if no range has `address`.
const struct indexed_range *range_index_find(const struct range_index *index, uint64_t address);
