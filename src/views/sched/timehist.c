// `sched timehist`: a line for each run, when it ends.
#include <inttypes.h>

#include "base/escape.h"
#include "unwind/stack.h"
#include "views/sched/cells.h"
#include "views/sched/run_summary.h"

#define PRIORITY_WIDTH 8
#define SCHEDULER_FRAMES 2 // of a switch's stack, which perf allows for and leaves out
#define DURATIONS_WIDTH 34
#define DEFAULT_CPUS_WIDTH 16 // for an input that does not say how many CPUs it has

struct timehist {
	struct sched_view view;
	const struct timehist_options *options;
	struct run_summary summary;
	bool has_heading;
	int input_width; // of the column that names the input; 0 if there is only one
	int cpus_width;  // of the column that draws the CPUs; 0 if there is none
};

static struct timehist *timehist_of(struct timeline_listener *listener)
{
	return CONTAINER_OF(listener, struct timehist, view.listener);
}

// ---- the heading

enum heading_line {
	LINE_NAMES,
	LINE_UNITS,
	LINE_RULES,
};

struct column {
	bool is_shown;
	int gap, width; // a negative width aligns left
	const char *name, *unit;
};

static void print_heading_line(struct buffer *out, const struct column *columns, size_t count,
			       enum heading_line line)
{
	for (const struct column *column = columns; column < columns + count; column++) {
		if (!column->is_shown)
			continue;
		buffer_repeat(out, ' ', column->gap);
		if (line == LINE_RULES)
			buffer_repeat(out, '-', abs(column->width));
		else
			buffer_printf(out, "%*s", column->width,
				      line == LINE_NAMES ? column->name : column->unit);
	}
	buffer_char(out, '\n');
}

static void print_heading(const struct timehist *timehist, struct buffer *out)
{
	AUTO_BUFFER digits = { 0 };

	for (int cpu = 0; cpu < timehist->cpus_width; cpu++)
		buffer_hex(&digits, (unsigned)cpu % 16);
	const struct column columns[] = {
		{ timehist->input_width, 0, -timehist->input_width, "input", "" },
		{ true, !!timehist->input_width, 15, "time", "" },
		{ true, 1, 6, "cpu", "" },
		{ timehist->cpus_width, 2, timehist->cpus_width, buffer_terminate(&digits), "" },
		{ true, 2, -TASK_NAME_WIDTH, "task name", "[tid/pid]" },
		{ timehist->options->shows_priority, 2, -PRIORITY_WIDTH, "prio", "" },
		{ true, 2, 9, "wait time", "(msec)" },
		{ true, 2, 9, "sch delay", "(msec)" },
		{ true, 2, 9, "run time", "(msec)" },
		{ timehist->options->shows_state, 2, 5, "state", "" },
	};

	for (enum heading_line line = LINE_NAMES; line <= LINE_RULES; line++)
		print_heading_line(out, columns, ARRAY_LENGTH(columns), line);
}

// ---- lines

static struct buffer *begin_line(struct timehist *timehist, const struct event *event)
{
	struct buffer *out = &timehist->view.worker->out;

	if (unlikely(!timehist->has_heading))
		print_heading(timehist, out);
	timehist->has_heading = true;
	if (timehist->input_width) {
		size_t start = out->length;

		buffer_plain(out, text_of(event->cls->trace->path));
		buffer_pad(out, start, (size_t)timehist->input_width + 1);
	}
	buffer_seconds(out, event->time, 8, false);
	return out;
}

// The CPU's number, and `symbol` at its place in the drawing.
static void print_cpu(const struct timehist *timehist, struct buffer *out,
		      const struct timeline_cpu *cpu, char symbol)
{
	char *to = put_text(buffer_reserve(out, 16 + (size_t)timehist->cpus_width), TEXT(" ["));

	to = cpu ? put_unsigned_zeros(to, (uint64_t)cpu->number, 4) : put_text(to, TEXT("   -"));
	to = put_text(to, TEXT("]  "));
	if (timehist->cpus_width) {
		char *drawing = to;

		to = put_spaces(to, timehist->cpus_width + 2);
		if (cpu && cpu->number < timehist->cpus_width)
			drawing[cpu->number] = symbol;
	}
	buffer_commit(out, to);
}

static void print_priority(struct buffer *out, const struct run *run)
{
	size_t start = out->length;

	buffer_char(out, ' ');
	if (run->start_priority != NO_PRIORITY && run->end_priority != NO_PRIORITY &&
	    run->start_priority != run->end_priority) {
		buffer_signed(out, run->start_priority);
		buffer_string(out, "->");
	}
	if (run->end_priority == NO_PRIORITY)
		buffer_char(out, '-');
	else
		buffer_signed(out, run->end_priority);
	buffer_pad(out, start, 1 + PRIORITY_WIDTH);
	buffer_char(out, ' ');
}

static void print_next(struct buffer *out, const struct timeline_thread *next)
{
	size_t start = out->length;

	buffer_string(out, " next: ");
	if (next) {
		buffer_text(out, next->comm->plain);
		buffer_char(out, '[');
		buffer_signed(out, next->tid);
	}
	buffer_char(out, next ? ']' : '-');
	buffer_pad(out, start, 1 + TASK_NAME_WIDTH);
}

static bool is_scheduler(struct text name)
{
	return text_equal(name, TEXT("schedule")) || text_equal(name, TEXT("__schedule")) ||
	       text_equal(name, TEXT("preempt_schedule"));
}

static void print_stack(const struct timehist *timehist, struct buffer *out,
			const struct event *event)
{
	struct stack_options options = { timehist->options->max_stack + SCHEDULER_FRAMES, false };
	struct stack stack = unwind(timehist->view.worker->unwinder, event, &options);
	const char *separator = "   ";

	for (size_t i = 0; i < MIN(stack.depth, options.max_depth); i++) {
		const struct symbol *symbol = stack.entries[i].frame->symbol;

		if (symbol && is_scheduler(symbol->name.raw))
			continue;
		buffer_string(out, separator);
		buffer_text(out, symbol ? symbol->name.plain : TEXT("[unknown]"));
		separator = " <- ";
	}
}

static void print_run(struct timehist *timehist, const struct run *run)
{
	const struct timehist_options *options = timehist->options;
	struct buffer *out = begin_line(timehist, run->end_event);
	bool is_idle = !run->thread->tid;

	print_cpu(timehist, out, run->cpu, is_idle ? 'i' : 's');
	size_t start = out->length;

	if (is_idle)
		buffer_string(out, "<idle>");
	else
		print_task_name(out, run->thread);
	buffer_pad(out, start, TASK_NAME_WIDTH);
	buffer_char(out, ' ');
	if (options->shows_priority)
		print_priority(out, run);
	print_duration(out, 6, run->has_left, run->start - run->left);
	print_duration(out, 6, run->has_ready, run->start - run->ready);
	print_duration(out, 6, run->has_start, run->end - run->start);
	if (options->shows_state) {
		buffer_string(out, "     ");
		buffer_char(out, (char)(is_idle ? 'I' : run->end_state));
		buffer_char(out, ' ');
	}
	if (options->shows_next)
		print_next(out, run->next);
	else if (options->shows_wakeups)
		buffer_repeat(out, ' ', 2 + TASK_NAME_WIDTH);
	if (options->shows_stacks && !is_idle && run->end_event->has & HAS_CHAIN)
		print_stack(timehist, out, run->end_event);
	buffer_char(out, '\n');
}

static struct buffer *print_nudge(struct timehist *timehist, const struct nudge *nudge, char symbol,
				  const char *what)
{
	struct buffer *out = begin_line(timehist, nudge->event);

	print_cpu(timehist, out, nudge->cpu, symbol);
	size_t start = out->length;

	print_task_name(out, nudge->by);
	buffer_pad(out, start, TASK_NAME_WIDTH);
	buffer_repeat(out, ' ', 1 + DURATIONS_WIDTH);
	buffer_string(out, what);
	print_task_name(out, nudge->thread);
	return out;
}

// ---- listening

static void on_run(struct timeline_listener *listener, const struct run *run)
{
	struct timehist *timehist = timehist_of(listener);

	if (!run->has_end)
		return;
	if (timehist->options->shows_summary)
		run_summary_add(&timehist->summary, run);
	if (timehist->options->shows_runs)
		print_run(timehist, run);
}

static void on_wakeup(struct timeline_listener *listener, const struct nudge *wakeup)
{
	buffer_char(print_nudge(timehist_of(listener), wakeup, ' ', "awakened: "), '\n');
}

static void on_migration(struct timeline_listener *listener, const struct nudge *migration)
{
	struct timehist *timehist = timehist_of(listener);

	run_summary_add_migration(&timehist->summary, migration->thread);
	if (timehist->options->shows_runs && timehist->options->shows_migrations)
		buffer_printf(print_nudge(timehist, migration, 'm', "migrated: "),
			      " cpu %" PRId32 " => %" PRId32 "\n", migration->from_cpu,
			      migration->to_cpu);
}

static void on_loss(struct timeline_listener *listener, const struct event *event)
{
	struct buffer *out = begin_line(timehist_of(listener), event);

	buffer_string(out, " lost ");
	if (event->lost)
		buffer_printf(out, "%" PRIu64 " ", event->lost);
	buffer_string(out, "events");
	if (event->has & HAS_CPU)
		buffer_printf(out, " on cpu %" PRId32, event->cpu);
	buffer_char(out, '\n');
}

// ---- the sink

static struct error *finish(struct sink *sink, struct worker *worker)
{
	struct timehist *timehist = CONTAINER_OF(sink, struct timehist, view.sink);

	TRY(sched_view_finish(&timehist->view));
	if (timehist->options->shows_summary)
		run_summary_print(&timehist->summary, &timehist->view,
				  timehist->options->shows_state, &worker->out);
	return NULL;
}

static void destroy(struct sink *sink)
{
	struct timehist *timehist = CONTAINER_OF(sink, struct timehist, view.sink);

	run_summary_deinit(&timehist->summary);
	timeline_destroy(timehist->view.timeline);
	free(timehist);
}

static void measure_columns(struct timehist *timehist, const struct catalog *catalog)
{
	vector_each(trace, &catalog->traces) {
		int path_width = (int)MAX(strlen((*trace)->path), strlen("input"));
		uint32_t cpu_count = MIN((*trace)->cpu_count, TIMELINE_MAX_CPUS);
		// perf draws one more than there are.
		int cpus_width = cpu_count ? (int)cpu_count + 1 : DEFAULT_CPUS_WIDTH;

		if (catalog->traces.count > 1)
			timehist->input_width = MAX(timehist->input_width, path_width);
		if (timehist->options->shows_cpus)
			timehist->cpus_width = MAX(timehist->cpus_width, cpus_width);
	}
}

struct sink *timehist_sink_create(const struct sched_setting *setting,
				  const struct timehist_options *options)
{
	struct timehist *timehist = NEW(struct timehist);

	sched_view_init(&timehist->view, setting);
	timehist->view.sink.finish = finish;
	timehist->view.sink.destroy = destroy;
	timehist->view.listener = (struct timeline_listener){
		.on_run = on_run,
		.on_wakeup = options->shows_runs && options->shows_wakeups ? on_wakeup : NULL,
		.on_migration = on_migration,
		.on_loss = options->shows_runs ? on_loss : NULL,
	};
	timehist->options = options;
	measure_columns(timehist, setting->catalog);
	return &timehist->view.sink;
}
