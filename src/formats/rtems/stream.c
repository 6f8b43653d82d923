#include "formats/rtems/stream.h"

#include <inttypes.h>

#define TORN_ITEMS_VERSION 9

struct indexer {
	struct rtems_stream *stream;
	struct trace *trace;
	bool with_framing;
	rtems_runs *runs; // of the present processor; NULL if the stream named an impossible one
	struct rtems_run run; // still without its end
	uint32_t ring_tail;
	// For each processor, one more than the index of its last chunk's run if that overflowed.
	size_t overflowed[RTEMS_MAX_PROCESSORS];
};

static size_t offset_of(const struct rtems_stream *stream, const uint8_t *position)
{
	return (size_t)(position - stream->dump->content.data);
}

// ---- header

static struct error *read_version(struct rtems_stream *stream, const uint8_t *first)
{
	struct rtems_item item = rtems_read_item(first, stream->encoding, &stream->events);

	if (item.event != RTEMS_VERSION_EVENT)
		return error_failed("the record stream does not start with its version");
	if (!item.data || item.data > RTEMS_NEWEST_VERSION)
		return error_failed("record version %" PRIu64 " is unknown; this program reads "
				    "versions 1 to %d, so look for a newer release",
				    item.data, RTEMS_NEWEST_VERSION);
	stream->version = (unsigned)item.data;
	rtems_events_init(&stream->events, stream->version);
	return NULL;
}

static struct error *read_header(struct rtems_stream *stream, const uint8_t *end)
{
	uint64_t last_processor = 0, frequency = 0;
	const uint8_t *position = stream->header.begin;

	for (; position < end; position += rtems_item_size(stream->encoding)) {
		struct rtems_item item =
			rtems_read_item(position, stream->encoding, &stream->events);

		if (item.role < ROLE_FIRST_UNTIMED || item.role >= ROLE_FIRST_FRAMING)
			break;
		stream->occurs[item.event] = true;
		if (item.role == ROLE_PROCESSOR_MAXIMUM)
			last_processor = item.data;
		else if (item.role == ROLE_RING_SIZE)
			stream->ring_size = (uint32_t)item.data;
		else if (item.role == ROLE_FREQUENCY)
			frequency = item.data;
		else if (item.role >= ROLE_ARCH)
			rtems_append_characters(stream->strings[item.role - ROLE_ARCH],
						RTEMS_STRING_SIZE, item.data);
	}
	stream->header.end = position;
	if (position == end && !frequency)
		return NULL;
	if (last_processor >= RTEMS_MAX_PROCESSORS)
		return error_failed("the header names processor %" PRIu64
				    ", but the limit is %d processors (RTEMS_MAX_PROCESSORS)",
				    last_processor, RTEMS_MAX_PROCESSORS);
	if (!frequency || frequency > UINT32_MAX)
		return error_failed("the header gives a counter frequency of %" PRIu64
				    " Hz, from which no time follows; check the BSP's CPU counter",
				    frequency);
	stream->processor_count = (uint32_t)last_processor + 1;
	stream->frequency = (uint32_t)frequency;
	return NULL;
}

// ---- index

static void end_run(struct indexer *indexer, const uint8_t *end)
{
	indexer->run.end = end;
	if (indexer->runs && (indexer->run.begin < end || indexer->run.lost))
		vector_push(indexer->runs, indexer->run);
	indexer->run = (struct rtems_run){ .begin = end };
}

static void switch_processor(struct indexer *indexer, const uint8_t *position, uint64_t processor)
{
	struct rtems_stream *stream = indexer->stream;

	indexer->runs = processor < stream->processor_count ? &stream->runs[processor] : NULL;
	if (!indexer->runs)
		rtems_dump_damage(indexer->trace, stream->dump, offset_of(stream, position),
				  "a chunk belongs to a processor that the header does not have, "
				  "and is left out");
}

// A full ring is sent while the target goes on writing to it, so each item that was added before
// the next chunk may have replaced one of the oldest on its way. Version 9's own client drops
// those.
static void drop_torn_items(const struct rtems_stream *stream, struct rtems_run *run,
			    uint32_t added)
{
	size_t item_size = rtems_item_size(stream->encoding);
	size_t count = MIN(added, (size_t)(run->end - run->begin) / item_size);

	run->begin += count * item_size;
	run->lost += count;
}

// Up to version 9, a loss shows only in how far the ring's head is from its tail.
static void measure_ring(struct indexer *indexer, uint32_t head)
{
	const struct rtems_stream *stream = indexer->stream;
	size_t *overflowed = &indexer->overflowed[indexer->runs - stream->runs];
	uint32_t added = head - indexer->ring_tail;

	if (*overflowed && stream->version == TORN_ITEMS_VERSION)
		drop_torn_items(stream, &indexer->runs->items[*overflowed - 1], added);
	*overflowed = 0;
	if (stream->ring_size && added >= stream->ring_size) {
		indexer->run.lost = added - stream->ring_size + 1;
		*overflowed = indexer->runs->count + 1;
	}
}

static void apply_framing(struct indexer *indexer, const uint8_t *position)
{
	const struct rtems_stream *stream = indexer->stream;
	struct rtems_item item = rtems_read_item(position, stream->encoding, &stream->events);
	const uint8_t *after = position + rtems_item_size(stream->encoding);

	end_run(indexer, position);
	if (item.role == ROLE_PROCESSOR)
		switch_processor(indexer, position, item.data);
	if (indexer->with_framing)
		end_run(indexer, after);
	indexer->run.begin = after;
	if (item.role == ROLE_OVERFLOW)
		indexer->run.lost = item.data;
	else if (item.role == ROLE_RING_TAIL)
		indexer->ring_tail = (uint32_t)item.data;
	else if (item.role == ROLE_RING_HEAD && indexer->runs)
		measure_ring(indexer, (uint32_t)item.data);
}

ALWAYS_INLINE void index_part(struct rtems_encoding encoding, struct indexer *indexer,
			      struct bytes part)
{
	struct rtems_stream *stream = indexer->stream;

	for (size_t i = 0; i < part.size; i += rtems_item_size(encoding)) {
		struct rtems_item item = rtems_read_item(part.data + i, encoding, &stream->events);

		stream->occurs[item.event] = true;
		if (unlikely(item.role >= ROLE_FIRST_FRAMING))
			apply_framing(indexer, part.data + i);
	}
}

static void index_body(struct indexer *indexer, const uint8_t *end, const struct input *input)
{
	struct rtems_stream *stream = indexer->stream;
	struct bytes body = { stream->header.end, (size_t)(end - stream->header.end) };
	size_t step = RTEMS_RESIDENT_SIZE - RTEMS_RESIDENT_SIZE % rtems_item_size(stream->encoding);

	indexer->runs = stream->runs = allocate(stream->processor_count, sizeof(*stream->runs));
	indexer->run.begin = body.data;
	for (size_t done = 0; done < body.size; done += step) {
		WITH_CONSTANT_ENCODING(index_part, stream->encoding, indexer,
				       bytes_slice(body, done, step));
		input_release(input, input->content);
	}
	end_run(indexer, end);
}

struct error *rtems_stream_init(struct rtems_stream *stream, const struct rtems_dump *dump,
				bool with_framing, const struct input *input, struct trace *trace)
{
	*stream = (struct rtems_stream){ .dump = dump };
	rtems_read_signature(dump->content, &stream->encoding);
	const uint8_t *begin = dump->content.data + RTEMS_SIGNATURE_SIZE;
	size_t size = dump->content.size - RTEMS_SIGNATURE_SIZE;
	size_t excess = size % rtems_item_size(stream->encoding);
	const uint8_t *end = begin + size - excess;

	stream->header = (struct rtems_run){ .begin = begin, .end = begin };
	if (begin < end) {
		TRY(read_version(stream, begin));
		TRY(read_header(stream, end));
	}
	if (!stream->processor_count) {
		rtems_dump_damage(trace, dump, offset_of(stream, end),
				  "the stream ends within its header");
		return NULL;
	}
	index_body(
		&(struct indexer){ .stream = stream, .trace = trace, .with_framing = with_framing },
		end, input);
	if (excess)
		rtems_dump_damage(trace, dump, offset_of(stream, end),
				  "the stream ends within an item, which is left out");
	return NULL;
}

void rtems_stream_deinit(struct rtems_stream *stream)
{
	for (size_t i = 0; i < stream->processor_count; i++)
		vector_deinit(&stream->runs[i]);
	free(stream->runs);
}
