// Merges stream files by time. A rotated stream is spread over several files, even over several
// folders: these are merged like any others, and share only their counts of what was lost.
#include "formats/ctf/reader.h"

#include <inttypes.h>
#include <libgen.h>

#include "base/heap.h"
#include "base/text.h"
#include "formats/ctf/description.h"
#include "formats/ctf/events.h"
#include "formats/ctf/layout_set.h"

#define RELEASE_INTERVAL ((uint64_t)8 << 20) // bytes read between two returns of mapped pages

// The last packet of a stream, in whichever file.
struct history {
	const struct stream_file *file;
	struct bytes content;
	uint64_t number, discarded;
};

struct stream_file {
	struct ctf_stream stream;
	size_t folder, index; // in the order of paths
	uint64_t class_id, id;
	struct history own_history, *history;
	bool is_at_packet_start;
	const struct ctf_packet *packet; // in the batch that `packet_batch` counts
	uint64_t packet_batch;
	size_t released, releasing; // the offsets of the last two releases
};

struct reader {
	struct source source;
	struct ctf_folders folders;
	struct ctf_layout_set layouts;
	VECTOR(struct stream_file *) files;
	struct heap heap;
	struct ctf_event_maker maker;
	uint64_t batch_count, next_release;
	uint64_t lost_events, lost_packets;
};

// ---- Reading

// When the file is next due. Some tracers stamp a packet after its first event.
static uint64_t due_time(const struct stream_file *file)
{
	const struct ctf_stream *stream = &file->stream;

	if (!file->is_at_packet_start)
		return stream->event_time;
	return stream->event ? MIN(stream->packet_time, stream->event_time) : stream->packet_time;
}

// How far a counter has moved. A narrow one wraps; one of 64 bits that falls has started again.
static uint64_t counter_step(uint64_t before, uint64_t now, unsigned bits)
{
	return !bits || (bits == 64 && now < before) ? 0 : low_bits(now - before, bits);
}

static void count_losses(struct reader *reader, struct stream_file *file, struct batch *batch)
{
	const struct ctf_stream *stream = &file->stream;
	const uint8_t *bits = stream->cls->role_bits;
	const uint64_t *slots = stream->decoder.slots;
	struct history *history = file->history;
	uint64_t number = slots[CTF_PACKET_NUMBER];
	uint64_t lost = counter_step(history->discarded, slots[CTF_DISCARDED], bits[CTF_DISCARDED]);
	uint64_t step = counter_step(history->number, number, bits[CTF_PACKET_NUMBER]);

	// If a stream's start is missing, its first count is of losses from before the trace.
	if (lost && (history->file || !number)) {
		ctf_add_loss(&reader->maker, stream, due_time(file), lost, batch);
		reader->lost_events += lost;
	}
	if (history->file && step > 1) {
		ctf_add_loss(&reader->maker, stream, due_time(file), 0, batch);
		reader->lost_packets += step - 1;
	}
	history->number = number;
	history->discarded = slots[CTF_DISCARDED];
}

static void begin_packet(struct reader *reader, struct stream_file *file, struct batch *batch)
{
	struct ctf_stream *stream = &file->stream;
	struct history *history = file->history;
	struct bytes content = bytes_slice(stream->decoder.packet, 0, stream->decoder.end / 8);

	// Snapshots of one buffer overlap, and then hold the very same packets.
	if (history->file && history->file != file && history->content.size == content.size &&
	    !memcmp(history->content.data, content.data, content.size))
		stream->event = NULL;
	else
		count_losses(reader, file, batch);
	history->file = file;
	history->content = content;
	file->is_at_packet_start = false;
	file->packet = NULL;
}

static size_t file_position(const struct stream_file *file)
{
	const struct ctf_stream *stream = &file->stream;

	return stream->event ? ctf_stream_event_offset(stream) : stream->next_packet_offset;
}

// Workers may touch pages again just after they are released, so each is released twice.
static void release_pages(struct reader *reader)
{
	reader->source.bytes_read = 0;
	vector_each(each, &reader->files) {
		struct stream_file *file = *each;
		const struct input *input = file->stream.input;
		size_t position = MAX(file_position(file), file->releasing);

		input_release(input, bytes_slice(input->content, file->released,
						 position - file->released));
		file->released = file->releasing;
		file->releasing = position;
		reader->source.bytes_read += position;
	}
	reader->next_release = reader->source.bytes_read + RELEASE_INTERVAL;
}

// False at the end of the file.
ALWAYS_INLINE bool advance(struct reader *reader, struct stream_file *file, struct batch *batch)
{
	struct ctf_stream *stream = &file->stream;
	size_t start = file_position(file);

	if (unlikely(file->is_at_packet_start)) {
		begin_packet(reader, file, batch);
	} else {
		if (unlikely(!file->packet || file->packet_batch != reader->batch_count)) {
			file->packet = ctf_share_packet(stream, batch);
			file->packet_batch = reader->batch_count;
		}
		ctf_add_event(&reader->maker, stream, file->packet, batch);
	}
	if (unlikely(!stream->event))
		file->is_at_packet_start = ctf_stream_next_packet(stream);
	reader->source.bytes_read += file_position(file) - start;
	return stream->event || file->is_at_packet_start;
}

static bool has_room(const struct batch *batch)
{
	return !batch->count ||
	       (!batch_is_full(batch) && batch->count + CTF_EVENTS_AT_ONCE <= BATCH_CAPACITY);
}

static void note_losses(const struct trace *trace, uint64_t count, const char *unit)
{
	if (count)
		trace_note(trace,
			   "%s: the tracer discarded %" PRIu64 " %s%s; "
			   "`script --json --show-lost-events` shows where",
			   trace->path, count, unit, count == 1 ? "" : "s");
}

static struct error *read_batch(struct source *source, struct batch *batch)
{
	struct reader *reader = CONTAINER_OF(source, struct reader, source);

	if (!reader->heap.count)
		return NULL;
	reader->batch_count++;
	while (reader->heap.count && has_room(batch)) {
		struct stream_file *file = reader->heap.items->item;

		if (advance(reader, file, batch))
			heap_update_top(&reader->heap, due_time(file));
		else
			heap_pop(&reader->heap);
	}
	if (source->bytes_read >= reader->next_release)
		release_pages(reader);
	if (!reader->heap.count) {
		note_losses(source->trace, reader->lost_events, "event");
		note_losses(source->trace, reader->lost_packets, "packet");
	}
	return NULL;
}

// ---- Opening

static void add_file(struct reader *reader, size_t folder, const struct input *input)
{
	struct stream_file *file = NEW(struct stream_file);

	ctf_stream_init(&file->stream, input, reader->layouts.by_folder[folder],
			reader->source.trace);
	file->folder = folder;
	file->index = reader->files.count;
	file->history = &file->own_history;
	vector_push(&reader->files, file);
	reader->source.bytes_total += input->content.size;
}

// Between events of equal time, this is babeltrace2's order.
static int compare_files(const void *a, const void *b)
{
	const struct stream_file *first = *(struct stream_file *const *)a;
	const struct stream_file *second = *(struct stream_file *const *)b;
	int order = memcmp(first->stream.layout->metadata.uuid,
			   second->stream.layout->metadata.uuid, CTF_UUID_SIZE);

	order = order ? order : COMPARE(first->class_id, second->class_id);
	order = order ? order : COMPARE(first->id, second->id);
	return order ? order : COMPARE(first->index, second->index);
}

static bool is_same_stream(const struct stream_file *a, const struct stream_file *b)
{
	return a->is_at_packet_start && b->is_at_packet_start && a->stream.cls == b->stream.cls &&
	       a->stream.cls->role_bits[CTF_STREAM_ID] && a->id == b->id &&
	       (a->stream.layout->metadata.has_uuid || a->folder == b->folder);
}

static void start_merge(struct reader *reader)
{
	vector_each(each, &reader->files) {
		struct stream_file *file = *each;

		file->is_at_packet_start = ctf_stream_next_packet(&file->stream);
		file->class_id = file->stream.decoder.slots[CTF_STREAM_CLASS_ID];
		file->id = file->stream.decoder.slots[CTF_STREAM_ID];
		input_release(file->stream.input, file->stream.input->content);
	}
	vector_sort(&reader->files, compare_files);
	for (size_t i = 0; i < reader->files.count; i++) {
		struct stream_file *file = reader->files.items[i];

		if (i && is_same_stream(file, reader->files.items[i - 1]))
			file->history = reader->files.items[i - 1]->history;
		if (file->is_at_packet_start)
			heap_push(&reader->heap, (struct heap_entry){ due_time(file), i, file });
	}
}

static void destroy(struct source *source)
{
	struct reader *reader = CONTAINER_OF(source, struct reader, source);

	vector_each(file, &reader->files) {
		ctf_stream_deinit(&(*file)->stream);
		free(*file);
	}
	vector_deinit(&reader->files);
	ctf_layout_set_deinit(&reader->layouts);
	vector_deinit(&reader->heap);
	ctf_event_maker_deinit(&reader->maker);
	ctf_folders_deinit(&reader->folders);
	free(reader);
}

struct error *ctf_source_open(const char *path, struct ctf_folders *folders,
			      struct catalog *catalog, struct source **ret)
{
	struct reader *reader = NEW(struct reader);

	reader->source = (struct source){ .trace = trace_create(catalog, path, "CTF"),
					  .read = read_batch,
					  .destroy = destroy };
	reader->folders = *folders;
	*folders = (struct ctf_folders){ 0 };
	struct error *error =
		ctf_layout_set_compile(&reader->layouts, &reader->folders, reader->source.trace);

	if (error) {
		destroy(&reader->source);
		return error;
	}
	ctf_describe(reader->source.trace, reader->layouts.usable.items,
		     reader->layouts.usable.count);
	for (size_t i = 0; i < reader->folders.count; i++)
		if (reader->layouts.by_folder[i])
			vector_each(input, &reader->folders.items[i].streams)
				add_file(reader, i, input);
	ctf_event_maker_init(&reader->maker, reader->source.trace);
	start_merge(reader);
	*ret = &reader->source;
	return NULL;
}

// Any folder may have traces somewhere below it. A metadata file stands for its folder.
static bool recognise(const struct input *input)
{
	return input->kind == INPUT_DIRECTORY ||
	       text_is(text_base_name(text_of(input->path)), CTF_METADATA_NAME);
}

static struct error *open_input(struct input *input, const struct source_options *options,
				struct source **ret)
{
	CLEANUP(ctf_folders_deinit) struct ctf_folders folders = { 0 };
	AUTO_FREE char *path = copy_string(input->path);

	TRY(ctf_folders_find(&folders, input->kind == INPUT_DIRECTORY ? path : dirname(path)));
	return ctf_source_open(input->path, &folders, options->catalog, ret);
}

const struct format ctf_format = { .name = "CTF", .recognise = recognise, .open = open_input };
