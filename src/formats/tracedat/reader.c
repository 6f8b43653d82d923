// Reads trace-cmd's trace.dat: the kernel's mapping and the names of threads first, then the
// CPUs' events merged by time.
#include "base/escape.h"
#include "base/heap.h"
#include "base/text.h"
#include "formats/tracedat/classes.h"
#include "formats/tracedat/stream.h"
#include "formats/tracedat/tracedat.h"

// Places in a batch that one step may fill: a loss, its event, and the exit that follows it.
#define BATCH_RESERVE 3

struct reader {
	struct source source;
	struct container container;
	struct stream *streams;
	struct heap pending;                 // the streams that have an event, by its time
	VECTOR(struct ring_class *) classes; // by id
	struct event_class *mapping_class, *comm_class, *lost_class, *text_class;
	bool has_started;
	struct text command_lines, latency_text; // what is left of them
};

static void add_kernel_mapping(struct reader *reader, struct batch *batch)
{
	static const struct mapping_change everything = MAPPING_OF_EVERYTHING(KERNEL_NAME);
	struct event *event = batch_add(batch, reader->mapping_class);

	event->mode = MODE_KERNEL;
	event->mapping = &everything;
}

// Each line is "TID NAME". The kernel keeps only a thread's last name.
static void add_thread_names(struct reader *reader, struct batch *batch)
{
	struct text line;
	uint64_t tid;

	while (!batch_is_full(batch) && text_next_line(&reader->command_lines, &line)) {
		if (!text_consume_unsigned(&line, 10, &tid) || tid > INT32_MAX ||
		    !text_consume(&line, TEXT(" ")) || text_is(line, "<...>"))
			continue;
		struct task_change change = { .pid = -1,
					      .tid = (int32_t)tid,
					      .other_pid = -1,
					      .other_tid = -1,
					      .comm = line };
		struct event *event = batch_add(batch, reader->comm_class);

		event->tid = change.tid;
		event->has = HAS_TID;
		event->task_change = arena_copy(&batch->arena, &change, sizeof(change));
	}
}

static void add_latency_text(struct reader *reader, struct batch *batch)
{
	struct text line;

	while (!batch_is_full(batch) && text_next_line(&reader->latency_text, &line))
		batch_add(batch, reader->text_class)->payload = bytes_of_text(line);
}

static const struct ring_class *first_class_of(struct reader *reader, const struct stream *stream,
					       uint16_t id)
{
	struct ring_class *cls = ring_class_create(&reader->container, id);

	*vector_slot(&reader->classes, id) = cls;
	if (!cls->cls.tracepoint)
		trace_damage(reader->source.trace,
			     container_offset(&reader->container, stream->place),
			     "the file has no format for events of type %u; they are left out", id);
	return cls;
}

ALWAYS_INLINE const struct ring_class *class_of(struct reader *reader, const struct stream *stream)
{
	struct cursor cursor = cursor_over(stream->event, reader->container.ring.big_endian);
	uint16_t id = cursor_u16(&cursor);

	if (likely(id < reader->classes.count && reader->classes.items[id]))
		return reader->classes.items[id];
	return first_class_of(reader, stream, id);
}

ALWAYS_INLINE struct event *add_from(struct reader *reader, const struct stream *stream,
				     const struct event_class *cls, struct batch *batch)
{
	struct event *event = batch_add(batch, cls);

	event->time = stream->time;
	event->cpu = stream->source.cpu;
	event->has = event->cpu < 0 ? HAS_TIME : HAS_TIME | HAS_CPU;
	event->format_flags = stream->source.instance;
	event->offset = container_offset(&reader->container, stream->place);
	return event;
}

ALWAYS_INLINE void add_event(struct reader *reader, const struct stream *stream,
			     const struct ring_class *cls, struct batch *batch)
{
	struct event *event = add_from(reader, stream, &cls->cls, batch);

	event->mode = (uint8_t)cls->mode;
	event->payload = stream->event;
	if (stream->source.is_compressed)
		event->payload.data =
			arena_copy(&batch->arena, stream->event.data, stream->event.size);
	if (likely(cls->pid)) {
		event->tid = (int32_t)field_number(cls->pid, stream->event, cls->cls.big_endian);
		event->has |= HAS_TID;
	}
	if (unlikely(cls->address || cls->callers))
		ring_class_locate(cls, event, &batch->arena);
}

// A function's entry and an exit right after it stay in one batch, to be printed as one line.
ALWAYS_INLINE bool batch_takes(const struct batch *batch, const struct stream *stream,
			       const struct ring_class *cls)
{
	if (likely(batch->count + BATCH_RESERVE <= BATCH_CAPACITY &&
		   batch->arena.used < BATCH_ARENA_LIMIT))
		return true;
	return cls->is_graph_exit && !stream->follows_loss && batch->count < BATCH_CAPACITY &&
	       batch->events[batch->count - 1].cls != &cls->cls;
}

static void add_events(struct reader *reader, struct batch *batch)
{
	// With several instances, a CPU has several streams.
	bool takes_turns = reader->source.order == ORDER_BY_TIME ||
			   reader->container.data->instances.count > 1;

	while (reader->pending.count) {
		struct stream *stream = reader->pending.items[0].item;
		const struct ring_class *cls = class_of(reader, stream);

		if (!batch_takes(batch, stream, cls))
			return;
		if (unlikely(stream->follows_loss)) {
			add_from(reader, stream, reader->lost_class, batch)->lost =
				stream->lost_count;
			stream->follows_loss = false;
			stream->lost_count = 0;
		}
		if (unlikely(stream->event.size < cls->least_size))
			trace_damage(reader->source.trace,
				     container_offset(&reader->container, stream->place),
				     "an event is too short for its header, and is left out");
		else if (likely(cls->cls.tracepoint))
			add_event(reader, stream, cls, batch);
		if (unlikely(!stream_advance(stream, &reader->container)))
			heap_pop(&reader->pending);
		else if (takes_turns)
			heap_update_top(&reader->pending, stream->time);
	}
}

static void start(struct reader *reader, struct batch *batch)
{
	reader->has_started = true;
	add_kernel_mapping(reader, batch);
	for (size_t i = 0; i < reader->container.cpus.count; i++) {
		struct stream *stream = &reader->streams[i];

		if (stream_advance(stream, &reader->container))
			heap_push(&reader->pending, (struct heap_entry){ stream->time, i, stream });
	}
}

static struct error *read_batch(struct source *source, struct batch *batch)
{
	struct reader *reader = CONTAINER_OF(source, struct reader, source);

	if (!reader->has_started)
		start(reader, batch);
	add_thread_names(reader, batch);
	add_latency_text(reader, batch);
	if (!reader->command_lines.length)
		add_events(reader, batch);

	source->bytes_read = 0;
	for (size_t i = 0; i < reader->container.cpus.count; i++)
		source->bytes_read +=
			(uint64_t)(reader->streams[i].place - reader->streams[i].source.bytes.data);
	return NULL;
}

static void destroy(struct source *source)
{
	struct reader *reader = CONTAINER_OF(source, struct reader, source);

	for (size_t i = 0; reader->streams && i < reader->container.cpus.count; i++)
		stream_deinit(&reader->streams[i]);
	free(reader->streams);
	vector_deinit(&reader->pending);
	vector_deinit(&reader->classes);
	container_deinit(&reader->container);
	free(reader);
}

static void print_text(const struct event *event, const struct print_context *context UNUSED,
		       struct buffer *out)
{
	buffer_plain(out, text_of_bytes(event->payload));
}

static void add_own_classes(struct reader *reader, struct trace *trace)
{
	static const struct field text = { .name = "text",
					   .kind = FIELD_STRING,
					   .placement = PLACED_TRAILING };

	reader->mapping_class = trace_new_class(trace, EVENT_MAPPING, "MMAP");
	reader->comm_class = trace_new_class(trace, EVENT_COMM, "COMM");
	reader->lost_class = trace_new_class(trace, EVENT_LOST, "LOST");
	if (reader->latency_text.length) {
		reader->text_class = trace_new_class(trace, EVENT_SAMPLE, "ftrace:latency");
		reader->text_class->fields = &text;
		reader->text_class->field_count = 1;
		reader->text_class->methods.print = print_text;
	}
}

static struct error *open_reader(struct input *input, const struct source_options *options,
				 struct source **ret)
{
	TRY(input_load(input));
	struct reader *reader = NEW(struct reader);
	struct container *container = &reader->container;
	struct trace *trace = trace_create(options->catalog, input->path, tracedat_format.name);
	struct error *error = container_init(container, input, trace);

	reader->source = (struct source){ .trace = trace, .read = read_batch, .destroy = destroy };
	if (error) {
		destroy(&reader->source);
		return error_within(error, "%s", input->path);
	}
	trace->style = STYLE_FTRACE;
	trace->any_future_class = any_described_class;
	trace->idle_name = "<idle>";
	if (trace->clock.counts_ticks)
		trace_note(
			trace,
			"%s: its clock counts ticks of unknown length; read any time or duration as ticks, not nanoseconds",
			input->path);
	reader->command_lines = container->data->command_lines;
	reader->latency_text = container->latency_text;
	add_own_classes(reader, trace);
	reader->streams = allocate(container->cpus.count, sizeof(*reader->streams));
	for (size_t i = 0; i < container->cpus.count; i++) {
		stream_init(&reader->streams[i], container, container->cpus.items[i]);
		reader->source.bytes_total += container->cpus.items[i].bytes.size;
	}
	*ret = &reader->source;
	return NULL;
}

static bool recognise(const struct input *input)
{
	return text_starts_with(text_of_bytes(bytes_slice(input->content, 0, 16)),
				TEXT(TRACING_MAGIC));
}

const struct format tracedat_format = { "trace.dat", recognise, open_reader };
