#include "formats/perf/write_sink.h"

#include <inttypes.h>

#include "formats/perf/file.h"
#include "tracepoint/tracing_data.h"

struct perf_sink {
	struct sink sink;
	const struct trace *trace;
	const struct perf_file *file;
	struct perf_sink_options options;
	bool swaps;
	struct perf_writer *writer;
	VECTOR(struct sample_shape) shapes; // of the events that the writer has, as it has them
	size_t binary_count;                // likewise
	struct buffer records;              // not yet given to it

	bool has_chunk; // of hardware trace, which is written once its size is certain
	struct auxtrace_record chunk;
	struct buffer chunk_data;

	uint64_t first_time, last_time; // of the samples that were kept
	uint64_t dropped_count;
};

static struct perf_sink *perf_sink_of(struct sink *sink)
{
	return CONTAINER_OF(sink, struct perf_sink, sink);
}

static struct error *flush(struct perf_sink *sink)
{
	TRY(perf_writer_records(sink->writer, buffer_as_bytes(&sink->records)));
	sink->records.length = 0;
	if (sink->has_chunk)
		TRY(perf_writer_aux(sink->writer, sink->chunk, buffer_as_bytes(&sink->chunk_data)));
	sink->has_chunk = false;
	sink->chunk_data.length = 0;
	return NULL;
}

static struct error *add_event(struct perf_sink *sink, const struct perf_event *event)
{
	struct event_description description = { event->attr, event->cls.name.raw,
						 host_words(event->ids.items, event->ids.count) };
	struct perf_attr *attr = &description.attr;

	// The reader has joined the two parts of each call chain.
	attr->flags &= ~(BIT(ATTR_DEFER_CALLCHAIN) | BIT(ATTR_DEFER_OUTPUT));
	if (sink->swaps) // nothing says how wide the fields of an unknown tail are
		attr->size = MIN(attr->size, ATTR_SIZE_KNOWN);
	struct perf_attr in_effect = *attr;

	in_effect.branch_sample_type = event->shape.branch_type; // with what its group adds
	if (sink->options.release) {
		perf_release_lower_attr(sink->options.release, attr);
		perf_release_lower_attr(sink->options.release, &in_effect);
	}
	vector_push(&sink->shapes, sample_shape_of(&in_effect));
	return perf_writer_add_event(sink->writer, &description);
}

static struct error *add_binaries(struct perf_sink *sink)
{
	for (; sink->binary_count < sink->trace->binaries.count; sink->binary_count++)
		TRY(perf_writer_add_binary(sink->writer,
					   &sink->trace->binaries.items[sink->binary_count]));
	return NULL;
}

static bool is_made_anew(unsigned feature)
{
	return feature == FEATURE_BUILD_ID || feature == FEATURE_EVENT_DESC ||
	       feature == FEATURE_AUXTRACE || feature == FEATURE_COMPRESSED ||
	       feature == FEATURE_SAMPLE_TIME || feature == FEATURE_DIR_FORMAT;
}

static void copy_feature(struct perf_sink *sink, unsigned id)
{
	const struct perf_feature *feature = &sink->file->features[id];
	bool big_endian = sink->options.writer.big_endian;

	if (id == FEATURE_TRACING_DATA && sink->file->tracing_data)
		tracing_data_write(sink->file->tracing_data, "0.6", big_endian,
				   perf_writer_feature(sink->writer, id));
	else if (!sink->swaps)
		buffer_bytes(perf_writer_feature(sink->writer, id), feature->content);
	else if (feature_has_values(id))
		feature_encode(id, feature->values, big_endian, perf_file_cpu_count(sink->file),
			       perf_writer_feature(sink->writer, id));
	else if (text_of_bytes(feature->content).length ||
		 feature->content.size > sizeof(uint32_t)) // not an empty list
		trace_note(
			sink->trace,
			"%s: header feature %u is left out, as its layout is not known and so its byte order cannot be changed",
			sink->trace->path, id);
}

static struct error *start(struct sink *base, struct worker *worker UNUSED)
{
	struct perf_sink *sink = perf_sink_of(base);

	vector_each(event, &sink->file->events)
		TRY(add_event(sink, *event));
	for (unsigned id = 0; id < FEATURE_COUNT; id++)
		if (sink->file->features[id].is_present && !is_made_anew(id))
			copy_feature(sink, id);
	TRY(add_binaries(sink));
	return perf_writer_start(sink->writer);
}

// A dump is bytes, but those who unwind it take its words to be in the file's order.
static struct bytes swapped_stack(const struct sample *sample, struct arena *scratch)
{
	size_t width = sample->user_registers.abi & REGISTERS_32_BIT ? 4 : 8;
	uint8_t *stack = arena_copy(scratch, sample->stack.data, sample->stack.size);

	for (size_t at = 0; at + width <= sample->stack.size; at += width)
		store_uint(stack + at, load_uint(stack + at, width, false), width, true);
	return (struct bytes){ stack, sample->stack.size };
}

static struct error *add_sample(struct perf_sink *sink, const struct event *event,
				struct record_header header, struct arena *scratch)
{
	const struct perf_event *owner = perf_record_owner(event);
	const struct sample_shape *shape = &sink->shapes.items[owner->index];
	bool is_deferred =
		attr_flag(&owner->attr, ATTR_DEFER_CALLCHAIN) && event->cls->kind == EVENT_SAMPLE;
	struct sample sample = { 0 };

	if (event->has & HAS_TIME) {
		sink->first_time = MIN(sink->first_time, event->time);
		sink->last_time = MAX(sink->last_time, event->time);
	}
	if (!sink->swaps && !sink->options.release && !is_deferred) {
		buffer_bytes(&sink->records, (struct bytes){ event->record, header.size });
		return NULL;
	}
	perf_parse_sample(owner, event->record, header.size, sink->file->big_endian, &sample);
	if (is_deferred)
		sample.chain = event->chain;
	if (sink->options.release)
		perf_lower_sample(&owner->shape, shape, &sample, scratch);
	if (sink->swaps && owner->cls.tracepoint) {
		uint8_t *payload = arena_copy(scratch, sample.raw.data, sample.raw.size);

		tracepoint_swap_payload(owner->cls.tracepoint, payload, sample.raw.size);
		sample.raw.data = payload;
	}
	if (sink->swaps)
		sample.stack = swapped_stack(&sample, scratch);
	return perf_sample_append(&sink->records, sink->options.writer.big_endian, header.misc,
				  shape, &sample);
}

// Those that the writer makes anew from the description, or that only held other records.
static bool is_absorbed(const struct perf_record *record)
{
	switch (record->type) {
	case RECORD_ATTR:
	case RECORD_EVENT_TYPE:
	case RECORD_TRACING_DATA:
	case RECORD_FEATURE:
	case RECORD_COMPRESSED:
	case RECORD_COMPRESSED2:
	case RECORD_CALLCHAIN_DEFERRED:
		return true;
	case RECORD_EVENT_UPDATE:
		return record->body.event_update.type == UPDATE_NAME;
	default:
		return false;
	}
}

static bool can_be_written(const struct perf_sink *sink, uint32_t type)
{
	bool is_opaque = !record_type_name(type) || type == RECORD_SCHEDSTAT_CPU ||
			 type == RECORD_SCHEDSTAT_DOMAIN;

	if (record_is_simpleperf(type) || (is_opaque && sink->swaps))
		return false;
	return !sink->options.release || perf_release_has_record(sink->options.release, type);
}

static struct error *add_other(struct perf_sink *sink, const struct event *event,
			       struct record_header header, struct arena *scratch)
{
	const struct perf_event *owner = perf_record_owner(event);
	struct perf_record record = { .type = header.type, .misc = header.misc };

	perf_parse_record(owner, event->record, sink->file->big_endian, &record.body,
			  &record.trailer);
	if (is_absorbed(&record))
		return NULL;
	if (!can_be_written(sink, header.type)) {
		sink->dropped_count++;
		return NULL;
	}
	if (header.type == RECORD_FINISHED_ROUND) { // kept out of compressed records, as perf does
		TRY(flush(sink));
		return perf_writer_end_round(sink->writer);
	}
	if (!sink->swaps && !(owner && sink->options.release)) {
		buffer_bytes(&sink->records, (struct bytes){ event->record, header.size });
		return NULL;
	}
	record.trailer_parts = owner && owner->trailer_size ? owner->shape.parts : 0;
	if (owner && sink->options.release)
		perf_release_lower_record(sink->options.release, &owner->shape,
					  &sink->shapes.items[owner->index], &record, scratch);
	return perf_record_append(&sink->records, sink->options.writer.big_endian, &record);
}

static struct error *add_aux_piece(struct perf_sink *sink, const struct event *event)
{
	if (!can_be_written(sink, RECORD_AUXTRACE)) {
		sink->dropped_count += !event->aux->position;
		return NULL;
	}
	if (!event->aux->position) {
		union record_body body;

		TRY(flush(sink));
		perf_record_of(event, &body);
		sink->chunk = body.auxtrace;
		sink->has_chunk = true;
	}
	buffer_bytes(&sink->chunk_data, event->aux->data);
	return sink->chunk_data.length == sink->chunk.size ? flush(sink) : NULL;
}

static struct error *add_record(struct perf_sink *sink, const struct event *event,
				struct arena *scratch)
{
	struct record_header header = record_header_at(event->record, sink->file->big_endian);
	const struct perf_event *owner = perf_record_owner(event);

	while (owner && owner->index >= sink->shapes.count) { // a pipe may add events at any time
		TRY(flush(sink));
		TRY(add_event(sink, sink->file->events.items[sink->shapes.count]));
	}
	if (event->cls->kind == EVENT_AUX)
		return add_aux_piece(sink, event);
	if (header.type == RECORD_SAMPLE)
		return add_sample(sink, event, header, scratch);
	return add_other(sink, event, header, scratch);
}

static struct error *commit(struct sink *base, struct worker *worker, const struct batch *batch)
{
	struct perf_sink *sink = perf_sink_of(base);
	const void *previous = NULL;

	batch_each(event, batch) {
		// A group's counters are events of one record, which is kept if any of them is.
		bool is_repeat = event->record == previous && event->cls->kind == EVENT_SAMPLE;

		if (event->record && !is_repeat)
			TRY(error_within(add_record(sink, event, &worker->scratch),
					 "%s: offset 0x%" PRIx64, sink->trace->path,
					 event->offset));
		previous = event->record;
	}
	return sink->has_chunk ? NULL : flush(sink);
}

static struct error *finish(struct sink *base, struct worker *worker UNUSED)
{
	struct perf_sink *sink = perf_sink_of(base);

	TRY(flush(sink));
	TRY(add_binaries(sink));
	if (sink->first_time <= sink->last_time)
		perf_writer_set_sample_times(sink->writer, sink->first_time, sink->last_time);
	if (sink->dropped_count)
		trace_note(sink->trace,
			   "%s: left out %" PRIu64 " records of types that the output cannot hold",
			   sink->trace->path, sink->dropped_count);
	if (sink->trace->pack.size && sink->options.writer.is_pipe)
		trace_note(sink->trace,
			   "%s: its packed symbols are left out, as only a file can hold them",
			   sink->trace->path);
	TRY(perf_writer_finish(sink->writer));
	return sink->options.writer.is_pipe
		       ? NULL
		       : output_write(sink->options.writer.output, sink->trace->pack);
}

static void destroy(struct sink *base)
{
	struct perf_sink *sink = perf_sink_of(base);

	perf_writer_destroy(sink->writer);
	vector_deinit(&sink->shapes);
	buffer_deinit(&sink->records);
	buffer_deinit(&sink->chunk_data);
	free(sink);
}

struct error *perf_sink_create(const struct trace *trace, const struct perf_sink_options *options,
			       struct sink **ret)
{
	const struct perf_release *release = options->release;
	struct perf_sink_options settled = *options;
	struct perf_writer *writer;

	if (!perf_file_of(trace))
		return error_failed(
			"%s: only a perf.data can be written as one, and this is %s; try --to ctf",
			trace->path, trace->format);
	if (release && options->writer.compression_level &&
	    !perf_release_has_record(release, RECORD_COMPRESSED))
		return error_usage("perf %u.%u cannot read compressed records; leave out -z",
				   release->major, release->minor);
	settled.writer.word_size = trace->word_size;
	settled.writer.last_record_type = release ? release->last_user_record : 0;
	TRY(perf_writer_create(&settled.writer, &writer));
	struct perf_sink *sink = NEW(struct perf_sink);

	*sink = (struct perf_sink){
		.sink = { .kinds = ALL_KINDS,
			  .start = start,
			  .commit = commit,
			  .finish = finish,
			  .destroy = destroy },
		.trace = trace,
		.file = perf_file_of(trace),
		.options = settled,
		.swaps = options->writer.big_endian != trace->big_endian,
		.writer = writer,
		.first_time = UINT64_MAX,
	};
	*ret = &sink->sink;
	return NULL;
}
