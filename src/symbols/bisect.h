// Binary search in a vector whose items begin with a `uint64_t start`, by which they are sorted.
#pragma once

#include "base/compiler.h"

// How many items start at or below `address`.
#define count_starting_by(vector, address) \
	bisect((vector)->items, (vector)->count, sizeof(*(vector)->items), address)

static inline uint64_t start_at(const void *items, size_t index, size_t item_size)
{
	return *(const uint64_t *)(const void *)((const char *)items + index * item_size);
}

static inline size_t bisect(const void *items, size_t count, size_t item_size, uint64_t address)
{
	const char *first = items;
	size_t low = 0;

	// Without branches, which would be guessed wrong; both next probes load during this one.
	for (size_t half; (half = count / 2); count -= half) {
		__builtin_prefetch(first + (low + half / 2) * item_size);
		__builtin_prefetch(first + (low + half + half / 2) * item_size);
		low += start_at(first, low + half, item_size) <= address ? half : 0;
	}
	return low + (count && start_at(first, low, item_size) <= address);
}

// For vector_sort.
static inline int compare_starts(const void *a, const void *b)
{
	return COMPARE(*(const uint64_t *)a, *(const uint64_t *)b);
}
