#include "record/ring.h"

#include <linux/perf_event.h>
#include <stdatomic.h>
#include <sys/mman.h>
#include <sys/resource.h>
#include <unistd.h>

#define GRANTED_RING_SIZE ((size_t)512 << 10) // what the kernel lets any user lock for each CPU
#define ROOMY_RING_SIZE ((size_t)2 << 20)

size_t ring_size_within(uint64_t lockable, uint64_t cpu_count)
{
	size_t size = ROOMY_RING_SIZE;

	// Half is left for control pages and AUX areas.
	while (size > GRANTED_RING_SIZE && size * cpu_count > lockable / 2)
		size /= 2;
	return size;
}

size_t default_ring_size(void)
{
	struct rlimit limit = { 0 };

	getrlimit(RLIMIT_MEMLOCK, &limit);
	return ring_size_within(limit.rlim_cur, (uint64_t)sysconf(_SC_NPROCESSORS_ONLN));
}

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
//
// A 32-bit CPU may not load or store these in one piece, and a 32-bit kernel wraps them at 32 bits.
// Neither matters, as only the low word of their difference is used.
static uint64_t take(struct bytes area, const volatile __u64 *head, volatile __u64 *tail,
		     struct buffer *out)
{
	uint64_t start = *tail;
	uint32_t arrived = (uint32_t)(*head - start);
	size_t size = MIN(arrived, area.size);
	struct bytes up_to_edge = bytes_slice(area, start & (area.size - 1), size);

	atomic_thread_fence(memory_order_acquire);
	buffer_bytes(out, up_to_edge);
	buffer_bytes(out, bytes_slice(area, 0, size - up_to_edge.size));
	atomic_thread_fence(memory_order_release);
	*tail = start + arrived;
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
