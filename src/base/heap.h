// A binary min-heap for merging sorted sequences by time. A zeroed heap is empty.
#pragma once

#include "base/vector.h"

struct heap_entry {
	uint64_t key;
	uint64_t rank; // decides between equal keys
	void *item;
};

// `items[0]` is the least. Freed by vector_deinit.
struct heap {
	struct heap_entry *items;
	size_t count, capacity;
};

static inline bool heap_before(const struct heap_entry *a, const struct heap_entry *b)
{
	return a->key < b->key || (a->key == b->key && a->rank < b->rank);
}

static inline void heap_push(struct heap *heap, struct heap_entry entry)
{
	size_t i = heap->count++;

	vector_reserve(heap, heap->count);
	for (; i && heap_before(&entry, &heap->items[(i - 1) / 2]); i = (i - 1) / 2)
		heap->items[i] = heap->items[(i - 1) / 2];
	heap->items[i] = entry;
}

// Gives the least entry a new key, and moves it to its place.
static inline void heap_update_top(struct heap *heap, uint64_t key)
{
	struct heap_entry *items = heap->items, entry = { key, items[0].rank, items[0].item };
	size_t i = 0;

	for (size_t child; (child = 2 * i + 1) < heap->count; i = child) {
		child += child + 1 < heap->count && heap_before(&items[child + 1], &items[child]);
		if (!heap_before(&items[child], &entry))
			break;
		items[i] = items[child];
	}
	items[i] = entry;
}

static inline void heap_pop(struct heap *heap)
{
	heap->items[0] = heap->items[--heap->count];
	heap_update_top(heap, heap->items[0].key);
}
