#include "formats/ctf/write_streams.h"

#include <inttypes.h>

#include "formats/ctf/constants.h"

// A packet ends once it has reached its size, which shrinks if there are many streams.
#define LARGEST_PACKET_SIZE ((size_t)256 << 10)
#define ALL_PACKETS_SIZE ((size_t)32 << 20)
#define LATE_EVENTS_SIZE ((size_t)8 << 20)

// An event has only the low bits of its time. Readers allow for one wrap between two events, so
// a longer pause starts a packet, which has the whole time.
#define ID_SIZE 2
#define TIME_SIZE 4
#define LONGEST_PAUSE UINT32_MAX
#define EVENT_HEADER_SIZE (ID_SIZE + TIME_SIZE)

enum packet_part {
	PACKET_MAGIC,
	PACKET_STREAM_CLASS,
	PACKET_STREAM,
	PACKET_BEGIN_TIME,
	PACKET_END_TIME,
	PACKET_CONTENT_BITS,
	PACKET_BITS,
	PACKET_NUMBER,
	PACKET_DISCARDED,
	PACKET_CPU,
	PACKET_PART_COUNT,
};

static const struct stored_field packet_parts[PACKET_PART_COUNT] = {
	{ "magic", .size = 4, .base = 16, .role = "packet-magic-number" },
	{ "stream_id", .size = 4, .role = "data-stream-class-id" },
	{ "stream_instance_id", .size = 8, .role = "data-stream-id" },
	{ "timestamp_begin", .size = 8, .is_time = true, .role = "default-clock-timestamp" },
	{ "timestamp_end", .size = 8, .is_time = true,
	  .role = "packet-end-default-clock-timestamp" },
	{ "content_size", .size = 8, .role = "packet-content-length" },
	{ "packet_size", .size = 8, .role = "packet-total-length" },
	{ "packet_seq_num", .size = 8, .role = "packet-sequence-number" },
	{ "events_discarded", .size = 8, .role = "discarded-event-record-counter-snapshot" },
	{ "cpu_id", .size = 4 },
};

static const struct stored_field event_header_parts[] = {
	{ "id", .size = ID_SIZE, .role = "event-record-class-id" },
	{ "timestamp", .size = TIME_SIZE, .is_time = true, .role = "default-clock-timestamp" },
};

struct stream {
	uint64_t key;          // of its input and CPU
	struct buffer pending; // packets that are not written yet, of which the last may be open
	uint64_t time;         // the latest so far
	size_t quick_limit;    // up to this length, the open packet has room and is not full
	bool has_open_packet;
	size_t packet_start; // in `pending`
	uint64_t packet_time, packet_count, discarded_count;

	uint32_t number;
	int64_t cpu; // -1 if it has none
	char *file_name;
	uint64_t file_size; // once all that has left `pending` is written
	struct stream *for_late_events;
};

struct late_event {
	struct stream *stream;
	uint64_t time;
	uint32_t id;
	size_t offset, size; // in `late_bytes`
};

struct stream_writer {
	const char *path;      // for messages
	struct outbox *outbox; // of the call in hand
	bool big_endian;
	size_t packet_size;
	bool has_clock; // some event had a time
	VECTOR(struct stream *) streams;
	struct table streams_by_key;
	struct stream *recent[256];                  // by the low bits of the CPU
	VECTOR(const struct event_layout *) layouts; // by id
	struct table layouts_by_key;
	VECTOR(struct late_event) late_events;
	struct buffer late_bytes;
};

// ---- packets

static size_t packet_part_count(const struct stream *stream)
{
	return stream->cpu < 0 ? PACKET_CPU : PACKET_PART_COUNT;
}

static void open_packet(struct stream *stream, uint64_t time)
{
	stream->has_open_packet = true;
	stream->packet_start = stream->pending.length;
	stream->packet_time = time;
	for (size_t i = 0; i < packet_part_count(stream); i++)
		buffer_extend(&stream->pending, packet_parts[i].size);
}

static void close_packet(const struct stream_writer *writer, struct stream *stream)
{
	char *to = stream->pending.data + stream->packet_start;
	uint64_t bits = (uint64_t)(stream->pending.length - stream->packet_start) * 8;
	const uint64_t values[PACKET_PART_COUNT] = {
		[PACKET_MAGIC] = CTF_PACKET_MAGIC,
		[PACKET_STREAM_CLASS] = stream->cpu < 0 ? STREAM_WITHOUT_CPU : STREAM_OF_CPU,
		[PACKET_STREAM] = stream->number,
		[PACKET_BEGIN_TIME] = stream->packet_time,
		[PACKET_END_TIME] = stream->time,
		[PACKET_CONTENT_BITS] = bits,
		[PACKET_BITS] = bits,
		[PACKET_NUMBER] = stream->packet_count++,
		[PACKET_DISCARDED] = stream->discarded_count,
		[PACKET_CPU] = (uint32_t)stream->cpu,
	};

	for (size_t i = 0; i < packet_part_count(stream); to += packet_parts[i++].size)
		store_uint(to, values[i], packet_parts[i].size, writer->big_endian);
	stream->has_open_packet = false;
	stream->quick_limit = 0;
}

static void flush(const struct stream_writer *writer, struct stream *stream)
{
	uint64_t offset = stream->file_size;

	if (stream->has_open_packet)
		close_packet(writer, stream);
	stream->file_size += stream->pending.length;
	outbox_add(writer->outbox, stream->file_name, offset, &stream->pending);
}

static void flush_if_full(const struct stream_writer *writer, struct stream *stream)
{
	if (stream->pending.length >= writer->packet_size)
		flush(writer, stream);
}

// `body` is followed by slack, as an encoder's bytes are, and the open packet has room for that.
ALWAYS_INLINE char *put_event(char *to, uint32_t id, uint64_t time, struct bytes body,
			      bool big_endian)
{
	store_uint(to, id, ID_SIZE, big_endian);
	store_uint(to + ID_SIZE, time, TIME_SIZE, big_endian);
	// A copy of fixed size is a few instructions, and covers most events.
	memcpy(to + EVENT_HEADER_SIZE, body.data, ENCODED_EVENT_SLACK);
	if (body.size > ENCODED_EVENT_SLACK)
		memcpy(to + EVENT_HEADER_SIZE, body.data, body.size);
	return to + EVENT_HEADER_SIZE + body.size;
}

static void append_event(const struct stream_writer *writer, struct stream *stream, uint32_t id,
			 uint64_t time, struct bytes body)
{
	const size_t overhead = EVENT_HEADER_SIZE + ENCODED_EVENT_SLACK;

	flush_if_full(writer, stream);
	if (stream->has_open_packet && time - stream->time > LONGEST_PAUSE)
		close_packet(writer, stream);
	if (!stream->has_open_packet)
		open_packet(stream, time);
	char *to = buffer_reserve(&stream->pending, body.size + overhead);

	stream->quick_limit = MIN(stream->pending.capacity - overhead, writer->packet_size);
	buffer_commit(&stream->pending, put_event(to, id, time, body, writer->big_endian));
	stream->time = time;
}

// A reader places a loss between the ends of two packets whose counts differ. So one packet ends
// with the last event before the loss, and an empty one at the time of the loss.
static void append_loss(const struct stream_writer *writer, struct stream *stream, uint64_t time,
			uint64_t count)
{
	if (!stream->packet_count && !stream->has_open_packet)
		open_packet(stream, stream->time = time);
	if (stream->has_open_packet)
		close_packet(writer, stream);
	open_packet(stream, stream->time);
	stream->time = MAX(stream->time, time);
	stream->discarded_count += MAX(count, 1);
	close_packet(writer, stream);
	flush_if_full(writer, stream);
}

// ---- streams

static struct error *add_stream(struct stream_writer *writer, int64_t cpu, bool is_first_of_cpu,
				struct stream **ret)
{
	struct stream *stream = *ret = NEW(struct stream);
	struct buffer name = { 0 };

	stream->number = (uint32_t)writer->streams.count;
	stream->cpu = cpu;
	buffer_string(&name, "stream");
	if (cpu >= 0)
		buffer_printf(&name, "_%" PRId64, cpu);
	if (!is_first_of_cpu)
		buffer_printf(&name, "-%" PRIu32, stream->number);
	stream->file_name = buffer_terminate(&name);
	vector_push(&writer->streams, stream);
	writer->packet_size = MIN(LARGEST_PACKET_SIZE, ALL_PACKETS_SIZE / writer->streams.count);
	if (writer->streams.count > CTF_MAX_WRITTEN_STREAMS)
		return error_failed(
			"%s: the trace needs more than the limit of %d streams (CTF_MAX_WRITTEN_STREAMS); "
			"choose fewer CPUs with -C",
			writer->path, CTF_MAX_WRITTEN_STREAMS);
	return NULL;
}

ALWAYS_INLINE uint64_t stream_key(const struct event *event)
{
	return (uint64_t)event->cls->trace->index << 40 | (uint64_t)(event->has & HAS_CPU) << 32 |
	       (uint32_t)event->cpu;
}

static struct error *find_stream(struct stream_writer *writer, const struct event *event,
				 struct stream **ret)
{
	uint64_t key = stream_key(event);

	*ret = table_get(&writer->streams_by_key, key);
	if (*ret)
		return NULL;
	TRY(add_stream(writer, event->has & HAS_CPU ? (int64_t)(uint32_t)event->cpu : -1,
		       !event->cls->trace->index, ret));
	(*ret)->key = key;
	table_put(&writer->streams_by_key, key, *ret);
	return NULL;
}

// ---- late events

static int compare_late_events(const void *first, const void *second)
{
	const struct late_event *a = first, *b = second;

	return a->time != b->time ? COMPARE(a->time, b->time) : COMPARE(a->offset, b->offset);
}

static struct error *place_late_events(struct stream_writer *writer)
{
	buffer_reserve(&writer->late_bytes, ENCODED_EVENT_SLACK);
	vector_sort(&writer->late_events, compare_late_events);
	vector_each(late, &writer->late_events) {
		struct stream *stream = late->stream;

		for (; late->time < stream->time; stream = stream->for_late_events)
			if (!stream->for_late_events)
				TRY(add_stream(writer, stream->cpu, false,
					       &stream->for_late_events));
		append_event(writer, stream, late->id, late->time,
			     bytes_slice(buffer_as_bytes(&writer->late_bytes), late->offset,
					 late->size));
	}
	writer->late_events.count = writer->late_bytes.length = 0;
	return NULL;
}

static struct error *set_aside(struct stream_writer *writer, struct stream *stream, uint32_t id,
			       uint64_t time, struct bytes body)
{
	vector_push(&writer->late_events,
		    (struct late_event){ stream, time, id, writer->late_bytes.length, body.size });
	buffer_bytes(&writer->late_bytes, body);
	buffer_char(&writer->late_bytes, 0); // so that even empty events have offsets to sort by
	size_t size =
		writer->late_bytes.length + writer->late_events.count * sizeof(struct late_event);

	return size >= LATE_EVENTS_SIZE ? place_late_events(writer) : NULL;
}

// ---- the writer

// Each worker has layouts of its own. Numbering them here, in the order of the events, makes the
// trace the same however many workers there are.
static struct error *assign_id(struct stream_writer *writer, struct event_layout *layout)
{
	uint64_t hash = layout_key_hash(&layout->key);
	const struct event_layout *twin =
		table_find(&writer->layouts_by_key, hash, layout_has_key, &layout->key);

	layout->has_id = true;
	layout->id = twin ? twin->id : (uint32_t)writer->layouts.count;
	if (twin)
		return NULL;
	if (layout->id == CTF_MAX_WRITTEN_CLASSES)
		return error_failed(
			"%s: the trace needs more than the limit of %d event classes (CTF_MAX_WRITTEN_CLASSES); choose fewer with --filter",
			writer->path, CTF_MAX_WRITTEN_CLASSES);
	table_add(&writer->layouts_by_key, hash, layout);
	vector_push(&writer->layouts, layout);
	return NULL;
}

static struct error *add_any_event(struct stream_writer *writer, const struct event *event,
				   struct event_layout *layout, struct bytes body,
				   struct stream **ret)
{
	TRY(find_stream(writer, event, ret));
	struct stream *stream = *ret;
	// CTF has no event without a time among others that have one.
	uint64_t time = event->has & HAS_TIME ? event->time : stream->time;

	if (event->cls->kind == EVENT_LOST) {
		append_loss(writer, stream, time, event->lost);
		return NULL;
	}
	if (!layout->has_id)
		TRY(assign_id(writer, layout));
	writer->has_clock |= event->has & HAS_TIME;
	if (time < stream->time)
		return set_aside(writer, stream, layout->id, time, body);
	append_event(writer, stream, layout->id, time, body);
	return NULL;
}

ALWAYS_INLINE struct bytes body_of(const char *bodies, struct encoded_event encoded)
{
	return (struct bytes){ (const uint8_t *)bodies + encoded.offset, encoded.size };
}

// Appends events from `next` on, for as long as they are the stream's and fit in its open packet.
// Returns the index of the first that is not.
ALWAYS_INLINE size_t add_ordinary_events(struct stream *stream, const struct batch *batch,
					 const struct ctf_encoder *encoder, size_t next,
					 bool big_endian)
{
	const char *bodies = encoder->bytes.data;
	char *packets = stream->pending.data;
	size_t length = stream->pending.length, limit = stream->quick_limit;
	uint64_t key = stream->key, time = stream->time;

	for (size_t count = batch->count; next < count; next++) {
		const struct event *event = &batch->events[next];
		struct encoded_event encoded = encoder->events[next];

		if (unlikely(stream_key(event) != key || !encoded.layout ||
			     !encoded.layout->has_id || event->time < time ||
			     event->time - time > LONGEST_PAUSE || length + encoded.size >= limit))
			break;
		time = event->time;
		put_event(packets + length, encoded.layout->id, time, body_of(bodies, encoded),
			  big_endian);
		length += EVENT_HEADER_SIZE + encoded.size;
	}
	stream->pending.length = length;
	stream->time = time;
	return next;
}

struct error *stream_writer_add(struct stream_writer *writer, const struct batch *batch,
				const struct ctf_encoder *encoder, struct outbox *outbox)
{
	writer->outbox = outbox;
	for (size_t i = 0; i < batch->count;) {
		const struct event *event = &batch->events[i];
		struct stream **recent =
			&writer->recent[(uint32_t)event->cpu % ARRAY_LENGTH(writer->recent)];
		size_t next = *recent ? add_ordinary_events(*recent, batch, encoder, i,
							    writer->big_endian)
				      : i;

		if (unlikely(next == i))
			TRY(add_any_event(writer, event, encoder->events[i].layout,
					  body_of(encoder->bytes.data, encoder->events[i]),
					  recent));
		i = MAX(next, i + 1);
	}
	return NULL;
}

struct error *stream_writer_finish(struct stream_writer *writer, struct outbox *outbox)
{
	writer->outbox = outbox;
	TRY(place_late_events(writer));
	vector_each(stream, &writer->streams) {
		flush(writer, *stream);
		writer->has_clock |= (*stream)->time != 0; // set by the quick path
	}
	return NULL;
}

// Without a clock, the times are declared as padding.
static struct stored_field framing_struct(const struct stored_field *parts, size_t count,
					  bool has_clock, struct arena *arena)
{
	struct stored_field *members = arena_copy(arena, parts, count * sizeof(*parts));

	for (size_t i = 0; i < count; i++)
		if (parts[i].is_time && !has_clock)
			members[i] = (struct stored_field){ arena_printf(arena, "padding_%zu", i),
							    .size = parts[i].size };
	return (struct stored_field){ .kind = STORED_STRUCT,
				      .children = members,
				      .child_count = count };
}

void stream_writer_declare(const struct stream_writer *writer, struct written_metadata *metadata)
{
	struct arena *arena = &metadata->arena;
	// babeltrace2 aborts on a trace that names LTTng and has no clock.
	bool has_clock = writer->has_clock || !writer->layouts.count ||
			 takes_rtems_form(writer->layouts.items[0]->key.cls->trace);
	// Readers would show padding in a packet's context, but not in its header.
	size_t split = has_clock ? PACKET_BEGIN_TIME : PACKET_CONTENT_BITS;
	const struct stored_field *context = packet_parts + split;

	metadata->big_endian = writer->big_endian;
	metadata->layouts = writer->layouts.items;
	metadata->layout_count = writer->layouts.count;
	metadata->framing = (struct stored_framing){
		has_clock,
		framing_struct(packet_parts, split, has_clock, arena),
		{ [STREAM_OF_CPU] =
			  framing_struct(context, PACKET_PART_COUNT - split, has_clock, arena),
		  [STREAM_WITHOUT_CPU] =
			  framing_struct(context, PACKET_CPU - split, has_clock, arena) },
		framing_struct(event_header_parts, ARRAY_LENGTH(event_header_parts), has_clock,
			       arena),
	};
}

struct stream_writer *stream_writer_create(const char *path, bool big_endian)
{
	struct stream_writer *writer = NEW(struct stream_writer);

	writer->path = path;
	writer->big_endian = big_endian;
	return writer;
}

void stream_writer_destroy(struct stream_writer *writer)
{
	vector_each(stream, &writer->streams) {
		buffer_deinit(&(*stream)->pending);
		free((*stream)->file_name);
		free(*stream);
	}
	vector_deinit(&writer->streams);
	table_deinit(&writer->streams_by_key);
	vector_deinit(&writer->layouts);
	table_deinit(&writer->layouts_by_key);
	vector_deinit(&writer->late_events);
	buffer_deinit(&writer->late_bytes);
	free(writer);
}
