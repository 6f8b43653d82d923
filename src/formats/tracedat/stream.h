// The events of one CPU in one instance, in the order in which they were written.
#pragma once

#include "formats/tracedat/container.h"

// What the streams of a file may hold decompressed, shared equally. trace-cmd's chunks are ten
// pages.
#define MAX_CHUNK_MEMORY ((size_t)1 << 30)

struct stream {
	struct cpu_pages source;
	struct ring_page page;
	struct bytes event; // the next; in a chunk, valid only until the stream moves on
	uint64_t time;      // of that
	bool follows_loss;
	uint64_t lost_count;

	struct bytes pages;   // those after `page`, in the file or in `chunk`
	struct cursor chunks; // those after `chunk`
	struct buffer chunk;
	const uint8_t *place;    // of the page or its chunk, in the file
	const uint8_t *released; // the file up to here is no longer needed
};

void stream_init(struct stream *stream, const struct container *container, struct cpu_pages source);
void stream_deinit(struct stream *stream);
// False at the end.
bool stream_turn_page(struct stream *stream, const struct container *container);

// Moves to the next event. False at the end.
ALWAYS_INLINE bool stream_advance(struct stream *stream, const struct container *container)
{
	while (unlikely(!ring_page_next(&stream->page, &stream->event)))
		if (!stream_turn_page(stream, container))
			return false;
	stream->time = clock_correct(&container->clock, stream->source.cpu, stream->page.time);
	return true;
}
