// `script` in perf's layout.
#include "base/escape.h"
#include "base/padded.h"
#include "event/per_worker.h"
#include "views/script/perf_details.h"

#define COMM_WIDTH 16
#define PREFETCH_DISTANCE 4
#define LONGEST_NUMBERS 96 // pid, tid, CPU, time and period, with what lies between them
#define DEFAULT_LABEL (COLUMN_SYM | COLUMN_SYMOFF | COLUMN_DSO)
#define OFFSET_COLUMNS (COLUMN_DSOFF | COLUMN_SRCLINE | COLUMN_BRSTACKOFF) // show one in the module
#define LABEL_COLUMNS (DEFAULT_LABEL | COLUMN_DSOFF)

// How one class is printed.
struct plan {
	bool is_made, is_shown;
	bool pads_comm; // not before a stack
	unsigned columns;
	struct text name; // padded, with its colon
};

struct plans {
	VECTOR(struct plan) by_class;
	struct arena arena;
	const struct frame *frames[BATCH_CAPACITY]; // of the batch in hand
};

struct perf_text {
	struct sink sink;
	const struct script_options *options;
	size_t name_width;
	const struct event_class *first_class; // whose columns the other kinds of event take
	bool names_source;
	PER_WORKER(struct plans) plans;
};

// perf aligns the names of a file's events. Other formats list far more than they recorded.
static bool is_perfs_own(const struct event_class *cls)
{
	return cls->methods.read_sample != NULL;
}

static struct plan make_plan(const struct perf_text *view, const struct event_class *cls,
			     struct arena *arena)
{
	const struct script_options *options = view->options;
	const struct event_class *model =
		cls->kind == EVENT_SAMPLE || !view->first_class ? cls : view->first_class;
	struct plan plan = { .is_made = true,
			     .columns = field_choice_columns(options->fields, model,
							     !options->hide_stacks) };
	AUTO_BUFFER name = { 0 };

	plan.is_shown =
		cls->kind == EVENT_SAMPLE ? plan.columns != 0 : script_shows_class(options, cls);
	plan.pads_comm = options->hide_stacks || !(plan.columns & COLUMN_IP) ||
			 !(model->sample_parts & SAMPLE_CALLCHAIN);
	if (cls->kind != EVENT_SAMPLE) {
		plan.columns &= ~(unsigned)COLUMN_PERIOD;
		plan.name = cls->name.plain;
	} else if (plan.columns & COLUMN_EVENT) {
		buffer_text_right(&name, cls->name.plain, is_perfs_own(cls) ? view->name_width : 0);
		buffer_string(&name, ": ");
		plan.name = arena_text(arena, buffer_as_text(&name));
	}
	return plan;
}

// Leaves out the columns that this event's header has nothing for.
ALWAYS_INLINE unsigned recorded_columns(const struct event *event)
{
	unsigned has = event->has;

	return ~((has & HAS_TID ? 0U : COLUMN_COMM | COLUMN_TID) |
		 (has & HAS_PID ? 0U : COLUMN_PID) | (has & HAS_CPU ? 0U : COLUMN_CPU) |
		 (has & HAS_TIME ? 0U : COLUMN_TIME) | (has & HAS_PERIOD ? 0U : COLUMN_PERIOD) |
		 (has & (HAS_IP | HAS_CHAIN) ? 0U : COLUMN_IP));
}

ALWAYS_INLINE char *put_char(char *to, char character)
{
	*to = character;
	return to + 1;
}

ALWAYS_INLINE char *put_thread(char *to, const struct event *event, unsigned columns,
			       bool pads_comm)
{
	if (columns & COLUMN_COMM) {
		struct text comm = event->task->comm->plain;

		if (pads_comm)
			to = put_spaces(to, COMM_WIDTH - (ptrdiff_t)comm.length);
		to = put_char(put_text(to, comm), ' ');
	}
	if (columns & COLUMN_PID && columns & COLUMN_TID) {
		char *tid = put_char(put_signed_right(to, event->pid, 7), '/');

		to = put_signed(tid, event->tid);
		to = put_char(put_spaces(to, 7 - (to - tid)), ' ');
	} else if (columns & (COLUMN_PID | COLUMN_TID)) {
		to = put_char(
			put_signed_right(to, columns & COLUMN_PID ? event->pid : event->tid, 7),
			' ');
	}
	if (columns & COLUMN_CPU) {
		to = put_char(to, '[');
		to = event->cpu < 0 ? put_text(to, TEXT("-01"))
				    : put_unsigned_zeros(to, (uint32_t)event->cpu, 3);
		to = put_text(to, TEXT("] "));
	}
	return to;
}

// Up to and including the event's name.
ALWAYS_INLINE void print_start(const struct line *line, const struct plan *plan, uint64_t time)
{
	const struct event *event = line->event;
	struct buffer *out = &line->worker->out;
	size_t room =
		COMM_WIDTH + event->task->comm->plain.length + LONGEST_NUMBERS + plan->name.length;
	char *to = put_thread(buffer_reserve(out, room), event, line->columns, plan->pads_comm);

	if (unlikely(line->columns & (COLUMN_MISC | COLUMN_TOD))) {
		buffer_commit(out, to);
		print_flags_and_date(line);
		to = buffer_reserve(out, room);
	}
	if (line->columns & COLUMN_TIME)
		to = put_text(put_seconds(to, time, 5, line->options->nanoseconds), TEXT(": "));
	if (line->columns & COLUMN_PERIOD)
		to = put_char(put_unsigned_right(to, event->period, 10), ' ');
	buffer_commit(out, put_text(to, plan->name));
}

ALWAYS_INLINE void print_place(const struct line *line, char before, uint64_t address,
			       const struct frame *frame, bool ends_line)
{
	struct buffer *out = &line->worker->out;
	bool is_labelled = likely((line->columns & LABEL_COLUMNS) == DEFAULT_LABEL) &&
			   (likely(!(line->columns & COLUMN_SRCLINE)) || !frame->is_inlined);
	struct text label = is_labelled ? frame_label(line->worker->resolver, frame) : TEXT("");
	char *to = put_hex_right(put_char(buffer_reserve(out, 20 + label.length), before), address,
				 16);

	if (is_labelled)
		to = put_padded(put_char(to, ' '), label);
	if (unlikely(!is_labelled || line->columns & COLUMN_SRCLINE)) {
		buffer_commit(out, to);
		(is_labelled ? print_frame_source : print_frame_columns)(line, frame);
		to = buffer_reserve(out, 1);
	}
	buffer_commit(out, ends_line ? put_char(to, '\n') : to);
}

ALWAYS_INLINE bool shows_stack(const struct script_options *options, unsigned columns,
			       const struct event *event)
{
	return columns & COLUMN_IP && event->has & HAS_CHAIN && !options->hide_stacks;
}

static void print_stack(const struct line *line)
{
	struct stack stack = unwind(line->worker->unwinder, line->event, &line->options->stack);

	buffer_char(&line->worker->out, '\n');
	for (size_t i = 0; i < stack.depth; i++)
		__builtin_prefetch(stack.entries[i].frame->label);
	for (size_t i = 0; i < stack.depth; i++)
		print_place(line, '\t', stack.entries[i].address, stack.entries[i].frame, true);
}

ALWAYS_INLINE void print_sample(const struct line *line, const struct frame *frame)
{
	const struct event *event = line->event;
	struct worker *worker = line->worker;

	if (line->columns & COLUMN_TRACE && unlikely(line->options->raw_fields))
		values_print(&worker->out, event_values(event, &worker->scratch),
			     event->cls->field_count);
	else if (line->columns & COLUMN_TRACE)
		event_print(event, &worker->print, &worker->out);
	if (unlikely(line->columns & COLUMNS_BEFORE_PLACE))
		print_columns_before_place(line);
	if (shows_stack(line->options, line->columns, event))
		print_stack(line);
	else if (frame)
		print_place(line, ' ', event->ip, frame, false);
	if (unlikely(line->columns & COLUMNS_AFTER_PLACE))
		print_columns_after_place(line);
}

// The time that the time column counts from, which for --deltatime moves on with each sample.
ALWAYS_INLINE uint64_t shown_time(const struct script_options *options, const struct event *event,
				  uint64_t *origin)
{
	uint64_t time = event->time - MIN(event->time, *origin);

	if (unlikely(options->delta_time) && event->cls->kind == EVENT_SAMPLE &&
	    event->has & HAS_TIME)
		*origin = event->time;
	return time;
}

// Makes the plans, and finds each lone address's frame. In a pass of its own, the cache misses of
// many events overlap.
static void prepare(const struct perf_text *view, struct plans *plans, struct worker *worker,
		    const struct batch *batch)
{
	for (size_t i = 0; i < batch->count; i++) {
		const struct event *event = &batch->events[i];
		struct plan *plan = vector_slot(&plans->by_class, event->cls->index);

		if (unlikely(!plan->is_made))
			*plan = make_plan(view, event->cls, &plans->arena);
		plans->frames[i] = NULL;
		if (plan->columns & COLUMN_IP && event->has & HAS_IP &&
		    !shows_stack(view->options, plan->columns, event)) {
			plans->frames[i] =
				resolve(worker->resolver, event->task, event->mode, event->ip);
			__builtin_prefetch(plans->frames[i]);
		}
	}
}

static void process(struct sink *sink, struct worker *worker, const struct batch *batch)
{
	struct perf_text *view = CONTAINER_OF(sink, struct perf_text, sink);
	const struct script_options *options = view->options;
	struct plans *plans = per_worker_get(&view->plans, worker);
	uint64_t origin = !sink->needs_earlier_times                         ? 0
			  : options->delta_time && batch->has_earlier_sample ? batch->previous_time
									     : batch->first_time;

	prepare(view, plans, worker, batch);
	for (size_t i = 0; i < batch->count; i++) {
		const struct event *event = &batch->events[i];
		const struct plan *plan = &plans->by_class.items[event->cls->index];

		if (i + PREFETCH_DISTANCE < batch->count && plans->frames[i + PREFETCH_DISTANCE])
			__builtin_prefetch(plans->frames[i + PREFETCH_DISTANCE]->label);
		if (event->has & HAS_CHAIN)
			resolver_look_ahead(worker->resolver, batch, event);
		if (unlikely(!plan->is_shown))
			continue;
		struct line line = { options, worker, event,
				     plan->columns & recorded_columns(event) };

		if (unlikely(view->names_source)) {
			buffer_plain(&worker->out, text_of(event->cls->trace->path));
			buffer_string(&worker->out, ": ");
		}
		print_start(&line, plan, shown_time(options, event, &origin));
		if (likely(event->cls->kind == EVENT_SAMPLE))
			print_sample(&line, plans->frames[i]);
		else
			script_print_bookkeeping(event, worker);
		buffer_char(&worker->out, '\n');
	}
}

static void plans_deinit(struct plans *plans)
{
	vector_deinit(&plans->by_class);
	arena_deinit(&plans->arena);
}

static void destroy(struct sink *sink)
{
	struct perf_text *view = CONTAINER_OF(sink, struct perf_text, sink);

	per_worker_deinit(&view->plans, plans_deinit);
	free(view);
}

struct sink *perf_text_sink_create(const struct script_options *options,
				   const struct catalog *catalog, struct output *output)
{
	struct perf_text *view = NEW(struct perf_text);

	view->sink =
		(struct sink){ .kinds = options->shown_records ? ALL_KINDS : KIND(EVENT_SAMPLE),
			       .needs_earlier_times = options->relative_time || options->delta_time,
			       .merges_nameless =
				       !field_choice_has(options->fields, OFFSET_COLUMNS),
			       .output = output,
			       .process = process,
			       .destroy = destroy };
	view->options = options;
	view->names_source = catalog->traces.count > 1;
	vector_each(cls, &catalog->classes) {
		if ((*cls)->kind != EVENT_SAMPLE)
			continue;
		view->first_class = view->first_class ? view->first_class : *cls;
		if (is_perfs_own(*cls))
			view->name_width = MAX(view->name_width, (*cls)->name.plain.length);
	}
	return &view->sink;
}
