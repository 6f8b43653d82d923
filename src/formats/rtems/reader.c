#include "formats/rtems/reader.h"

#include <inttypes.h>

#include "formats/rtems/player.h"

struct reader {
	struct source source;
	const struct input *input;
	rtems_dumps dumps;
	VECTOR(struct rtems_stream) streams;
	struct rtems_classes classes;
	size_t played_count;
	uint64_t played_size;
	struct rtems_player *player; // NULL between streams
	uint64_t released_at;        // `bytes_read` when the input's pages were last dropped
};

// The application and the kernel are one program, at the addresses that it was linked for.
static const struct mapping_change whole_memory = MAPPING_OF_EVERYTHING("[rtems]");

static void start_stream(struct reader *reader, struct batch *batch)
{
	if (!reader->played_count)
		batch_add(batch, reader->classes.mapping)->mapping = &whole_memory;
	reader->player =
		rtems_player_create(&reader->streams.items[reader->played_count], &reader->classes);
}

static void finish_stream(struct reader *reader)
{
	rtems_player_advise(reader->player);
	rtems_player_destroy(reader->player);
	reader->player = NULL;
	reader->played_count++;
	reader->played_size = reader->source.bytes_read;
}

static struct error *reader_read(struct source *source, struct batch *batch)
{
	struct reader *reader = CONTAINER_OF(source, struct reader, source);

	while (!batch->count && reader->played_count < reader->streams.count) {
		if (!reader->player)
			start_stream(reader, batch);
		rtems_player_fill(reader->player, source->order != ORDER_BY_TIME, batch);
		source->bytes_read = reader->played_size + rtems_player_progress(reader->player);
		if (!batch->count)
			finish_stream(reader);
	}
	if (source->bytes_read - reader->released_at >= RTEMS_RESIDENT_SIZE) {
		input_release(reader->input, reader->input->content);
		reader->released_at = source->bytes_read;
	}
	return NULL;
}

static void reader_destroy(struct source *source)
{
	struct reader *reader = CONTAINER_OF(source, struct reader, source);

	rtems_player_destroy(reader->player);
	vector_each(stream, &reader->streams)
		rtems_stream_deinit(stream);
	vector_deinit(&reader->streams);
	rtems_dumps_deinit(&reader->dumps);
	free(reader);
}

static void describe_trace(struct trace *trace, const struct rtems_stream *stream, size_t count)
{
	static const char *const string_names[RTEMS_STRING_COUNT] = {
		NULL, "multilib", "BSP", "revision", "tools",
	};
	struct arena *arena = &trace->arena;

	trace->form = arena_printf(arena, "version %u%s", stream->version,
				   stream->dump->line ? ", in a console log" : "");
	trace->big_endian = stream->encoding.big_endian;
	trace->word_size = stream->encoding.data_size;
	trace->cpu_count = stream->processor_count;
	trace->os_name = "RTEMS";
	trace->idle_name = "IDLE";
	trace->clock.name = "monotonic";
	if (*stream->strings[0])
		trace->machine = arena_string(arena, text_of(stream->strings[0]));
	for (size_t i = 1; i < RTEMS_STRING_COUNT; i++)
		if (*stream->strings[i])
			trace_add_property(trace, string_names[i], stream->strings[i]);
	trace_add_property(trace, "counter",
			   arena_printf(arena, "%" PRIu32 " Hz", stream->frequency));
	trace_add_property(trace, "ring size",
			   arena_printf(arena, "%" PRIu32 " items", stream->ring_size));
	if (count > 1)
		trace_note(
			trace,
			"%s: holds %zu dumps, which follow one another, each with its own uptime",
			trace->path, count);
}

static struct error *index_streams(struct reader *reader)
{
	struct trace *trace = reader->source.trace;

	vector_each(dump, &reader->dumps) {
		struct rtems_stream *stream =
			vector_slot(&reader->streams, dump - reader->dumps.items);
		struct error *error = rtems_stream_init(stream, dump, reader->classes.is_raw,
							reader->input, trace);

		if (dump->line)
			error = error_within(error, "line %zu", dump->line);
		TRY(error_within(error, "%s", trace->path));
		rtems_classes_add(&reader->classes, stream);
		reader->source.bytes_total += dump->content.size;
	}
	describe_trace(trace, reader->streams.items, reader->streams.count);
	return NULL;
}

static struct error *rtems_open(struct input *input, const struct source_options *options,
				struct source **ret)
{
	TRY(input_load(input));
	struct reader *reader = NEW(struct reader);
	struct trace *trace = trace_create(options->catalog, input->path, rtems_format.name);

	reader->source =
		(struct source){ .trace = trace, .read = reader_read, .destroy = reader_destroy };
	reader->input = input;
	rtems_classes_init(&reader->classes, trace, options->raw_fields);
	struct error *error = rtems_find_dumps(trace, input->content, &reader->dumps);

	if (!error)
		error = index_streams(reader);
	if (error)
		reader_destroy(&reader->source);
	else
		*ret = &reader->source;
	return error;
}

static bool rtems_recognise(const struct input *input)
{
	return rtems_input_has_dump(input->content);
}

const struct format rtems_format = {
	.name = "RTEMS",
	.recognise = rtems_recognise,
	.open = rtems_open,
};
