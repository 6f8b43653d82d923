// A growing array of any type. A zeroed vector is empty. The macros evaluate `vector` repeatedly.
#pragma once

#include <string.h>

#include "base/memory.h"

#define VECTOR(type)                     \
	struct {                         \
		__typeof__(type) *items; \
		size_t count, capacity;  \
	}

// Makes room for `needed` items; those added are zero-filled.
static inline void *vector_grown(void *items, size_t *capacity, size_t needed, size_t item_size)
{
	size_t old = *capacity;

	if (likely(needed <= old))
		return items;
	*capacity = MAX(needed, MAX(old * 2, 8));
	items = reallocate(items, *capacity, item_size);
	memset((char *)items + old * item_size, 0, (*capacity - old) * item_size);
	return items;
}

#define vector_reserve(vector, needed)                                                \
	((vector)->items = vector_grown((vector)->items, &(vector)->capacity, needed, \
					sizeof(*(vector)->items)))

#define vector_push(vector, ...)                                \
	do {                                                    \
		vector_reserve(vector, (vector)->count + 1);    \
		(vector)->items[(vector)->count] = __VA_ARGS__; \
		(vector)->count++;                              \
	} while (0)

// The address of item `index`, for a vector used as a table: it grows with zeros to include it.
#define vector_slot(vector, index)                    \
	(vector_reserve(vector, (size_t)(index) + 1), \
	 (vector)->count = MAX((vector)->count, (size_t)(index) + 1), &(vector)->items[index])

#define vector_sort(vector, compare)                                                          \
	((vector)->count                                                                      \
		 ? qsort((vector)->items, (vector)->count, sizeof(*(vector)->items), compare) \
		 : (void)0)

#define vector_deinit(vector) free((vector)->items)

// `item` points at each item in turn.
#define vector_each(item, vector)                                    \
	for (__typeof__(*(vector)->items) *(item) = (vector)->items; \
	     (item) && (item) < (vector)->items + (vector)->count; (item)++)
