// `trace-cmd report`'s layout, for any input:
//
//   [instance: ]COMM-TID [CPU] SECONDS: event: text
//
// A part that an event lacks is left out. All that comes before the time is rendered once for
// each thread and CPU, and the event's name once for each class.
#include "base/escape.h"
#include "event/per_worker.h"
#include "tracepoint/plan.h"
#include "tracepoint/tracing_data.h"
#include "views/script/ftrace_tracers.h"
#include "views/script/script.h"

#define HEAD_CACHE_SIZE 256 // a power of two
#define NAME_COLUMN_WIDTH 21
#define TIME_ROOM 48

// The bits of common_flags.
enum interrupt_flag {
	FLAG_INTERRUPTS_OFF = 0x01,
	FLAG_INTERRUPTS_UNKNOWN = 0x02,
	FLAG_NEEDS_RESCHEDULE = 0x04,
	FLAG_HARD_INTERRUPT = 0x08,
	FLAG_SOFT_INTERRUPT = 0x10,
};

struct line_class {
	struct text label; // "name:    "; it has no data until the class is met
	struct tracer_class tracer;
	const struct field *flags, *preempt_count;
	bool counts_ticks;
};

struct head {
	const struct task *task;
	uint64_t place; // the rest of what decides the text
	struct buffer text;
};

struct ftrace_worker {
	VECTOR(struct line_class) classes; // by index
	struct head heads[HEAD_CACHE_SIZE];
	struct arena arena;
};

struct ftrace_sink {
	struct sink sink;
	const struct script_options *options;
	const struct catalog *catalog;
	size_t instance_width; // of the longest name
	PER_WORKER(struct ftrace_worker) workers;
};

static void describe_class(const struct ftrace_sink *sink, const struct event_class *cls,
			   struct arena *arena, struct line_class *ret)
{
	AUTO_BUFFER label = { 0 };

	buffer_plain(&label, class_short_name(cls));
	buffer_char(&label, ':');
	buffer_pad(&label, 0, NAME_COLUMN_WIDTH);
	buffer_string(&label, sink->options->raw_fields ? "  " : " ");
	ret->label = literal_create(arena, buffer_as_text(&label));
	ret->counts_ticks = cls->trace->clock.counts_ticks;
	if (!sink->options->raw_fields)
		ret->tracer = tracer_class_of(cls);
	if (cls->tracepoint) {
		ret->flags = tracepoint_field(cls->tracepoint, TEXT("common_flags"));
		ret->preempt_count =
			tracepoint_field(cls->tracepoint, TEXT("common_preempt_count"));
	}
}

// Valid until the next call.
ALWAYS_INLINE const struct line_class *line_class_of(const struct ftrace_sink *sink,
						     struct ftrace_worker *own,
						     const struct event_class *cls)
{
	if (unlikely(cls->index >= own->classes.count ||
		     !own->classes.items[cls->index].label.data))
		describe_class(sink, cls, &own->arena, vector_slot(&own->classes, cls->index));
	return &own->classes.items[cls->index];
}

static void print_instance(const struct ftrace_sink *sink, const struct event *event,
			   struct buffer *out)
{
	const struct tracing_data *data = event->cls->trace->tracing_data;
	struct text name = TEXT("");

	if (!sink->instance_width)
		return;
	if (data && event->format_flags < data->instances.count)
		name = data->instances.items[event->format_flags].plain;
	buffer_text_right(out, name, sink->instance_width);
	buffer_string(out, name.length ? ": " : "  ");
}

static void render_head(const struct ftrace_sink *sink, const struct event *event,
			struct buffer *out)
{
	bool is_brief = sink->options->latency_format;

	print_instance(sink, event, out);
	if (event->has & HAS_TID) {
		bool is_idle = !event->tid && event->cls->trace->tracing_data;
		struct text name = is_idle                 ? TEXT("<idle>")
				   : event->task->is_named ? event->task->comm->raw
							   : TEXT("<...>");
		AUTO_BUFFER plain = { 0 };

		buffer_plain(&plain, (struct text){ name.data,
						    is_brief ? MIN(name.length, 8) : name.length });
		buffer_text_right(out, buffer_as_text(&plain), is_brief ? 8 : 16);
		buffer_printf(out, "-%-5d ", (int)event->tid);
	}
	if (event->has & HAS_CPU)
		buffer_printf(out, is_brief ? "%3d" : "[%03d]", (int)event->cpu);
}

ALWAYS_INLINE struct text head_of(const struct ftrace_sink *sink, struct ftrace_worker *own,
				  const struct event *event)
{
	uint64_t place = (uint64_t)(uint32_t)event->cpu << 32 | (uint32_t)event->format_flags << 8 |
			 (event->has & (HAS_TID | HAS_CPU));
	struct head *head =
		&own->heads[hash_integer((uintptr_t)event->task + place) % HEAD_CACHE_SIZE];

	if (unlikely(head->task != event->task || head->place != place)) {
		head->task = event->task;
		head->place = place;
		head->text.length = 0;
		render_head(sink, event, &head->text);
		// For put_padded, which reads past the end.
		memset(buffer_reserve(&head->text, 0), 0, PUT_SLACK);
	}
	return (struct text){ head->text.data, head->text.length };
}

static char *put_count_digit(char *to, uint64_t count)
{
	*to = '.';
	return count ? put_fixed_hex(to, count, 1) : to + 1;
}

static char *put_latency(char *to, const struct line_class *cls, const struct event *event,
			 bool is_raw)
{
	uint64_t flags = field_number(cls->flags, event->payload, event->cls->big_endian);
	uint64_t counts = field_number(cls->preempt_count, event->payload, event->cls->big_endian);

	if (is_raw)
		return put_hex(put_text(to, TEXT("-0x")), flags);
	*to++ = ".dXd"[flags & (FLAG_INTERRUPTS_OFF | FLAG_INTERRUPTS_UNKNOWN)];
	*to++ = ".N"[!!(flags & FLAG_NEEDS_RESCHEDULE)];
	*to++ = ".hsH"[!!(flags & FLAG_HARD_INTERRUPT) + 2 * !!(flags & FLAG_SOFT_INTERRUPT)];
	// Preemption is disabled to the depth in the low half, and migration to that in the high.
	return put_count_digit(put_count_digit(to, bits_at(counts, 0, 4)), bits_at(counts, 4, 4));
}

ALWAYS_INLINE char *put_time(char *to, const struct line_class *cls, uint64_t time,
			     bool nanoseconds)
{
	*to++ = ' ';
	if (unlikely(cls->counts_ticks))
		to = put_unsigned_right(to, time, 11);
	else
		to = put_seconds(to, nanoseconds ? time : time + 500, 5, nanoseconds);
	return put_text(to, TEXT(": "));
}

ALWAYS_INLINE void print_start(const struct ftrace_sink *sink, struct ftrace_worker *own,
			       const struct line_class *cls, const struct event *event,
			       struct buffer *out)
{
	const struct script_options *options = sink->options;
	struct text head = head_of(sink, own, event);
	char *to =
		put_padded(buffer_reserve(out, head.length + TIME_ROOM + cls->label.length), head);

	if (unlikely(options->latency_format) && cls->flags)
		to = put_latency(to, cls, event, options->raw_fields);
	if (likely(event->has & HAS_TIME))
		to = put_time(to, cls, event->time, options->nanoseconds);
	else if (head.length)
		*to++ = ' ';
	// The lines of a latency tracer's text are all that a trace.dat has without a time.
	if (likely(event->has & HAS_TIME) || event->cls->trace->style != STYLE_FTRACE)
		to = put_padded(to, cls->label);
	buffer_commit(out, to);
}

// The kernel's format for a stack has eight callers, however many the event holds.
static void print_stack(const struct ftrace_sink *sink, struct worker *worker,
			const struct event *event, bool starts_line)
{
	struct stack stack = unwind(worker->unwinder, event, &sink->options->stack);
	struct buffer *out = &worker->out;

	for (size_t i = 0; i < stack.depth; i++) {
		const struct symbol *symbol = stack.entries[i].frame->symbol;

		buffer_string(out, i || starts_line ? "\n\t=> " : "\t=> ");
		if (symbol) {
			buffer_text(out, symbol->name.plain);
		} else {
			buffer_string(out, "0x");
			buffer_hex(out, stack.entries[i].address);
		}
	}
}

// A sample has no fields, only a place.
static void print_place(struct worker *worker, const struct event *event)
{
	const struct frame *frame = resolve(worker->resolver, event->task, event->mode, event->ip);

	buffer_hex(&worker->out, event->ip);
	buffer_char(&worker->out, ' ');
	buffer_text(&worker->out, frame_label(worker->resolver, frame));
}

ALWAYS_INLINE void print_body(const struct ftrace_sink *sink, struct worker *worker,
			      const struct line_class *cls, const struct event *event)
{
	const struct event_class *event_class = event->cls;

	if (unlikely(cls->tracer.kind == TRACER_STACK) && (event->has & HAS_CHAIN) &&
	    !sink->options->hide_stacks)
		print_stack(sink, worker, event, false);
	else if (unlikely(cls->tracer.kind))
		tracer_print(&cls->tracer, event, worker);
	else if (likely(event_class->tracepoint))
		(sink->options->raw_fields ? tracepoint_print_by_name
					   : tracepoint_print)(event, &worker->print, &worker->out);
	else if (!event_class->field_count && (event->has & HAS_IP))
		print_place(worker, event);
	else if (sink->options->raw_fields)
		values_print(&worker->out, event_values(event, &worker->scratch),
			     event_class->field_count);
	else
		event_print(event, &worker->print, &worker->out);

	// The text of a trace.dat's event already shows its chain.
	if (unlikely(event->has & HAS_CHAIN) && !sink->options->hide_stacks &&
	    event_class->trace->style != STYLE_FTRACE)
		print_stack(sink, worker, event, true);
}

static void print_loss(const struct ftrace_sink *sink, const struct event *event,
		       struct buffer *out)
{
	print_instance(sink, event, out);
	if (event->has & HAS_CPU)
		buffer_printf(out, "CPU:%d ", (int)event->cpu);
	buffer_char(out, '[');
	if (event->lost) {
		buffer_unsigned(out, event->lost);
		buffer_char(out, ' ');
	}
	buffer_string(out, "EVENTS DROPPED]\n");
}

// If the next event returns from the call that this one makes, prints both and returns true.
static bool print_as_leaf(const struct ftrace_sink *sink, struct worker *worker,
			  struct tracer_class entry_class, const struct event *entry)
{
	const struct tracer_class *exit_class =
		&line_class_of(sink, sink->workers.items[worker->index], entry[1].cls)->tracer;

	if (!tracer_is_return(&entry_class, entry, exit_class, entry + 1))
		return false;
	tracer_print_leaf(exit_class, entry + 1, worker);
	return true;
}

static void process(struct sink *base, struct worker *worker, const struct batch *batch)
{
	struct ftrace_sink *sink = CONTAINER_OF(base, struct ftrace_sink, sink);
	struct ftrace_worker *own = per_worker_get(&sink->workers, worker);

	worker->print.style = STYLE_FTRACE;
	batch_each(event, batch) {
		if (unlikely(event->cls->kind != EVENT_SAMPLE)) {
			if (event->cls->kind == EVENT_LOST)
				print_loss(sink, event, &worker->out);
			continue;
		}
		const struct line_class *cls = line_class_of(sink, own, event->cls);

		print_start(sink, own, cls, event, &worker->out);
		if (unlikely(cls->tracer.kind == TRACER_GRAPH_ENTRY) &&
		    event + 1 < batch->events + batch->count &&
		    print_as_leaf(sink, worker, cls->tracer, event))
			event++;
		else
			print_body(sink, worker, line_class_of(sink, own, event->cls), event);
		buffer_char(&worker->out, '\n');
	}
}

static struct error *start(struct sink *base, struct worker *worker)
{
	struct ftrace_sink *sink = CONTAINER_OF(base, struct ftrace_sink, sink);

	vector_each(trace, &sink->catalog->traces) {
		const struct tracing_data *data = (*trace)->tracing_data;

		if ((*trace)->cpu_count)
			buffer_printf(&worker->out, "cpus=%u\n", (unsigned)(*trace)->cpu_count);
		for (size_t i = 0; data && i < data->instances.count; i++)
			sink->instance_width =
				MAX(sink->instance_width, data->instances.items[i].plain.length);
	}
	return NULL;
}

static void ftrace_worker_deinit(struct ftrace_worker *own)
{
	for (size_t i = 0; i < HEAD_CACHE_SIZE; i++)
		buffer_deinit(&own->heads[i].text);
	vector_deinit(&own->classes);
	arena_deinit(&own->arena);
}

static void destroy(struct sink *base)
{
	struct ftrace_sink *sink = CONTAINER_OF(base, struct ftrace_sink, sink);

	per_worker_deinit(&sink->workers, ftrace_worker_deinit);
	free(sink);
}

struct sink *ftrace_text_sink_create(const struct script_options *options,
				     const struct catalog *catalog, struct output *output)
{
	struct ftrace_sink *sink = NEW(struct ftrace_sink);

	sink->sink = (struct sink){ .kinds = KIND(EVENT_SAMPLE) | KIND(EVENT_LOST),
				    .merges_nameless = true,
				    .output = output,
				    .start = start,
				    .process = process,
				    .destroy = destroy };
	sink->options = options;
	sink->catalog = catalog;
	return &sink->sink;
}
