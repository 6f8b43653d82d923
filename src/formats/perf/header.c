#include "formats/perf/header.h"

#include <inttypes.h>

#include "tracepoint/tracing_data.h"

#define FIRST_FILE_HEADER_SIZE 72

bool perf_has_magic(struct bytes start, bool *big_endian)
{
	if (start.size < PIPE_HEADER_SIZE)
		return false;
	*big_endian = load_u64(start.data, true) == PERF_MAGIC;
	// The first magic is the same in both orders, so there the header's small size decides.
	if (load_u64(start.data, false) == PERF_FIRST_MAGIC) {
		*big_endian = load_u64(start.data + 8, true) <= FILE_HEADER_SIZE;
		return true;
	}
	return load_u64(start.data, *big_endian) == PERF_MAGIC;
}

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
	if (file->tracing_data)
		file->features[FEATURE_TRACING_DATA] =
			(struct perf_feature){ .is_present = true,
					       .content = file->tracing_data->block };
}

// `content` lives as long as the file.
static void learn_feature(struct perf_file *file, unsigned id, struct bytes content,
			  uint64_t offset)
{
	struct perf_feature *feature = &file->features[id];
	struct feature_values cpus = file->features[FEATURE_NRCPUS].values;
	bool is_whole = true;

	*feature = (struct perf_feature){ .is_present = true, .content = content };
	if (id == FEATURE_TRACING_DATA)
		learn_tracing_data(file, content, offset);
	else if (id == FEATURE_BUILD_ID)
		is_whole = learn_build_ids(file, content);
	else if (id == FEATURE_EVENT_DESC)
		is_whole = learn_event_names(file, content);
	else if (feature_has_values(id))
		is_whole = feature_decode(id, content, file->big_endian,
					  (uint32_t)feature_number(&cpus), &file->trace->arena,
					  &feature->values);
	// An index that we do not need; simpleperf has its own kind.
	is_whole |= id == FEATURE_AUXTRACE;
	feature->is_present = is_whole;
	if (!is_whole)
		trace_damage(file->trace, offset, "the header's %s is damaged and is left out",
			     feature_name(id));
}

// The map is an array of the recorder's `long`, so a 32-bit big-endian one has the halves of each
// word exchanged. Most features are in the first half, which makes the true reading the smaller.
static void mend_feature_map(struct file_header *header)
{
	uint64_t *words = header->features;

	if ((words[0] << 32 | words[0] >> 32) >= words[0])
		return;
	for (size_t i = 0; i < ARRAY_LENGTH(header->features); i++)
		words[i] = words[i] << 32 | words[i] >> 32;
}

// False if some are missing.
static bool read_features(struct perf_file *file, struct bytes content)
{
	uint64_t table_offset = file->header.data.offset + file->header.data.size;
	struct codec table =
		codec_reader(bytes_slice(content, table_offset, SIZE_MAX), file->big_endian);
	unsigned missing = 0;

	file->features_end = table_offset;
	for (unsigned id = 0; id < FEATURE_COUNT; id++) {
		struct section section = { 0 };

		if (!(file->header.features[id / 64] & BIT(id % 64)))
			continue;
		section_layout(&table, &section);
		bool is_whole = !codec_overrun(&table) &&
				bytes_contain(content, section.offset, section.size);

		missing += !is_whole;
		if (is_whole)
			file->features_end = MAX(file->features_end, section.offset + section.size);
		if (is_whole ||
		    (id == FEATURE_TRACING_DATA && section.offset && section.offset < content.size))
			learn_feature(file, id, bytes_slice(content, section.offset, section.size),
				      section.offset);
	}
	if (missing)
		trace_damage(file->trace, MIN(table_offset, content.size),
			     "%u header features lie past the end of the file; names and formats "
			     "that they held are missing",
			     missing);
	return !missing;
}

// crosstrace's recorder leaves the features as records too, between the attributes and the data,
// for a file that loses its end.
static void include_preamble(const struct perf_file *file, struct bytes content,
			     struct bytes *records)
{
	const struct file_header *header = &file->header;
	uint64_t start = header->attrs.offset + header->attrs.size;

	if (start < header->data.offset && bytes_contain(content, start, RECORD_HEADER_SIZE) &&
	    record_header_at(content.data + start, file->big_endian).type == RECORD_FEATURE)
		*records = bytes_slice(content, start, header->data.offset - start + records->size);
}

static struct error *read_attrs(struct perf_file *file, struct bytes content)
{
	const struct file_header *header = &file->header;
	uint64_t entry_size = header->attr_entry_size;
	struct bytes entries = bytes_slice(content, header->attrs.offset, header->attrs.size);
	uint64_t id_bytes_left = content.size; // bounds the work if id sections overlap

	if (entry_size < ATTR_SIZE_FIRST + SECTION_SIZE || entries.size < entry_size)
		return error_failed(
			"%s: offset 0x%" PRIx64 ": the header's list of events is cut short "
			"or damaged, so no record can be read; copy or record the file again",
			file->trace->path, header->attrs.offset);
	for (uint64_t at = 0; at + entry_size <= entries.size; at += entry_size) {
		struct codec attr_codec =
			codec_reader(bytes_slice(entries, at, entry_size), file->big_endian);
		struct codec ids_codec = codec_reader(
			bytes_slice(entries, at + entry_size - SECTION_SIZE, SECTION_SIZE),
			file->big_endian);
		struct perf_attr attr = { 0 };
		struct section ids;

		attr_layout(&attr_codec, &attr);
		section_layout(&ids_codec, &ids);
		struct cursor cursor =
			cursor_over(bytes_slice(content, ids.offset, MIN(ids.size, id_bytes_left)),
				    file->big_endian);

		id_bytes_left -= cursor.left;
		if (codec_overrun(&attr_codec) || cursor.left != ids.size)
			trace_damage(
				file->trace, header->attrs.offset + at,
				"an event's description is damaged; its samples may be left out");
		if (!codec_overrun(&attr_codec))
			perf_file_add_event(file, &attr, cursor_words(&cursor, cursor.left / 8, 8));
	}
	return NULL;
}

struct error *perf_read_header(struct perf_file *file, struct bytes content, struct bytes *ret)
{
	struct file_header *header = &file->header;
	bool has_features = false;

	if (!perf_has_magic(content, &file->big_endian))
		return error_failed("%s: not a perf.data file", file->trace->path);
	struct codec codec = codec_reader(content, file->big_endian);

	file->trace->big_endian = file->big_endian;
	file_header_layout(&codec, header);
	file->is_pipe = header->size == PIPE_HEADER_SIZE;
	*ret = bytes_slice(content, PIPE_HEADER_SIZE, SIZE_MAX);
	if (file->is_pipe)
		return NULL;
	if (codec_overrun(&codec) || header->size < FIRST_FILE_HEADER_SIZE)
		return error_failed(
			"%s: offset 0x8: the header is cut short or damaged, so no record "
			"can be read; copy or record the file again",
			file->trace->path);
	if (file->big_endian)
		mend_feature_map(header);
	TRY(read_attrs(file, content));
	file->is_unfinished = !header->data.size;
	*ret = bytes_slice(content, header->data.offset,
			   file->is_unfinished ? SIZE_MAX : header->data.size);
	if (file->is_unfinished)
		trace_damage(
			file->trace, header->data.offset,
			"the recording was not finished (its data size is 0); reading every "
			"record that was written. `convert --to perf` makes a whole file of it");
	else if (ret->size < header->data.size)
		trace_damage(file->trace, content.size,
			     "the file ends %" PRIu64
			     " bytes before its records do; reading those that "
			     "are there, without the header features that came after them",
			     header->data.size - ret->size);
	else
		has_features = read_features(file, content);
	if (!has_features && !file->is_unfinished)
		include_preamble(file, content, ret);
	return NULL;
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
	    (!content.size && id != FEATURE_BRANCH_STACK && id != FEATURE_STAT))
		return;
	content.data = arena_copy(&file->trace->arena, content.data, content.size);
	learn_feature(file, (unsigned)id, content, offset);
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
