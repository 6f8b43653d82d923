#include "formats/perf/learn.h"

#include "tracepoint/tracing_data.h"

static void learn_build_id(struct perf_file *file, uint16_t misc, const union record_body *body)
{
	struct trace *trace = file->trace;
	enum cpu_mode mode = misc & MISC_CPU_MODE;
	struct recorded_binary binary = { .path = arena_string(&trace->arena, body->build_id.path),
					  .build_id = build_id_from(body->build_id.id),
					  .is_kernel = mode == MODE_KERNEL };

	if (mode != MODE_GUEST_KERNEL && mode != MODE_GUEST_USER)
		vector_push(&trace->binaries, binary);
}

static bool learn_build_ids(struct perf_file *file, struct bytes content)
{
	while (content.size >= RECORD_HEADER_SIZE) {
		struct record_header header = record_header_at(content.data, file->big_endian);
		union record_body body = { 0 };

		if (header.size < RECORD_HEADER_SIZE || header.size > content.size)
			return false;
		struct codec codec = codec_reader(
			bytes_slice(content, RECORD_HEADER_SIZE, header.size - RECORD_HEADER_SIZE),
			file->big_endian);

		header.type = RECORD_BUILD_ID; // the table leaves it at zero
		record_body_layout(&codec, &header, &body);
		if (codec_overrun(&codec))
			return false;
		learn_build_id(file, header.misc, &body);
		content = bytes_slice(content, header.size, SIZE_MAX);
	}
	return true;
}

static bool learn_event_names(struct perf_file *file, struct bytes content)
{
	struct codec codec = codec_reader(content, file->big_endian);
	struct event_descriptions descriptions = { 0 };
	AUTO_ARENA scratch = { 0 };

	event_descriptions_layout(&codec, &descriptions, &scratch);
	for (uint32_t i = 0; i < descriptions.count && !codec_overrun(&codec); i++) {
		const struct event_description *description = &descriptions.items[i];
		struct perf_event *event = i < file->events.count ? file->events.items[i] : NULL;

		if (description->ids.count && file->ids.count)
			event = perf_event_by_id(file, words_at(description->ids, 0));
		if (event && description->name.length)
			event->given_name = arena_string(&file->trace->arena, description->name);
	}
	return !codec_overrun(&codec);
}

static void learn_tracing_data(struct perf_file *file, struct bytes block, uint64_t offset)
{
	if (file->tracing_data)
		return;
	struct error *error = tracing_data_parse(block, &file->tracing_data);

	if (error)
		trace_damage(file->trace, offset, "%s; some tracepoints may show as bytes",
			     error->message);
	error_destroy(error);
	file->features[FEATURE_TRACING_DATA] =
		(struct perf_feature){ .is_present = true, .content = file->tracing_data->block };
}

void perf_learn_feature(struct perf_file *file, unsigned id, struct bytes content, uint64_t offset)
{
	struct perf_feature *feature = &file->features[id];
	bool is_whole = true;

	*feature = (struct perf_feature){ .is_present = true, .content = content };
	if (id == FEATURE_TRACING_DATA)
		learn_tracing_data(file, content, offset);
	else if (id == FEATURE_BUILD_ID)
		is_whole = learn_build_ids(file, content);
	else if (id == FEATURE_EVENT_DESC)
		is_whole = learn_event_names(file, content);
	else if (feature_has_values(id))
		is_whole = feature_decode(id, content, file->big_endian, perf_file_cpu_count(file),
					  &file->trace->arena, &feature->values);
	// An index that we do not need; simpleperf has its own kind.
	is_whole |= id == FEATURE_AUXTRACE;
	feature->is_present = is_whole;
	if (!is_whole)
		trace_damage(file->trace, offset, "the header's %s is damaged and is left out",
			     feature_name(id));
}

static void learn_update(struct perf_file *file, const struct event_update_record *update)
{
	struct perf_event *event = perf_event_by_id(file, update->id);

	if (!event && file->events.count == 1)
		event = file->events.items[0];
	if (!event || event->cls.trace)
		return;
	if (update->type == UPDATE_NAME)
		event->given_name = arena_string(&file->trace->arena, update->text);
	else if (update->type == UPDATE_UNIT)
		event->unit = arena_string(&file->trace->arena, update->text);
	else if (update->type == UPDATE_SCALE)
		event->scale = update->scale;
}

static void learn_feature_record(struct perf_file *file, const union record_body *body,
				 uint64_t offset)
{
	struct bytes content = body->feature.content;
	uint64_t id = body->feature.id;

	// An empty record with the id after the recorder's last one ends the list.
	if (id >= FEATURE_COUNT || file->is_described ||
	    (!content.size && !feature_is_flag((unsigned)id)))
		return;
	content.data = arena_copy(&file->trace->arena, content.data, content.size);
	perf_learn_feature(file, (unsigned)id, content, offset);
}

static void learn_aux_info(struct perf_file *file, const union record_body *body)
{
	struct words info = body->auxtrace_info.words;

	info.data = arena_copy(&file->trace->arena, info.data, (size_t)info.count * info.width);
	file->aux = (struct aux_piece){ .type = body->auxtrace_info.type, .info = info };
}

// simpleperf's records of tracing data and of further ids, which it splits when they are large.
static void learn_simpleperf_record(struct perf_file *file, uint32_t type, struct bytes body,
				    uint64_t offset)
{
	struct cursor cursor = cursor_over(body, file->big_endian);
	struct buffer *split = &file->split_record;

	if (type == RECORD_SIMPLEPERF_SPLIT) {
		buffer_bytes(split, body);
	} else if (type == RECORD_SIMPLEPERF_SPLIT_END && split->length >= RECORD_HEADER_SIZE) {
		AUTO_BUFFER whole = *split;

		*split = (struct buffer){ 0 };
		learn_simpleperf_record(
			file, record_header_at(whole.data, file->big_endian).type,
			bytes_slice(buffer_as_bytes(&whole), RECORD_HEADER_SIZE, SIZE_MAX), offset);
	} else if (type == RECORD_SIMPLEPERF_TRACING_DATA || type == RECORD_TRACING_DATA) {
		learn_tracing_data(file, cursor_bytes(&cursor, cursor_u32(&cursor)), offset);
	} else if (type == RECORD_SIMPLEPERF_EVENT_ID) {
		for (uint64_t left = cursor_u64(&cursor); left && cursor.left; left--) {
			uint64_t index = cursor_u64(&cursor), id = cursor_u64(&cursor);

			if (index < file->events.count)
				perf_event_add_id(file, file->events.items[index], id);
		}
	}
}

void perf_learn_record(struct perf_file *file, const uint8_t *record, uint64_t offset,
		       struct bytes payload)
{
	struct record_header header = record_header_at(record, file->big_endian);
	struct bytes bytes = { record + RECORD_HEADER_SIZE,
			       record_size(header) - RECORD_HEADER_SIZE };
	union record_body body = { 0 };

	if (!perf_parse_record(NULL, record, file->big_endian, &body, NULL))
		return;
	if (header.type == RECORD_ATTR)
		perf_file_add_event(file, &body.attr.attr, body.attr.ids);
	else if (header.type == RECORD_FEATURE)
		learn_feature_record(file, &body, offset);
	else if (header.type == RECORD_BUILD_ID)
		learn_build_id(file, header.misc, &body);
	else if (header.type == RECORD_EVENT_UPDATE)
		learn_update(file, &body.event_update);
	else if (header.type == RECORD_AUXTRACE_INFO)
		learn_aux_info(file, &body);
	else if (header.type == RECORD_TRACING_DATA && payload.size)
		learn_tracing_data(file, payload, offset);
	else
		learn_simpleperf_record(file, header.type, bytes, offset);
}
