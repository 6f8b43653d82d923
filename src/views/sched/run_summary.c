#include "views/sched/run_summary.h"

#include <inttypes.h>
#include <math.h>

#include "views/sched/cells.h"

// Of the runs whose two ends were both recorded.
struct thread_runs {
	const struct timeline_thread *thread; // NULL if it has none
	uint64_t count, total, shortest, longest;
	double mean, squared_deviations; // by Welford's method
	uint64_t asleep, in_io, preempted, delayed;
	uint64_t migration_count;
};

struct input_runs {
	bool has_runs, has_states, has_migrations;
	uint64_t first_time, last_time;
};

void run_summary_deinit(struct run_summary *summary)
{
	vector_deinit(&summary->threads);
	vector_deinit(&summary->inputs);
}

static void add_wait(struct thread_runs *runs, const struct run *run)
{
	uint64_t *kind = run->left_state == 'R'   ? &runs->preempted
			 : run->left_state == 'D' ? &runs->in_io
						  : &runs->asleep;

	*kind += run->has_left ? run->start - run->left : 0;
	runs->delayed += run->has_ready ? run->start - run->ready : 0;
}

void run_summary_add(struct run_summary *summary, const struct run *run)
{
	struct input_runs *input = vector_slot(&summary->inputs, run->thread->trace->index);
	struct thread_runs *runs = vector_slot(&summary->threads, run->thread->index);
	uint64_t length = run->end - run->start;
	double deviation = (double)length - runs->mean;

	input->first_time = input->has_runs ? MIN(input->first_time, run->start) : run->start;
	input->last_time = MAX(input->last_time, run->end);
	input->has_runs = true;
	input->has_states |= run->end_state != '?' && run->end_state != 'R';
	if (!run->has_start)
		return;
	runs->thread = run->thread;
	runs->shortest = runs->count++ ? MIN(runs->shortest, length) : length;
	runs->longest = MAX(runs->longest, length);
	runs->total += length;
	runs->mean += deviation / (double)runs->count;
	runs->squared_deviations += deviation * ((double)length - runs->mean);
	add_wait(runs, run);
}

void run_summary_add_migration(struct run_summary *summary, const struct timeline_thread *thread)
{
	vector_slot(&summary->inputs, thread->trace->index)->has_migrations = true;
	vector_slot(&summary->threads, thread->index)->migration_count++;
}

static void print_heading(struct buffer *out, bool of_waits)
{
	buffer_printf(out, "\n%s summary\n%*s  parent   sched-in     run-time%s\n",
		      of_waits ? "Wait-time" : "Runtime", TASK_NAME_WIDTH, "comm",
		      of_waits ? "      sleep      iowait     preempt       delay"
			       : "    min-run     avg-run     max-run  stddev  migrations");
	buffer_printf(out,
		      "%*s            (count)       (msec)     (msec)      (msec)      (msec)"
		      "       %s\n",
		      TASK_NAME_WIDTH, "", of_waits ? "(msec)" : "%");
	buffer_repeat(out, '-', 117);
	buffer_char(out, '\n');
}

static void print_count(struct buffer *out, bool is_known, uint64_t count)
{
	if (is_known)
		buffer_printf(out, "   %5" PRIu64, count);
	else
		buffer_printf(out, "   %5s", "-");
}

static void print_three(struct buffer *out, bool is_known, uint64_t a, uint64_t b, uint64_t c)
{
	const uint64_t durations[] = { a, b, c };

	for (size_t i = 0; i < ARRAY_LENGTH(durations); i++) {
		print_duration(out, 6, is_known, durations[i]);
		buffer_char(out, ' ');
	}
}

// What perf calls stddev: the standard error of the mean, as a percentage of it.
static double relative_error(const struct thread_runs *runs)
{
	double count = (double)runs->count;

	if (runs->count < 2 || !runs->total)
		return 0;
	return 100 * sqrt(runs->squared_deviations / (count - 1) / count) / runs->mean;
}

static void print_thread(struct buffer *out, const struct thread_runs *runs,
			 const struct input_runs *input, bool of_waits, bool has_wakeups)
{
	AUTO_BUFFER name = { 0 };

	print_task_name(&name, runs->thread);
	buffer_text_right(out, buffer_as_text(&name), TASK_NAME_WIDTH);
	print_count(out, runs->thread->parent_pid >= 0, (uint64_t)runs->thread->parent_pid);
	buffer_printf(out, "  %9" PRIu64 " ", runs->count);
	print_duration(out, 8, true, runs->total);
	if (of_waits) {
		print_three(out, input->has_states, runs->asleep, runs->in_io, runs->preempted);
		print_duration(out, 6, has_wakeups, runs->delayed);
	} else {
		print_three(out, true, runs->shortest, runs->total / runs->count, runs->longest);
		buffer_printf(out, " %5.2f", relative_error(runs));
		print_count(out, input->has_migrations, runs->migration_count);
	}
	buffer_char(out, '\n');
}

// By tid, and idle threads by CPU.
static int64_t rank_of(const struct timeline_thread *thread)
{
	return thread->idle_on ? thread->idle_on->number - TIMELINE_MAX_CPUS : thread->tid;
}

static int compare_threads(const void *left, const void *right)
{
	const struct timeline_thread *a = ((const struct thread_runs *)left)->thread;
	const struct timeline_thread *b = ((const struct thread_runs *)right)->thread;

	if (!a || !b)
		return !a - !b;
	int order = COMPARE(rank_of(a), rank_of(b));

	return order ? order : COMPARE(a->index, b->index);
}

static void print_idle(struct buffer *out, const struct thread_runs *runs, uint64_t window)
{
	buffer_printf(out, "    CPU %2" PRId32 " idle for ", runs->thread->idle_on->number);
	print_duration(out, 6, true, runs->total);
	buffer_printf(out, " msec  (%6.2f%%)\n",
		      100 * (double)runs->total / (double)MAX(window, 1));
}

static void print_input(struct run_summary *summary, const struct sched_view *view,
			const struct trace *trace, bool of_waits, struct buffer *out)
{
	const struct input_runs *input = vector_slot(&summary->inputs, trace->index);
	bool has_wakeups = timeline_coverage(view->timeline, trace)->has_wakeups;
	uint64_t window = input->last_time - input->first_time;
	uint64_t task_count = 0, run_count = 0, run_time = 0;
	AUTO_BUFFER idle = { 0 };

	print_heading(out, of_waits);
	vector_each(runs, &summary->threads) {
		if (!runs->thread || runs->thread->trace != trace)
			continue;
		run_count += runs->count;
		if (runs->thread->idle_on) {
			print_idle(&idle, runs, window);
		} else if (runs->thread->tid) {
			print_thread(out, runs, input, of_waits, has_wakeups);
			task_count++;
			run_time += runs->total;
		}
	}
	if (idle.length)
		buffer_printf(out, "\nIdle stats:\n%s", buffer_terminate(&idle));
	buffer_printf(out,
		      "\n    Total number of unique tasks: %" PRIu64 "\n"
		      "Total number of context switches: %" PRIu64 "\n"
		      "           Total run time (msec): ",
		      task_count, run_count);
	print_duration(out, 2, task_count, run_time);
	buffer_string(out, "\n    Total scheduling time (msec): ");
	print_duration(out, 2, input->has_runs, window);
	if (trace->cpu_count)
		buffer_printf(out, " (x %" PRIu32 ")", trace->cpu_count);
	buffer_char(out, '\n');
}

void run_summary_print(struct run_summary *summary, const struct sched_view *view, bool of_waits,
		       struct buffer *out)
{
	vector_sort(&summary->threads, compare_threads);
	vector_each(trace, &view->catalog->traces)
		if (sched_view_begin_input(view, *trace, out))
			print_input(summary, view, *trace, of_waits, out);
}
