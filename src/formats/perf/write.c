#include "formats/perf/write.h"

#include <unistd.h>

#include "base/compression.h"
#include "formats/perf/file_header.h"

// Even data that does not compress then fits in one record.
#define COMPRESSION_PIECE_SIZE ((size_t)60 << 10)
#define COMPRESSION_TYPE_ZSTD 1
// perf report refuses a pipe that has a feature newer than itself.
#define PIPE_FEATURE_COUNT FEATURE_CPU_DOMAIN_INFO

struct perf_writer {
	struct perf_writer_options options;
	struct file_header header;
	struct buffer features[FEATURE_COUNT];
	VECTOR(struct event_description) events;
	VECTOR(struct feature_value) aux_index;
	struct arena arena;

	bool has_started;
	uint64_t size;         // of what has been written
	struct buffer pending; // what follows that
	uint64_t first_record_offset;

	struct compressor *compressor;
	struct buffer compressed;
	uint64_t size_before_compression, size_after_compression;
};

bool perf_output_is_pipe(const struct output *output)
{
	return !strcmp(output->path, "-") || lseek(output->descriptor, 0, SEEK_CUR) < 0;
}

struct error *perf_writer_create(const struct perf_writer_options *options,
				 struct perf_writer **ret)
{
	struct compressor *compressor = NULL;

	if (options->compression_level)
		TRY(compressor_create(COMPRESSION_ZSTD, options->compression_level, &compressor));
	*ret = NEW(struct perf_writer);
	(*ret)->options = *options;
	(*ret)->compressor = compressor;
	(*ret)->header.magic = PERF_MAGIC;
	(*ret)->header.size = options->is_pipe ? PIPE_HEADER_SIZE : FILE_HEADER_SIZE;
	return NULL;
}

void perf_writer_destroy(struct perf_writer *writer)
{
	if (!writer)
		return;
	for (size_t i = 0; i < FEATURE_COUNT; i++)
		buffer_deinit(&writer->features[i]);
	vector_deinit(&writer->events);
	vector_deinit(&writer->aux_index);
	arena_deinit(&writer->arena);
	buffer_deinit(&writer->pending);
	compressor_destroy(writer->compressor);
	buffer_deinit(&writer->compressed);
	free(writer);
}

uint64_t perf_writer_size(const struct perf_writer *writer)
{
	return writer->size + writer->pending.length;
}

// A codec over the next `size` bytes of the output.
static struct codec extend(struct perf_writer *writer, size_t size)
{
	return codec_writer(buffer_extend(&writer->pending, size), size,
			    writer->options.big_endian);
}

static struct error *put_record(struct perf_writer *writer, uint32_t type, union record_body body)
{
	return perf_record_append(&writer->pending, writer->options.big_endian,
				  &(struct perf_record){ .type = type, .body = body });
}

static struct error *flush(struct perf_writer *writer)
{
	writer->size += writer->pending.length;
	return output_flush(writer->options.output, &writer->pending);
}

static struct error *write_directly(struct perf_writer *writer, struct bytes bytes)
{
	writer->size += bytes.size;
	return output_write(writer->options.output, bytes);
}

struct buffer *perf_writer_feature(struct perf_writer *writer, unsigned feature)
{
	writer->header.features[feature / 64] |= BIT(feature % 64);
	writer->features[feature].length = 0;
	return &writer->features[feature];
}

struct error *perf_writer_add_binary(struct perf_writer *writer,
				     const struct recorded_binary *binary)
{
	struct perf_record record = {
		.type = RECORD_BUILD_ID,
		.misc = MISC_BUILD_ID_SIZE | (binary->is_kernel ? MODE_KERNEL : MODE_USER),
		.body.build_id = { .pid = -1, // the host, not one of its guests
				   .id = { binary->build_id.bytes, binary->build_id.size },
				   .path = text_of(binary->path) },
	};

	if (!file_header_has_feature(&writer->header, FEATURE_BUILD_ID))
		perf_writer_feature(writer, FEATURE_BUILD_ID);
	return perf_record_append(&writer->features[FEATURE_BUILD_ID], writer->options.big_endian,
				  &record);
}

static bool may_use(const struct perf_writer *writer, enum record_type type)
{
	// A finished file's preamble is out of perf's sight.
	return !writer->options.is_pipe || !writer->options.last_record_type ||
	       type <= writer->options.last_record_type;
}

static struct error *put_attr_record(struct perf_writer *writer,
				     const struct event_description *event)
{
	return put_record(writer, RECORD_ATTR,
			  (union record_body){ .attr = { event->attr, event->ids } });
}

static struct error *put_name_record(struct perf_writer *writer,
				     const struct event_description *event)
{
	if (!event->ids.count || !may_use(writer, RECORD_EVENT_UPDATE))
		return NULL;
	struct event_update_record name = { .type = UPDATE_NAME,
					    .id = words_at(event->ids, 0),
					    .text = event->name };

	return put_record(writer, RECORD_EVENT_UPDATE, (union record_body){ .event_update = name });
}

struct error *perf_writer_add_event(struct perf_writer *writer,
				    const struct event_description *event)
{
	struct event_description copy = *event;

	copy.name.data = arena_string(&writer->arena, event->name);
	copy.ids.data = arena_copy(&writer->arena, event->ids.data,
				   (size_t)event->ids.count * event->ids.width);
	copy.attr.tail.data =
		arena_copy(&writer->arena, event->attr.tail.data, event->attr.tail.size);
	vector_push(&writer->events, copy);
	if (!writer->has_started || !writer->options.is_pipe)
		return NULL;
	TRY(put_attr_record(writer, &copy));
	TRY(put_name_record(writer, &copy));
	return flush(writer);
}

// A file has room for attributes of one size only.
static uint32_t equalise_attr_sizes(struct perf_writer *writer)
{
	uint32_t size = ATTR_SIZE_FIRST;

	vector_each(event, &writer->events)
		size = MAX(size, event->attr.size);
	vector_each(event, &writer->events)
		event->attr.size = size;
	return size;
}

static void put_attr_section(struct perf_writer *writer)
{
	size_t entry_size = equalise_attr_sizes(writer) + SECTION_SIZE;
	struct section ids = { perf_writer_size(writer), 0 };

	vector_each(event, &writer->events) {
		struct codec codec = extend(writer, (size_t)event->ids.count * 8);

		codec_words(&codec, &event->ids, event->ids.count, 8);
	}
	writer->header.attr_entry_size = entry_size;
	writer->header.attrs =
		(struct section){ perf_writer_size(writer), entry_size * writer->events.count };
	vector_each(event, &writer->events) {
		struct codec codec = extend(writer, entry_size);

		ids = (struct section){ ids.offset + ids.size, (uint64_t)event->ids.count * 8 };
		attr_layout(&codec, &event->attr);
		section_layout(&codec, &ids);
	}
}

static void describe_events(struct perf_writer *writer)
{
	struct event_descriptions events = { writer->events.items, (uint32_t)writer->events.count };
	struct buffer *content = perf_writer_feature(writer, FEATURE_EVENT_DESC);
	struct codec codec = codec_measurer();

	equalise_attr_sizes(writer);
	event_descriptions_layout(&codec, &events, NULL);
	codec = codec_writer(buffer_extend(content, codec.size), codec.size,
			     writer->options.big_endian);
	event_descriptions_layout(&codec, &events, NULL);
}

static void set_values(struct perf_writer *writer, unsigned feature, struct feature_values values)
{
	feature_encode(feature, values, writer->options.big_endian, 0,
		       perf_writer_feature(writer, feature));
}

void perf_writer_set_sample_times(struct perf_writer *writer, uint64_t first, uint64_t last)
{
	const struct feature_value values[] = { { .number = first }, { .number = last } };

	set_values(writer, FEATURE_SAMPLE_TIME,
		   (struct feature_values){ values, ARRAY_LENGTH(values) });
}

static void describe_compression(struct perf_writer *writer)
{
	uint64_t after = MAX(writer->size_after_compression, 1);
	const struct feature_value values[] = {
		{ .number = 0 }, // version
		{ .number = COMPRESSION_TYPE_ZSTD },
		{ .number = (uint64_t)writer->options.compression_level },
		{ .number = (writer->size_before_compression + after / 2) / after },
		// What perf unpacks into: a piece, after the start of a record from the one before.
		{ .number = COMPRESSION_PIECE_SIZE + RECORD_MAX_SIZE + 1 },
	};

	if (writer->compressor)
		set_values(writer, FEATURE_COMPRESSED,
			   (struct feature_values){ values, ARRAY_LENGTH(values) });
}

static void put_feature_record(struct perf_writer *writer, unsigned feature)
{
	struct bytes content = buffer_as_bytes(&writer->features[feature]);
	struct perf_record record = { .type = RECORD_FEATURE,
				      .body.feature = { feature, content } };
	size_t size = perf_record_size(&record);

	// perf passes over an empty feature in a file, but stops at one in a pipe.
	if (!content.size && !feature_is_flag(feature))
		return;
	// It would take padding for the start of CPU_TOPOLOGY's optional parts.
	if (writer->options.is_pipe)
		size -= -content.size % 8;
	if (may_use(writer, RECORD_FEATURE) && size <= RECORD_MAX_SIZE)
		perf_record_encode(buffer_extend(&writer->pending, size), (uint16_t)size,
				   writer->options.big_endian, &record);
}

static struct error *put_tracing_data_record(struct perf_writer *writer)
{
	struct bytes content = buffer_as_bytes(&writer->features[FEATURE_TRACING_DATA]);
	uint32_t size = (uint32_t)align_up(content.size, 8);

	TRY(put_record(writer, RECORD_TRACING_DATA,
		       (union record_body){ .tracing_data_size = size }));
	struct codec codec = extend(writer, size);

	codec_bytes(&codec, &content, size);
	return NULL;
}

static struct error *put_preamble(struct perf_writer *writer)
{
	if (writer->options.is_pipe)
		vector_each(event, &writer->events)
			TRY(put_attr_record(writer, event));
	for (unsigned feature = FEATURE_HOSTNAME; feature < PIPE_FEATURE_COUNT; feature++)
		if (file_header_has_feature(&writer->header, feature))
			put_feature_record(writer, feature);
	if (file_header_has_feature(&writer->header, FEATURE_TRACING_DATA))
		TRY(put_tracing_data_record(writer));
	// This one is a run of records as it is.
	buffer_bytes(&writer->pending, buffer_as_bytes(&writer->features[FEATURE_BUILD_ID]));
	// EVENT_DESC has the names too, but may have been too large for a record.
	vector_each(event, &writer->events)
		TRY(put_name_record(writer, event));
	return NULL;
}

static void encode_header(const struct perf_writer *writer, uint8_t *to)
{
	struct file_header header = writer->header;
	struct codec codec = codec_writer(to, (size_t)header.size, writer->options.big_endian);

	if (!header.data.size) // there is no feature table yet
		memset(header.features, 0, sizeof(header.features));
	if (writer->options.big_endian && writer->options.word_size == 4)
		file_header_exchange_halves(&header);
	file_header_layout(&codec, &header);
}

struct error *perf_writer_start(struct perf_writer *writer)
{
	describe_events(writer);
	describe_compression(writer);
	buffer_extend(&writer->pending, (size_t)writer->header.size);
	if (!writer->options.is_pipe)
		put_attr_section(writer);
	writer->header.data.offset = perf_writer_size(writer);
	encode_header(writer, (uint8_t *)writer->pending.data);
	TRY(put_preamble(writer));
	writer->first_record_offset = perf_writer_size(writer);
	writer->has_started = true;
	return flush(writer);
}

struct error *perf_writer_records(struct perf_writer *writer, struct bytes records)
{
	if (!writer->compressor)
		return write_directly(writer, records);
	for (size_t done = 0; done < records.size; done += COMPRESSION_PIECE_SIZE) {
		writer->compressed.length = 0;
		TRY(compressor_feed(writer->compressor,
				    bytes_slice(records, done, COMPRESSION_PIECE_SIZE), false,
				    &writer->compressed));
		TRY(put_record(
			writer, RECORD_COMPRESSED,
			(union record_body){ .bytes = buffer_as_bytes(&writer->compressed) }));
	}
	writer->size_before_compression += records.size;
	writer->size_after_compression += writer->pending.length;
	return flush(writer);
}

struct error *perf_writer_end_round(struct perf_writer *writer)
{
	TRY(put_record(writer, RECORD_FINISHED_ROUND, (union record_body){ 0 }));
	return flush(writer);
}

struct error *perf_writer_aux(struct perf_writer *writer, struct auxtrace_record chunk,
			      struct bytes data)
{
	uint64_t offset = perf_writer_size(writer);

	chunk.size = data.size;
	TRY(put_record(writer, RECORD_AUXTRACE, (union record_body){ .auxtrace = chunk }));
	vector_slot(&writer->aux_index, 0)->number++;
	vector_push(&writer->aux_index, (struct feature_value){ .number = offset });
	vector_push(&writer->aux_index, (struct feature_value){ .number = writer->pending.length });
	TRY(flush(writer));
	return write_directly(writer, data);
}

static void put_features(struct perf_writer *writer)
{
	struct section place = { perf_writer_size(writer), 0 };

	for (unsigned feature = 0; feature < FEATURE_COUNT; feature++)
		place.offset +=
			file_header_has_feature(&writer->header, feature) ? SECTION_SIZE : 0;
	for (unsigned feature = 0; feature < FEATURE_COUNT; feature++) {
		if (!file_header_has_feature(&writer->header, feature))
			continue;
		struct codec codec = extend(writer, SECTION_SIZE);

		place = (struct section){ place.offset + place.size,
					  writer->features[feature].length };
		section_layout(&codec, &place);
	}
	for (unsigned feature = 0; feature < FEATURE_COUNT; feature++)
		buffer_bytes(&writer->pending, buffer_as_bytes(&writer->features[feature]));
}

static struct error *rewrite_header(struct perf_writer *writer)
{
	const struct output *output = writer->options.output;
	uint8_t header[FILE_HEADER_SIZE];

	encode_header(writer, header);
	// The features must be on the disk before the header says that they are.
	if ((writer->options.is_durable && fdatasync(output->descriptor)) ||
	    pwrite(output->descriptor, header, sizeof(header), 0) < 0)
		return error_of_write(output->path);
	return NULL;
}

struct error *perf_writer_finish(struct perf_writer *writer)
{
	struct file_header *header = &writer->header;

	if (writer->options.is_pipe)
		return NULL;
	if (writer->size == writer->first_record_offset) // a data size of 0 would mean unfinished
		TRY(perf_writer_end_round(writer));
	header->data = (struct section){ writer->first_record_offset,
					 writer->size - writer->first_record_offset };
	describe_events(writer);
	describe_compression(writer);
	if (writer->aux_index.count)
		set_values(writer, FEATURE_AUXTRACE,
			   (struct feature_values){ writer->aux_index.items,
						    writer->aux_index.count });
	put_features(writer);
	if (header->attrs.size != header->attr_entry_size * writer->events.count)
		put_attr_section(writer);
	TRY(flush(writer));
	return rewrite_header(writer);
}
