#include "record/ring.h"

#include <linux/perf_event.h>
#include <sys/mman.h>
#include <unistd.h>

// Writable, which tells the kernel to wait for our tail and not to overwrite.
static uint8_t *map_shared(int descriptor, size_t offset, size_t size)
{
	void *memory =
		mmap(NULL, size, PROT_READ | PROT_WRITE, MAP_SHARED, descriptor, (off_t)offset);

	return memory == MAP_FAILED ? NULL : memory;
}

bool ring_map(struct ring *ring, int descriptor, size_t size)
{
	size_t page_size = (size_t)getpagesize();
	uint8_t *memory = map_shared(descriptor, 0, page_size + size);

	if (memory)
		*ring = (struct ring){ .control = (void *)memory,
				       .data = { memory + page_size, size } };
	return memory;
}

bool ring_map_aux(struct ring *ring, int descriptor, size_t size)
{
	size_t offset = (size_t)getpagesize() + ring->data.size;

	ring->control->aux_offset = offset;
	ring->control->aux_size = size;
	ring->aux = (struct bytes){ map_shared(descriptor, offset, size), size };
	return ring->aux.data;
}

void ring_unmap(struct ring *ring)
{
	if (ring->aux.data)
		munmap((void *)ring->aux.data, ring->aux.size);
	if (ring->control)
		munmap(ring->control, (size_t)getpagesize() + ring->data.size);
	*ring = (struct ring){ 0 };
}

// The kernel advances `head` after writing, and reuses the space once we advance `tail`.
static uint64_t take(struct bytes area, const __u64 *head, __u64 *tail, struct buffer *out)
{
	uint64_t start = *tail;
	// A 32-bit kernel's positions wrap at 32 bits, so only the low word of this difference
	// counts.
	uint64_t end = __atomic_load_n(head, __ATOMIC_ACQUIRE);
	size_t size = MIN((uint32_t)(end - start), area.size);
	struct bytes up_to_edge = bytes_slice(area, start & (area.size - 1), size);

	buffer_bytes(out, up_to_edge);
	buffer_bytes(out, bytes_slice(area, 0, size - up_to_edge.size));
	__atomic_store_n(tail, end, __ATOMIC_RELEASE);
	return start;
}

void ring_take_records(struct ring *ring, struct buffer *out)
{
	take(ring->data, &ring->control->data_head, &ring->control->data_tail, out);
}

uint64_t ring_take_aux(struct ring *ring, struct buffer *out)
{
	return take(ring->aux, &ring->control->aux_head, &ring->control->aux_tail, out);
}
