// Splits a section of pages among the CPUs when the table that does so is lost.
//
// The CPUs that had events follow one another in order, each from a page boundary. Their
// statistics, which are saved before the pages, say which CPUs those were and how many events
// each had. Without them the events are delivered with no CPU.
#include "formats/tracedat/container.h"

static size_t chunked_length(struct cursor cursor)
{
	size_t size = cursor.left;

	for (uint32_t count = cursor_u32(&cursor); count && cursor.left; count--)
		chunk_take(&cursor);
	return size - cursor.left;
}

// Up to the page that completes `event_count`, or before one that goes back in time.
static size_t paged_length(const struct container *container, struct bytes rest,
			   uint64_t event_count)
{
	size_t length = 0, page_size = container->data->page_size;
	struct ring_page page;
	struct bytes event;

	for (uint64_t time = 0, seen = 0; length < rest.size && seen < event_count;
	     length += page_size) {
		if (!ring_page_open(&page, &container->ring, bytes_slice(rest, length, page_size),
				    page_size))
			continue;
		if (page.time < time)
			break;
		time = page.time;
		while (ring_page_next(&page, &event))
			seen++;
	}
	return MIN(length, rest.size);
}

// Those of an instance's CPU that follows `previous`, or of its first. NULL after the last.
static const struct cpu_statistics *next_statistics(const struct container *container,
						    size_t ordinal,
						    const struct cpu_statistics *previous)
{
	const struct cpu_statistics *items = container->statistics.items;

	for (size_t i = previous ? (size_t)(previous - items) + 1 : 0;
	     i < container->statistics.count && items[i].ordinal <= ordinal; i++)
		if (items[i].ordinal == ordinal)
			return &items[i];
	return NULL;
}

struct error *salvage_cpus(struct container *container, size_t ordinal, struct bytes section,
			   bool is_compressed)
{
	const struct cpu_statistics *known = next_statistics(container, ordinal, NULL);
	struct cpu_pages pages = { .page_size = container->data->page_size,
				   .is_compressed = is_compressed,
				   .is_cut = true };
	uint64_t offset = container_offset(container, section.data), end = offset + section.size;

	TRY(container_add_instance(container, known ? known->instance : TEXT(""), &pages.instance));
	while (pages.page_size && (offset = align_up(offset, pages.page_size)) < end) {
		struct bytes rest = bytes_slice(container->input->content, offset, end - offset);
		size_t length =
			is_compressed
				? chunked_length(cursor_over(rest, container->ring.big_endian))
				: paged_length(container, rest,
					       known ? known->event_count : UINT64_MAX);
		size_t count_size = is_compressed ? CHUNK_COUNT_SIZE : 0;

		pages.cpu = known ? known->cpu : container->trace->cpu_count == 1 ? 0 : -1;
		if (length > count_size) {
			TRY(container_add_cpu(container, pages, offset, length - count_size));
			known = known ? next_statistics(container, ordinal, known) : NULL;
		}
		offset += MAX(length, 1);
	}
	return NULL;
}
