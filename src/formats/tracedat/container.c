#include "formats/tracedat/container.h"

#include <inttypes.h>

static int compare_places(const void *a, const void *b)
{
	const struct cpu_pages *const *first = a, *const *second = b;

	return COMPARE((*first)->bytes.data, (*second)->bytes.data);
}

// A damaged size must not give one CPU the events of the next.
static void remove_overlaps(struct container *container)
{
	VECTOR(struct cpu_pages *) sorted = { 0 };

	vector_each(pages, &container->cpus)
		vector_push(&sorted, pages);
	vector_sort(&sorted, compare_places);
	for (size_t i = 1; i < sorted.count; i++) {
		struct cpu_pages *pages = sorted.items[i - 1];
		size_t room = (size_t)(sorted.items[i]->bytes.data - pages->bytes.data);

		if (pages->bytes.size > room + CHUNK_COUNT_SIZE)
			container_report(
				container, pages->bytes.data + room,
				error_failed("the data of CPU %" PRId32
					     " overlaps another's, and is read only up to here",
					     pages->cpu));
		pages->bytes = bytes_slice(pages->bytes, 0, room);
	}
	vector_deinit(&sorted);
}

struct error *container_init(struct container *container, const struct input *input,
			     struct trace *trace)
{
	struct tracing_data *data = tracing_data_create(false, 0, 0);
	struct cursor cursor = cursor_over(input->content, false);

	*container = (struct container){ .input = input, .trace = trace, .data = data };
	TRY(tracing_data_read_preamble(data, &cursor));
	trace->big_endian = data->big_endian;
	if (text_is(data->version, "6"))
		TRY(read_version_6(container, &cursor));
	else if (text_is(data->version, "7"))
		TRY(read_version_7(container, &cursor));
	else
		return error_failed("only versions 6 and 7 of trace.dat are known; rewrite it with "
				    "`trace-cmd convert --file-version 7`");
	remove_overlaps(container);
	trace->word_size = data->word_size;
	tracing_data_describe(data, trace);
	clock_describe(&container->clock, trace);
	return NULL;
}

void container_deinit(struct container *container)
{
	vector_each(section, &container->decompressed)
		buffer_deinit(section);
	vector_deinit(&container->decompressed);
	vector_deinit(&container->statistics);
	vector_deinit(&container->cpus);
	decompressor_destroy(container->decompressor);
	clock_deinit(&container->clock);
	tracing_data_destroy(container->data);
}

bool container_report(const struct container *container, const void *place, struct error *error)
{
	if (!error)
		return false;
	trace_damage(container->trace, container_offset(container, place), "%s", error->message);
	error_destroy(error);
	return true;
}

struct cursor container_cursor(const struct container *container, uint64_t offset)
{
	struct cursor cursor = cursor_over(container->input->content, container->data->big_endian);

	cursor_skip(&cursor, MIN(offset, cursor.left));
	return cursor;
}

struct error *container_use_headers(struct container *container)
{
	const struct tracing_data *data = container->data;
	struct text events = data->header_event;

	container->ring =
		(struct ring_layout){ data->big_endian, data->word_size, 8U + data->word_size };
	if (data->page_header_size > container->ring.entries_offset)
		container->ring.entries_offset = data->page_header_size;
	if (events.length && memmem(events.data, events.length, "\tlen ", 5))
		return error_failed(
			"its ring buffer is that of Linux 2.6.30 or earlier, which only trace-cmd reads");
	return NULL;
}

struct error *container_add_instance(struct container *container, struct text name, uint16_t *ret)
{
	struct tracing_data *data = container->data;

	if (data->instances.count == MAX_INSTANCES)
		return error_failed("it has more instances than the limit of %d (MAX_INSTANCES)",
				    MAX_INSTANCES);
	*ret = (uint16_t)data->instances.count;
	vector_push(&data->instances, name_create(&data->arena, name));
	return NULL;
}

struct error *container_add_cpu(struct container *container, struct cpu_pages pages,
				uint64_t offset, uint64_t size)
{
	struct bytes file = container->input->content;

	if (!size)
		return NULL;
	if (container->cpus.count == MAX_CPU_STREAMS)
		return error_failed(
			"it has more CPU buffers than the limit of %d (MAX_CPU_STREAMS)",
			MAX_CPU_STREAMS);
	if (pages.page_size <= container->ring.entries_offset ||
	    pages.page_size > MAX_RING_PAGE_SIZE)
		return error_failed("its page size of %" PRIu32
				    " is below a page's header or past the limit of %" PRIu32
				    " MiB (MAX_RING_PAGE_SIZE)",
				    pages.page_size, MAX_RING_PAGE_SIZE >> 20);
	if (!bytes_contain(file, offset, size)) {
		pages.is_cut = true;
		trace_damage(container->trace, file.size,
			     "the file ends before the data of CPU %" PRId32
			     " does; the rest of its events are lost",
			     pages.cpu);
	}
	// The size leaves out the count of chunks.
	pages.bytes = bytes_slice(
		file, offset, MIN(size, file.size) + (pages.is_compressed ? CHUNK_COUNT_SIZE : 0));
	if (pages.bytes.size)
		vector_push(&container->cpus, pages);
	return NULL;
}
