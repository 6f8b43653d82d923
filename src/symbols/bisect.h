// Binary search in a vector whose items begin with a `uint64_t start`, by which they are sorted.
#pragma once

#include "base/compiler.h"

// How many items start at or below `address`.
#define count_starting_by(vector, address) \
	bisect((vector)->items, (vector)->count, sizeof(*(vector)->items), address)

static inline size_t bisect(const void *items, size_t count, size_t item_size, uint64_t address)
{
	size_t low = 0;

	for (size_t high = count; low < high;) {
		size_t middle = low + (high - low) / 2;
		const void *item = (const char *)items + middle * item_size;

		if (*(const uint64_t *)item <= address)
			low = middle + 1;
		else
			high = middle;
	}
	return low;
}

// For vector_sort.
static inline int compare_starts(const void *a, const void *b)
{
	return COMPARE(*(const uint64_t *)a, *(const uint64_t *)b);
}
