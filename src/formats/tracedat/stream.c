#include "formats/tracedat/stream.h"

#include <inttypes.h>

// How much of the file the streams together keep mapped behind them, for batches in flight.
#define MAPPED_WINDOW ((size_t)8 << 20)
#define SMALLEST_WINDOW ((size_t)64 << 10)

void stream_init(struct stream *stream, const struct container *container, struct cpu_pages source)
{
	*stream = (struct stream){ .source = source,
				   .place = source.bytes.data,
				   .released = source.bytes.data };
	if (source.is_compressed) {
		stream->chunks = cursor_over(source.bytes, container->ring.big_endian);
		cursor_skip(&stream->chunks, CHUNK_COUNT_SIZE); // some versions leave it 0
	} else {
		stream->pages = source.bytes;
	}
}

void stream_deinit(struct stream *stream)
{
	buffer_deinit(&stream->chunk);
}

static void report_loss(const struct stream *stream, const struct container *container,
			const char *cause, const char *loss)
{
	trace_damage(container->trace, container_offset(container, stream->place),
		     "CPU %" PRId32 ": %s; %s", stream->source.cpu, cause, loss);
}

static bool read_chunk(struct stream *stream, const struct container *container)
{
	if (stream->chunks.left <= CHUNK_HEADER_SIZE)
		return false;
	stream->place = stream->chunks.position;
	stream->chunk.length = 0;
	struct compressed_chunk chunk = chunk_take(&stream->chunks);
	struct room room = { MAX_CHUNK_MEMORY / container->cpus.count, "MAX_CHUNK_MEMORY" };
	struct error *error =
		chunk_decompress(container->decompressor, chunk, room, &stream->chunk);

	if (error)
		report_loss(stream, container, error->message, "the events in this chunk are lost");
	else if (chunk.is_cut && !stream->source.is_cut)
		report_loss(stream, container, "a chunk runs past the end of the data",
			    "the events after it are lost");
	error_destroy(error);
	stream->pages = buffer_as_bytes(&stream->chunk);
	return true;
}

static void release_behind(struct stream *stream, const struct container *container)
{
	size_t half = MAX(MAPPED_WINDOW / container->cpus.count, SMALLEST_WINDOW) / 2;
	size_t behind = (size_t)(stream->place - stream->released);

	if (behind >= 2 * half) {
		input_release(container->input, (struct bytes){ stream->released, behind - half });
		stream->released += behind - half;
	}
}

bool stream_turn_page(struct stream *stream, const struct container *container)
{
	size_t page_size = stream->source.page_size;
	bool is_at_cut = stream->source.is_cut && !stream->pages.size && !stream->chunks.left;

	if (stream->page.entries.overrun && !is_at_cut)
		report_loss(stream, container, "an event runs past the end of its page",
			    "the rest of the page is left out");
	while (!stream->pages.size)
		if (!read_chunk(stream, container))
			return false;
	if (!stream->source.is_compressed)
		stream->place = stream->pages.data;
	release_behind(stream, container);

	if (!ring_page_open(&stream->page, &container->ring,
			    bytes_slice(stream->pages, 0, page_size), page_size))
		report_loss(stream, container, "a page claims more than it can hold",
			    "its events are left out");
	stream->pages = bytes_slice(stream->pages, page_size, SIZE_MAX);
	stream->follows_loss |= stream->page.follows_loss;
	stream->lost_count += stream->page.lost_count;
	return true;
}
