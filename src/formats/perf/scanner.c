#include "formats/perf/scanner.h"

#include <inttypes.h>

#include "formats/perf/learn.h"
#include "formats/perf/resync.h"

#define LONGEST_RUN ((size_t)1 << 20) // so that delivery and freeing keep pace with scanning

void scanner_init(struct scanner *scanner, struct perf_file *file, struct input *input,
		  struct bytes records)
{
	*scanner = (struct scanner){
		.file = file,
		.input = input,
		.outer = { .position = records.data, .end = records.data + records.size },
		.end_offset =
			records.size ? (uint64_t)(records.data - input->content.data) + records.size
				     : input->content.size,
		.is_drained = input->kind != INPUT_STREAM,
	};
}

void scanner_deinit(struct scanner *scanner)
{
	window_deinit(&scanner->outer);
	window_deinit(&scanner->inner);
	decompressor_destroy(scanner->decompressor);
	scanner->decompressor = NULL;
}

#define scanner_damage(scanner, offset, ...)                                                   \
	diagnose_damage(&(scanner)->file->trace->catalog->diagnostics, (scanner)->input->path, \
			offset, __VA_ARGS__)

static uint64_t window_offset(const struct scanner *scanner, const struct window *window)
{
	return window == &scanner->inner ? scanner->compressed_offset
					 : scanner->end_offset - window_size(window);
}

static struct error *read_more(struct scanner *scanner)
{
	size_t room = window_make_room(&scanner->outer), count;
	struct buffer *bytes = &scanner->outer.chunk->bytes;

	TRY(input_read(scanner->input, bytes->data + bytes->length, room, &count));
	bytes->length += count;
	window_extend(&scanner->outer);
	scanner->end_offset += count;
	scanner->is_drained = !count;
	return NULL;
}

struct error *scanner_payload(struct scanner *scanner, size_t size, struct bytes *ret)
{
	struct window *window = &scanner->outer;

	while (window_size(window) < size && !scanner->is_drained)
		TRY(read_more(scanner));
	*ret = (struct bytes){ window->position, MIN(size, window_size(window)) };
	window->position += ret->size;
	window->previous = NULL;
	if (ret->size < size)
		scanner_damage(scanner, scanner->end_offset,
			       "the input ends within the data that follows a record");
	return NULL;
}

static void decompress_more(struct scanner *scanner)
{
	size_t room = window_make_room(&scanner->inner);
	struct buffer *bytes = &scanner->inner.chunk->bytes;
	size_t before = bytes->length;
	struct error *error =
		decompressor_feed(scanner->decompressor, &scanner->compressed, room, bytes);

	window_extend(&scanner->inner);
	scanner->cannot_decompress = error != NULL;
	scanner->may_decompress_more = !error && bytes->length - before == room;
	if (error)
		scanner_damage(scanner, scanner->compressed_offset,
			       "%s; the compressed records from here on are left out",
			       error->message);
	error_destroy(error);
}

static struct error *start_decompressing(struct scanner *scanner, struct bytes compressed,
					 uint64_t offset)
{
	if (!scanner->decompressor)
		TRY(error_within(decompressor_create(COMPRESSION_ZSTD, &scanner->decompressor),
				 "%s", scanner->input->path));
	scanner->file->is_compressed = true;
	scanner->compressed = compressed;
	scanner->compressed_offset = offset;
	scanner->may_decompress_more = !scanner->cannot_decompress;
	return NULL;
}

static struct error *take_in_user_record(struct scanner *scanner, const struct run *run)
{
	struct perf_file *file = scanner->file;
	struct record_header header = record_header_at(run->position, file->big_endian);
	union record_body body = { 0 };
	struct bytes payload = { 0 };

	if (!perf_parse_record(NULL, run->position, file->big_endian, &body, NULL))
		return NULL;
	if (header.type == RECORD_COMPRESSED || header.type == RECORD_COMPRESSED2)
		return run->is_decompressed ? NULL
					    : start_decompressing(scanner, body.bytes, run->offset);
	if (header.type == RECORD_TRACING_DATA && !run->is_decompressed)
		TRY(scanner_payload(scanner,
				    (size_t)MIN(record_payload_size(&header, &body), UINT32_MAX),
				    &payload));
	perf_learn_record(file, run->position, run->offset, payload);
	return NULL;
}

static bool verify(struct scanner *scanner, struct bytes from, struct record_header header)
{
	if (record_is_simpleperf(header.type))
		return true;
	if (!record_type_name(header.type))
		return header.type && record_leads_on(scanner->file, from);
	if (!record_is_sound(scanner->file, from.data))
		return false;
	scanner->largest_sound[header.type] = header.size;
	return true;
}

enum frame {
	FRAME_WHOLE,
	FRAME_PARTIAL,
	FRAME_DAMAGED,
};

ALWAYS_INLINE enum frame frame_record(struct scanner *scanner, const uint8_t *position,
				      const uint8_t *end, struct record_header *ret)
{
	struct bytes from = { position, (size_t)(end - position) };

	if (unlikely(from.size < RECORD_HEADER_SIZE))
		return FRAME_PARTIAL;
	*ret = record_header_at(position, scanner->file->big_endian);
	if (likely(ret->type < RECORD_TYPE_COUNT &&
		   ret->size <= scanner->largest_sound[ret->type] &&
		   ret->size >= RECORD_HEADER_SIZE && ret->size <= from.size))
		return FRAME_WHOLE;
	if (record_size(*ret) > from.size)
		return FRAME_PARTIAL;
	return record_size(*ret) >= RECORD_HEADER_SIZE && verify(scanner, from, *ret)
		       ? FRAME_WHOLE
		       : FRAME_DAMAGED;
}

// Lengthens a run that holds one kernel record.
static void extend_run(struct scanner *scanner, struct window *window, struct run *run)
{
	const struct perf_file *file = scanner->file;
	const uint8_t *position = run->end, *previous = run->position, *end = window->end;
	const uint8_t *stop = run->position + MIN(LONGEST_RUN, (size_t)(end - run->position));
	uint64_t last_time = run->first_time;
	bool has_samples = run->has_samples;
	struct record_header header;

	while (position < stop && frame_record(scanner, position, end, &header) == FRAME_WHOLE &&
	       header.type < RECORD_FIRST_USER_TYPE) {
		uint64_t time = record_time(file, position, header);

		if (time < last_time || (time && !last_time))
			break;
		__builtin_prefetch(position + 1024);
		last_time = time;
		has_samples |= header.type == RECORD_SAMPLE;
		previous = position;
		position += header.size;
	}
	run->end = window->position = position;
	run->last_time = last_time;
	run->has_samples = has_samples;
	window->previous = previous;
}

static struct error *take_run(struct scanner *scanner, struct window *window,
			      struct record_header header, struct run *run)
{
	*run = (struct run){ .position = window->position,
			     .end = window->position + record_size(header),
			     .chunk = chunk_retain(window->chunk),
			     .offset = window_offset(scanner, window),
			     .is_decompressed = window == &scanner->inner,
			     .has_samples = header.type == RECORD_SAMPLE };
	window->previous = run->position;
	window->position = run->end;
	if (header.type < RECORD_FIRST_USER_TYPE) {
		run->first_time = record_time(scanner->file, run->position, header);
		extend_run(scanner, window, run);
		return NULL;
	}
	struct error *error = take_in_user_record(scanner, run);

	if (error)
		chunk_release(run->chunk);
	return error;
}

// Moves on to where records start again. True if that is within the window.
static bool skip_damage(struct scanner *scanner, struct window *window)
{
	const struct perf_file *file = scanner->file;
	uint64_t offset = window_offset(scanner, window);
	const uint8_t *fault = window->position;
	bool is_news = !window->is_lost;

	// A wrong size in the record before may have jumped over sound ones.
	if (is_news && window->previous &&
	    record_header_at(window->previous, file->big_endian).type == RECORD_SAMPLE &&
	    !record_is_sound(file, window->previous))
		window->position = window->previous;
	window->position += is_news;
	window->position +=
		distance_to_records(file, (struct bytes){ window->position, window_size(window) });
	window->previous = NULL;
	window->is_lost = !window_size(window);
	if (is_news && window->is_lost && window == &scanner->outer && scanner->is_drained)
		scanner_damage(scanner, offset,
			       "the last %td bytes are not a whole record and are left out",
			       window->end - fault);
	else if (is_news)
		scanner_damage(scanner, offset,
			       "a damaged record; going on from the next intact one");
	return !window->is_lost;
}

// Frames the next record of a window, skipping damage. False if more bytes are needed.
static bool find_record(struct scanner *scanner, struct window *window, bool is_final,
			struct record_header *ret)
{
	while (window_size(window)) {
		enum frame frame =
			window->is_lost ? FRAME_DAMAGED
					: frame_record(scanner, window->position, window->end, ret);

		if (frame == FRAME_WHOLE)
			return true;
		if ((frame == FRAME_PARTIAL && !is_final) || !skip_damage(scanner, window))
			break;
	}
	return false;
}

struct error *scanner_next(struct scanner *scanner, bool may_wait, struct run *run,
			   enum scan_result *ret)
{
	struct record_header header;

	*ret = SCAN_RUN;
	for (;;) {
		bool is_last = scanner->is_drained && !window_size(&scanner->outer) &&
			       !scanner->may_decompress_more;

		if (find_record(scanner, &scanner->inner, is_last, &header))
			return take_run(scanner, &scanner->inner, header, run);
		if (is_last) {
			*ret = SCAN_END;
			return NULL;
		}
		if (scanner->may_decompress_more) {
			decompress_more(scanner);
		} else if (find_record(scanner, &scanner->outer, scanner->is_drained, &header)) {
			return take_run(scanner, &scanner->outer, header, run);
		} else if (!scanner->is_drained && !may_wait) {
			*ret = SCAN_WOULD_WAIT;
			return NULL;
		} else if (!scanner->is_drained) {
			TRY(read_more(scanner));
		}
	}
}
