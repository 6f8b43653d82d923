// Frames packets and events, and says what is wrong with those that cannot be framed.
#include "formats/ctf/stream.h"

#include <inttypes.h>

// How far past an event zeros must run before it is taken for padding.
#define ZERO_MARGIN 64

#define stream_damage(stream, offset, ...)                                                     \
	diagnose_damage(&(stream)->trace->catalog->diagnostics, (stream)->input->path, offset, \
			__VA_ARGS__)

void ctf_stream_init(struct ctf_stream *stream, const struct input *input,
		     const struct ctf_layout *layout, struct trace *trace)
{
	*stream = (struct ctf_stream){ .input = input, .trace = trace, .layout = layout };
	stream->decoder.slots = allocate(layout->slot_count, sizeof(uint64_t));
	stream->decoder.spans = stream->spans;
}

void ctf_stream_deinit(struct ctf_stream *stream)
{
	free(stream->decoder.slots);
}

// Where the zeros at `offset` end. The last answer is kept, so that no run is walked twice.
static size_t end_of_zeros(struct ctf_stream *stream, size_t offset)
{
	struct bytes file = stream->input->content;

	if (offset < stream->zeros_start || offset > stream->zeros_end)
		stream->zeros_start = stream->zeros_end = offset;
	while (stream->zeros_end < file.size && !file.data[stream->zeros_end])
		stream->zeros_end++;
	return stream->zeros_end;
}

static char *describe_fault(const struct ctf_decoder *decoder)
{
	const char *name = decoder->faulty_field;

	switch (decoder->fault) {
	case CTF_NO_OPTION:
		return format_string("field '%s' has no option for the selector %" PRIu64, name,
				     decoder->faulty_selector);
	case CTF_WIDE_VARINT:
		return format_string("field '%s' is wider than 64 bits, which is the limit", name);
	case CTF_TOO_MANY_ELEMENTS:
		return format_string("field '%s' takes it past %" PRIu32
				     " elements, which is the limit (CTF_MAX_ELEMENTS)",
				     name, CTF_MAX_ELEMENTS);
	default:
		return format_string("field '%s' runs past the end of the %s", name,
				     decoder->end / 8 == decoder->packet.size ? "file" : "packet");
	}
}

ALWAYS_INLINE uint64_t time_of(const struct ctf_stream *stream, enum ctf_role role)
{
	const struct ctf_clock *clock = stream->cls->clock;
	uint64_t time = stream->decoder.slots[role];

	if (!clock)
		return 0;
	if (clock->frequency != NS_PER_SECOND)
		time = ctf_cycles_to_nanoseconds(time, clock->frequency);
	return time + stream->cls->time_shift;
}

// ---- Events

// Whether there are only zeros from the event's start to bit `end` of the packet.
static bool has_zeros_up_to(struct ctf_stream *stream, uint64_t end)
{
	return end_of_zeros(stream, ctf_stream_event_offset(stream)) - stream->packet_offset >=
	       end / 8;
}

static void report_zeros(struct ctf_stream *stream)
{
	stream_damage(
		stream, ctf_stream_event_offset(stream),
		"there are zeros where an event should be; the rest of the packet is left out");
	stream->event = NULL;
}

// Takes the cause, which it frees.
static void abandon_packet(struct ctf_stream *stream, char *cause)
{
	uint64_t end = stream->decoder.end;
	bool is_reported = stream->is_cut && stream->decoder.fault == CTF_OVERRUN;
	AUTO_FREE char *place =
		stream->event ? format_string("event '%s'", stream->event->cls.name.raw.data)
			      : format_string("event header");

	if (!is_reported && has_zeros_up_to(stream, end))
		report_zeros(stream);
	else if (!is_reported)
		stream_damage(
			stream, ctf_stream_event_offset(stream),
			"%s: %s; the packet's last %zu bytes are left out. If the file is whole, "
			"check that the metadata is its own",
			place, cause, (size_t)(end / 8 - stream->event_position / 8));
	stream->event = NULL;
	free(cause);
}

void ctf_stream_next_event(struct ctf_stream *stream)
{
	const struct ctf_stream_layout *cls = stream->cls;
	const struct ctf_plan *header = &cls->event_header.plan;
	struct ctf_decoder *decoder = &stream->decoder;

	stream->event = NULL;
	stream->event_position =
		align_up(decoder->position, header->step_count ? header->steps->alignment : 1);
	if (stream->event_position >= decoder->end)
		return;
	decoder->element_count = decoder->slots[CTF_EVENT_ID] = 0;
	if (unlikely(!ctf_scan(decoder, header, cls->event_header.fields))) {
		abandon_packet(stream, describe_fault(decoder));
		return;
	}
	uint64_t id = decoder->slots[CTF_EVENT_ID];

	stream->event = cls->only_event ? cls->only_event : table_get(&cls->events, id);
	stream->event_time = time_of(stream, CTF_CLOCK);
	if (unlikely(!stream->event)) {
		decoder->fault = CTF_NO_OPTION;
		abandon_packet(stream, format_string("field 'id' is %" PRIu64
						     ", which no event of stream %" PRIu64 " has",
						     id, cls->id));
	}
}

// Zeros read as events of class 0, so a buffer that was dumped before it was full would seem to
// be full of them. Without a clock to give them away, they must run to the end of an open packet.
static bool is_zero_fill(struct ctf_stream *stream)
{
	const struct ctf_stream_layout *cls = stream->cls;
	uint64_t event_end = stream->decoder.position, packet_end = stream->decoder.end;
	uint64_t margin_end = event_end + 8 * ZERO_MARGIN;

	if (!has_zeros_up_to(stream, MIN(margin_end, packet_end)) || event_end + 8 > packet_end)
		return false;
	if (cls->has_event_times && stream->previous_time > cls->time_shift)
		return true;
	return cls->role_bits[CTF_EVENT_ID] && !cls->role_bits[CTF_CONTENT_SIZE] &&
	       margin_end <= packet_end && has_zeros_up_to(stream, packet_end);
}

static void note_step_back(struct ctf_stream *stream)
{
	if (!stream->has_stepped_back)
		trace_note(stream->trace,
			   "%s: offset 0x%zx: time steps back by %" PRIu64 " ns at event '%s'; "
			   "events keep their recorded order and times",
			   stream->input->path, ctf_stream_event_offset(stream),
			   stream->previous_time - stream->event_time,
			   stream->event->cls.name.raw.data);
	stream->has_stepped_back = true;
}

bool ctf_stream_scan_event(struct ctf_stream *stream)
{
	const struct ctf_event_layout *event = stream->event;
	const struct field *fields = event->cls.fields + stream->cls->shown_count;
	struct ctf_decoder *decoder = &stream->decoder;

	for (size_t i = 0; i < event->plan_count; fields += event->plans[i++]->member_count) {
		if (unlikely(!ctf_scan(decoder, event->plans[i], fields))) {
			abandon_packet(stream, describe_fault(decoder));
			return false;
		}
	}
	if (unlikely(decoder->position == stream->event_position))
		abandon_packet(stream,
			       format_string("it takes no room, so the next cannot be found"));
	else if (!decoder->slots[CTF_EVENT_ID] && unlikely(is_zero_fill(stream)))
		report_zeros(stream);
	else if (unlikely(stream->event_time < stream->previous_time))
		note_step_back(stream);
	if (stream->event)
		stream->previous_time = stream->event_time;
	return stream->event;
}

// ---- Packets

// Where the next magic number is, or the end of the file.
static size_t find_packet(const struct ctf_stream *stream, size_t from)
{
	struct bytes file = stream->input->content, rest = bytes_slice(file, from, SIZE_MAX);
	uint8_t magic[4];

	if (!stream->layout->magic)
		return file.size;
	store_u32(magic, CTF_PACKET_MAGIC, stream->layout->magic->big_endian);
	const uint8_t *found = memmem(rest.data, rest.size, magic, sizeof(magic));

	return found ? (size_t)(found - file.data) : file.size;
}

static struct error *scan_scope(struct ctf_decoder *decoder, const struct ctf_scope_layout *scope,
				const char *name)
{
	if (ctf_scan(decoder, &scope->plan, scope->fields))
		return NULL;
	AUTO_FREE char *cause = describe_fault(decoder);

	return error_failed("packet %s: %s", name, cause);
}

static void check_uuid(struct ctf_stream *stream)
{
	const struct ctf_metadata *metadata = &stream->layout->metadata;
	struct bytes uuid = stream->spans[CTF_UUID];

	if (stream->has_foreign_uuid || !metadata->has_uuid || uuid.size != CTF_UUID_SIZE ||
	    !memcmp(uuid.data, metadata->uuid, CTF_UUID_SIZE))
		return;
	stream->has_foreign_uuid = true;
	trace_note(stream->trace,
		   "%s: offset 0x%zx: the packet's UUID is not the metadata's; check that they are "
		   "of one trace",
		   stream->input->path, stream->packet_offset);
}

static struct error *read_header(struct ctf_stream *stream)
{
	const struct ctf_layout *layout = stream->layout;
	const uint64_t *slots = stream->decoder.slots;

	TRY(scan_scope(&stream->decoder, &layout->packet_header, "header"));
	if (layout->magic && (uint32_t)slots[CTF_MAGIC] != CTF_PACKET_MAGIC)
		return error_failed("packet header: the magic number is 0x%08" PRIx32
				    ", not 0x%" PRIx32,
				    (uint32_t)slots[CTF_MAGIC], CTF_PACKET_MAGIC);
	stream->cls = layout->has_stream_class_id
			      ? table_get(&layout->streams, slots[CTF_STREAM_CLASS_ID])
			      : layout->first_stream;
	if (!stream->cls)
		return error_failed("packet header: the metadata declares no stream %" PRIu64,
				    slots[CTF_STREAM_CLASS_ID]);
	check_uuid(stream);
	return NULL;
}

// Either size stands in for the other. With neither, the packet is the whole file.
static struct error *read_sizes(struct ctf_stream *stream)
{
	struct ctf_decoder *decoder = &stream->decoder;
	const uint8_t *has = stream->cls->role_bits;
	uint64_t left = decoder->end;
	uint64_t content = has[CTF_CONTENT_SIZE]  ? decoder->slots[CTF_CONTENT_SIZE]
			   : has[CTF_PACKET_SIZE] ? decoder->slots[CTF_PACKET_SIZE]
						  : left;
	uint64_t size =
		has[CTF_PACKET_SIZE] ? decoder->slots[CTF_PACKET_SIZE] : align_up(content, 8);

	if (content < decoder->position || size < content || size % 8 || !size)
		return error_failed("packet context: %" PRIu64 " bits of content in a packet of "
				    "%" PRIu64 " cannot be",
				    content, size);
	stream->is_cut = content > left;
	decoder->end = MIN(content, left);
	if (size <= left) {
		stream->next_packet_offset = stream->packet_offset + (size_t)(size / 8);
		return NULL;
	}
	// The size may be what is damaged, with more packets after this one.
	stream->next_packet_offset =
		find_packet(stream, stream->packet_offset + (size_t)(decoder->end / 8));
	stream_damage(stream, stream->packet_offset,
		      "the file ends %" PRIu64 " bytes into a packet of %" PRIu64
		      "; the events that are whole are kept",
		      left / 8, size / 8);
	return NULL;
}

static struct error *open_packet(struct ctf_stream *stream)
{
	struct ctf_decoder *decoder = &stream->decoder;

	decoder->packet = bytes_slice(stream->input->content, stream->packet_offset, SIZE_MAX);
	decoder->position = decoder->element_count = 0;
	decoder->end = 8 * (uint64_t)decoder->packet.size;
	TRY(read_header(stream));
	stream->context_position = decoder->position;
	TRY(scan_scope(decoder, &stream->cls->packet_context, "context"));
	return read_sizes(stream);
}

static void skip_packet(struct ctf_stream *stream, struct error *cause)
{
	size_t offset = stream->packet_offset;

	stream->next_packet_offset = find_packet(stream, offset + 1);
	bool is_padding = end_of_zeros(stream, offset) >= stream->next_packet_offset;

	stream_damage(stream, offset, "%s; %zu bytes are left out",
		      is_padding ? "there are zeros where a packet should be" : cause->message,
		      stream->next_packet_offset - offset);
	error_destroy(cause);
}

static void read_packet_times(struct ctf_stream *stream)
{
	stream->packet_time = time_of(stream, CTF_CLOCK);
	if (stream->cls->has_packet_times && stream->packet_time < stream->packet_end_time &&
	    !stream->has_overlap) {
		stream->has_overlap = true;
		trace_note(
			stream->trace,
			"%s: offset 0x%zx: time steps back by %" PRIu64 " ns from the end of one "
			"packet to the start of the next; events keep their recorded order and times",
			stream->input->path, stream->packet_offset,
			stream->packet_end_time - stream->packet_time);
	}
	stream->packet_end_time = time_of(stream, CTF_END_CLOCK);
}

bool ctf_stream_next_packet(struct ctf_stream *stream)
{
	while (stream->next_packet_offset < stream->input->content.size) {
		uint64_t clock = stream->decoder.slots[CTF_CLOCK];

		stream->packet_offset = stream->next_packet_offset;
		struct error *error = open_packet(stream);

		if (!error) {
			read_packet_times(stream);
			ctf_stream_next_event(stream);
			return true;
		}
		stream->decoder.slots[CTF_CLOCK] = clock;
		skip_packet(stream, error);
	}
	return false;
}

void ctf_stream_read_context(const struct ctf_stream *stream, struct arena *arena,
			     struct value *values)
{
	const struct ctf_stream_layout *cls = stream->cls;
	const struct ctf_scope_layout *context = &cls->packet_context;
	struct ctf_decoder decoder = stream->decoder;

	if (!cls->shown_count)
		return;
	struct value *members = ARENA_ARRAY(arena, struct value, context->plan.member_count);

	decoder.position = stream->context_position;
	decoder.element_count = 0;
	decoder.scratch = arena;
	ctf_decode(&decoder, &context->plan, context->fields, members);
	for (size_t i = 0; i < cls->shown_count; i++)
		values[i] = members[cls->shown_members[i]];
}
