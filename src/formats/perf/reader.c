// The source for perf.data: scanning, ordering and translating, for a file, a pipe or a folder.
#include <inttypes.h>

#include "formats/perf/folder.h"
#include "formats/perf/header.h"
#include "formats/perf/reader.h"
#include "formats/perf/samples.h"
#include "symbols/pack.h"

// Pages of a mapped file are dropped once this much more has been read. Batches that are being
// worked on lag behind, so each drop reaches back over earlier ones.
#define RELEASE_INTERVAL ((uint64_t)1 << 20)
#define RELEASE_OVERLAP ((size_t)64 << 20)
// If more than this waits to be ordered, it is dropped too, and read again when its turn comes.
#define LARGEST_RESIDENT_BACKLOG ((size_t)64 << 20)

struct perf_reader {
	struct source source;
	struct perf_file file;
	struct perf_folder folder; // empty unless the input is one
	size_t next_folder_input;

	struct scanner scanner;
	struct order order;
	struct translator translator;
	struct record record; // taken from the order, and not yet dealt with if `has_record`
	bool has_record, is_scanned, is_finished;
	struct event aux_model; // while the payload of an AUXTRACE record is being delivered
	struct aux_piece aux;
	uint64_t traffic; // bytes scanned or delivered since pages were last dropped
};

static void release_pages(struct perf_reader *reader)
{
	const struct input *input = reader->scanner.input;
	const uint8_t *start = input->content.data, *scanned = reader->scanner.outer.position;

	reader->traffic = 0;
	for (size_t i = 0; i + 1 < reader->next_folder_input; i++)
		input_release(&reader->folder.items[i], reader->folder.items[i].content);
	if (!input->is_mapped)
		return;
	const uint8_t *waiting = order_lowest_position(&reader->order, input->content, scanned);
	const uint8_t *from = waiting - MIN((size_t)(waiting - start), RELEASE_OVERLAP);
	const uint8_t *to =
		(size_t)(scanned - waiting) > LARGEST_RESIDENT_BACKLOG ? scanned : waiting;

	input_release(input, (struct bytes){ from, (size_t)(to - from) });
}

// Moves the next run into the order.
static struct error *scan(struct perf_reader *reader, bool may_wait, struct run *run,
			  enum scan_result *ret)
{
	TRY(scanner_next(&reader->scanner, may_wait, run, ret));
	while (*ret == SCAN_END && reader->next_folder_input < reader->folder.count) {
		struct input *input = &reader->folder.items[reader->next_folder_input++];

		scanner_deinit(&reader->scanner);
		scanner_init(&reader->scanner, &reader->file, input, input->content);
		TRY(scanner_next(&reader->scanner, may_wait, run, ret));
	}
	reader->is_scanned = *ret == SCAN_END;
	if (*ret != SCAN_RUN)
		return NULL;
	order_add(&reader->order, run);
	if (order_relieve(&reader->order))
		trace_damage(reader->file.trace, run->offset,
			     "more records wait for a round to end than the limit of %" PRIu64
			     " MiB (MAX_BACKLOG_SIZE); "
			     "later ones may be out of order",
			     (uint64_t)(MAX_BACKLOG_SIZE + 1) >> 20);
	if (!run->is_decompressed) {
		reader->source.bytes_read += (uint64_t)(run->end - run->position);
		reader->traffic += (uint64_t)(run->end - run->position);
	}
	if (reader->traffic >= RELEASE_INTERVAL)
		release_pages(reader);
	return NULL;
}

// Sets `has_record`, unless the input has ended or would keep a batch waiting.
static struct error *take_record(struct perf_reader *reader, bool may_wait)
{
	for (enum scan_result result = SCAN_RUN; result != SCAN_WOULD_WAIT;) {
		struct run run;

		if (reader->is_scanned || reader->source.order == ORDER_NONE)
			order_end(&reader->order);
		reader->has_record = order_next(&reader->order, &reader->file, &reader->record);
		if (reader->has_record || reader->is_scanned)
			break;
		TRY(scan(reader, may_wait, &run, &result));
	}
	return NULL;
}

// Adds the next piece of an AUXTRACE record's payload, and the record itself with the first.
static struct error *add_aux_piece(struct perf_reader *reader, struct batch *batch)
{
	struct aux_piece *aux = &reader->aux;
	size_t size = (size_t)MIN(aux->chunk_size - aux->position, AUX_PIECE_SIZE);
	struct event *event = &batch->events[batch->count++];

	TRY(scanner_payload(&reader->scanner, size, &aux->data));
	if (reader->scanner.outer.chunk)
		aux->data.data = arena_copy(&batch->arena, aux->data.data, aux->data.size);
	*event = reader->aux_model;
	event->record = record_for_batch(&reader->record, batch);
	event->aux = arena_copy(&batch->arena, aux, sizeof(*aux));
	event->offset += aux->position ? reader->record.header.size + aux->position : 0;
	event->format_flags |= aux->position ? PERF_CONTINUES_RECORD : 0;
	aux->position += aux->data.size;
	reader->source.bytes_read += aux->data.size;
	reader->traffic += aux->data.size;
	reader->has_record = aux->data.size == size && aux->position < aux->chunk_size;
	if (!reader->has_record)
		reader->aux_model.cls = NULL;
	return NULL;
}

// Deals with a record other than a sample, unless that takes another batch.
static void take_in_record(struct perf_reader *reader, struct batch *batch)
{
	struct perf_file *file = &reader->file;
	uint32_t type = reader->record.header.type;

	if (type == RECORD_CALLCHAIN_DEFERRED &&
	    !release_deferred_samples(&reader->translator, &reader->record, batch))
		return;
	const struct event *event = translate_record(&reader->translator, &reader->record, batch);

	reader->has_record = false;
	++*(record_type_name(type) ? &file->record_counts[type] : &file->unknown_record_count);
	if (type == RECORD_FINISHED_ROUND && !file->is_directory) {
		order_end_round(&reader->order);
	} else if (type == RECORD_ATTR) {
		perf_file_publish(file);
	} else if (type == RECORD_AUXTRACE && event) {
		reader->aux_model = *event;
		reader->aux = *event->aux;
		reader->has_record = true;
		batch->count--;
	}
}

static void finish(struct perf_reader *reader, struct batch *batch)
{
	const struct perf_file *file = &reader->file;

	reader->is_finished = true;
	add_unplaced_losses(&reader->translator, batch);
	if (file->unknown_record_count)
		trace_note(file->trace,
			   "%s: skipped %" PRIu64
			   " records of types that this version does not know",
			   file->trace->path, file->unknown_record_count);
}

static struct error *perf_read(struct source *source, struct batch *batch)
{
	struct perf_reader *reader = CONTAINER_OF(source, struct perf_reader, source);

	while (!batch_is_full(batch) && !reader->is_finished) {
		if (!reader->has_record)
			TRY(take_record(reader, !batch->count));
		if (!reader->has_record) {
			if (reader->is_scanned &&
			    release_deferred_samples(&reader->translator, NULL, batch))
				finish(reader, batch);
			break;
		}
		if (reader->aux_model.cls) {
			TRY(add_aux_piece(reader, batch));
			if (reader->aux.data.size == AUX_PIECE_SIZE)
				break;
		} else if (reader->record.header.type == RECORD_SAMPLE) {
			reader->has_record = translate_samples(&reader->translator, &reader->order,
							       &reader->record, batch);
			if (reader->has_record && reader->record.header.type == RECORD_SAMPLE)
				break; // it did not fit
		} else {
			take_in_record(reader, batch);
			if (reader->has_record && !reader->aux_model.cls)
				break;
		}
	}
	// With the scanning done, only delivery brings pages in. This guesses low, as each drop
	// walks all the runs that wait.
	if (reader->is_scanned)
		reader->traffic += batch->count * reader->record.header.size / 8;
	if (reader->traffic >= RELEASE_INTERVAL)
		release_pages(reader);
	return NULL;
}

static void perf_destroy(struct source *source)
{
	struct perf_reader *reader = CONTAINER_OF(source, struct perf_reader, source);

	discard_deferred_samples(&reader->translator);
	order_deinit(&reader->order);
	scanner_deinit(&reader->scanner);
	perf_file_deinit(&reader->file);
	perf_folder_deinit(&reader->folder);
	free(reader);
}

// Whether the recorder has said all that it says before recording.
static bool ends_prelude(const struct perf_file *file, const struct run *run)
{
	switch (record_header_at(run->position, file->big_endian).type) {
	case RECORD_FINISHED_ROUND:
	case RECORD_FINISHED_INIT:
	case RECORD_COMPRESSED:
	case RECORD_COMPRESSED2:
	case RECORD_AUXTRACE:
	case RECORD_STAT:
		return true;
	default:
		return run->has_samples;
	}
}

// Scans ahead, so that events have their final names and formats before they are published.
static struct error *scan_prelude(struct perf_reader *reader)
{
	enum scan_result result;
	struct run run;

	do
		TRY(scan(reader, true, &run, &result));
	while (result == SCAN_RUN && !ends_prelude(&reader->file, &run));
	if (!reader->file.events.count)
		return error_failed("%s: ends before it describes any event; record again",
				    reader->file.trace->path);
	perf_file_publish(&reader->file);
	return NULL;
}

static struct error *start_reading(struct perf_reader *reader, struct input *input)
{
	struct bytes records;
	bool big_endian;

	if (input->kind == INPUT_DIRECTORY) {
		TRY(perf_folder_open(&reader->folder, reader->source.trace));
		vector_each(each, &reader->folder)
			reader->source.bytes_total += each->content.size;
		reader->file.is_directory = reader->folder.count > 1;
		input = &reader->folder.items[reader->next_folder_input++];
	}
	// Only the pipe form can be read front to back.
	if (!perf_has_magic(input->content, &big_endian) ||
	    load_u64(input->content.data + 8, big_endian) != PIPE_HEADER_SIZE)
		TRY(input_load(input));
	struct bytes content = input->content;

	if (input->kind == INPUT_FILE) {
		reader->source.trace->pack = pack_locate(content);
		content.size -= reader->source.trace->pack.size;
	}
	TRY(perf_read_header(&reader->file, content, &records));
	if (!reader->source.trace->pack.size && reader->file.features_end)
		reader->source.trace->pack =
			pack_locate_cut(bytes_slice(content, reader->file.features_end, SIZE_MAX));
	if (input->kind == INPUT_FILE && !reader->folder.count)
		reader->source.bytes_total = records.size;
	scanner_init(&reader->scanner, &reader->file, input, records);
	return scan_prelude(reader);
}

static struct error *perf_open(struct input *input, const struct source_options *options,
			       struct source **ret)
{
	struct perf_reader *reader = NEW(struct perf_reader);

	reader->source = (struct source){
		.trace = trace_create(options->catalog, input->path, PERF_FORMAT_NAME),
		.read = perf_read,
		.destroy = perf_destroy,
	};
	perf_file_init(&reader->file, reader->source.trace);
	reader->translator.file = &reader->file;
	struct error *error = start_reading(reader, input);

	if (error)
		perf_destroy(&reader->source);
	else
		*ret = &reader->source;
	return error;
}

static bool perf_recognise(const struct input *input)
{
	bool big_endian;

	if (input->kind != INPUT_DIRECTORY)
		return perf_has_magic(input->content, &big_endian);
	AUTO_INPUT header = { 0 };

	error_destroy(perf_folder_open_header(&header, input->path));
	return perf_has_magic(header.content, &big_endian);
}

const struct format perf_format = { PERF_FORMAT_NAME, perf_recognise, perf_open };
