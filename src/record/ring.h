// The memory that the kernel writes one CPU's records to, and the AUX area beside it, which
// hardware writes its trace to.
#pragma once

#include "base/buffer.h"

// A zeroed ring is not mapped.
struct ring {
	struct perf_event_mmap_page *control;
	struct bytes data, aux; // the size of each is a power of two
};

// A larger ring rides out a longer stall of the recorder, but must fit in locked memory.
size_t ring_size_within(uint64_t lockable, uint64_t cpu_count);
size_t default_ring_size(void);

// These return false and set errno if the kernel refuses.
bool ring_map(struct ring *ring, int descriptor, size_t size);
bool ring_map_aux(struct ring *ring, int descriptor, size_t size);
void ring_unmap(struct ring *ring);

// Moves the records that have arrived to the end of `out`.
void ring_take_records(struct ring *ring, struct buffer *out);
// Likewise for the trace. Returns where in the stream the bytes begin.
uint64_t ring_take_aux(struct ring *ring, struct buffer *out);
