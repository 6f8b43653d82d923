// `sched latency`: how long each thread waited for a CPU once it was ready to run.
#include <inttypes.h>

#include "base/text.h"
#include "views/sched/delays.h"
#include "views/sched/view.h"

#define TASK_WIDTH 24

static const unsigned percents[] = { 50, 90, 99 };

struct totals {
	bool has_run_time;
	uint64_t run_time;
	uint64_t count, delay;
	uint64_t unmeasured_count; // first waits whose start was not recorded
	uint64_t longest, longest_end;
};

struct account {
	const struct timeline_thread *thread; // NULL if it never ran
	struct totals totals;
	struct delays delays;
};

// One thread, or the threads of one name.
struct row {
	const struct account *accounts;
	size_t account_count;
	struct totals totals;
	uint64_t keys[LATENCY_KEY_COUNT];
};

struct latency {
	struct sched_view view;
	const struct latency_options *options;
	VECTOR(struct account) accounts;           // by thread index, until they are sorted
	VECTOR(struct delay_histogram) histograms; // by input
};

// ---- counting

static struct account *account_of(struct latency *latency, const struct timeline_thread *thread)
{
	struct account *account = vector_slot(&latency->accounts, thread->index);

	account->thread = thread;
	return account;
}

static void add_totals(struct totals *into, const struct totals *from)
{
	if (from->count && (!into->count || from->longest > into->longest)) {
		into->longest = from->longest;
		into->longest_end = from->longest_end;
	}
	into->has_run_time |= from->has_run_time;
	into->run_time += from->run_time;
	into->count += from->count;
	into->unmeasured_count += from->unmeasured_count;
	into->delay += from->delay;
}

static void on_dispatch(struct timeline_listener *listener, const struct run *run)
{
	struct latency *latency = CONTAINER_OF(listener, struct latency, view.listener);

	if (!run->thread->tid)
		return;
	bool is_first =
		!vector_slot(&latency->accounts, run->thread->index)->thread && !run->has_left;
	struct account *account = account_of(latency, run->thread);
	uint64_t delay = run->start - run->ready;

	if (!run->has_ready) {
		account->totals.unmeasured_count += is_first;
		return;
	}

	add_totals(&account->totals, &(struct totals){ .count = 1,
						       .delay = delay,
						       .longest = delay,
						       .longest_end = run->start });
	delay_histogram_add(&latency->histograms.items[run->thread->trace->index], delay);
	if (latency->options->shows_percentiles)
		delays_add(&account->delays, delay);
}

static void on_run(struct timeline_listener *listener, const struct run *run)
{
	struct latency *latency = CONTAINER_OF(listener, struct latency, view.listener);

	if (run->thread->tid)
		add_totals(&account_of(latency, run->thread)->totals,
			   &(struct totals){ run->has_start, .run_time = run->end - run->start });
}

// As in perf, so that the tables agree, a thread's unmeasured first wait is counted too.
static uint64_t wait_count(const struct totals *totals)
{
	return totals->count + totals->unmeasured_count;
}

static uint64_t average_delay(const struct totals *totals)
{
	return totals->count ? totals->delay / wait_count(totals) : 0;
}

// ---- ordering

// By input, and then as perf leaves equal rows: the last name or thread first.
static int compare_accounts(const void *left, const void *right)
{
	const struct timeline_thread *a = ((const struct account *)left)->thread;
	const struct timeline_thread *b = ((const struct account *)right)->thread;

	if (!a || !b)
		return !a - !b;
	int order = COMPARE(a->trace->index, b->trace->index);

	order = order ? order : text_compare(b->comm->raw, a->comm->raw);
	return order ? order : COMPARE(b->index, a->index);
}

static int compare_rows(const void *left, const void *right)
{
	const struct row *a = left, *b = right;

	for (size_t i = 0; i < LATENCY_KEY_COUNT; i++)
		if (a->keys[i] != b->keys[i])
			return COMPARE(b->keys[i], a->keys[i]);
	return COMPARE(a->accounts, b->accounts);
}

static void set_keys(struct row *row, const struct latency_options *options)
{
	const struct totals *totals = &row->totals;
	const uint64_t values[] = {
		[LATENCY_BY_AVERAGE] = average_delay(totals),
		[LATENCY_BY_LONGEST] = totals->longest,
		[LATENCY_BY_COUNT] = wait_count(totals),
		[LATENCY_BY_RUN_TIME] = totals->run_time,
		[LATENCY_BY_TID] = (uint64_t)row->accounts->thread->tid,
	};

	for (size_t i = 0; i < options->key_count; i++)
		row->keys[i] = values[options->keys[i]];
}

// Takes the accounts from `first` on that belong in one row.
static struct row gather_row(const struct latency *latency, const struct account *first)
{
	const struct account *end = latency->accounts.items + latency->accounts.count;
	const struct account *next = first;
	struct row row = { .accounts = first };

	do
		add_totals(&row.totals, &next++->totals);
	while (!latency->options->per_thread && next < end && next->thread &&
	       next->thread->trace == first->thread->trace &&
	       text_equal(next->thread->comm->raw, first->thread->comm->raw));
	row.account_count = (size_t)(next - first);
	set_keys(&row, latency->options);
	return row;
}

// ---- printing

static void print_milliseconds(struct buffer *out, const char *label, int width, bool is_known,
			       uint64_t nanoseconds)
{
	if (is_known)
		buffer_printf(out, "%s%*.3f ms ", label, width, (double)nanoseconds / NS_PER_MS);
	else
		buffer_printf(out, "%s%*s    ", label, width, "-");
}

static void print_time(struct buffer *out, const char *label, bool is_known, uint64_t time)
{
	buffer_string(out, label);
	if (is_known)
		buffer_seconds(out, time, 5, false);
	buffer_string(out, is_known ? " s" : "           -  ");
}

static void print_sums(struct buffer *out, const struct totals *totals, bool has_wakeups)
{
	print_milliseconds(out, "|", 11, totals->has_run_time, totals->run_time);
	if (has_wakeups)
		buffer_printf(out, "|%9" PRIu64 " ", wait_count(totals));
	else
		buffer_printf(out, "|%9s ", "-");
}

static void print_percentiles(struct buffer *out, const struct account *accounts, size_t count)
{
	CLEANUP(latencies_deinit) struct latencies all = { 0 };

	for (size_t i = 0; i < count; i++)
		delays_merge(&all, &accounts[i].delays);
	for (size_t i = 0; i < ARRAY_LENGTH(percents); i++) {
		buffer_printf(out, "| p%u:", percents[i]);
		print_milliseconds(out, "", 8, all.count,
				   all.count ? latencies_percentile(&all, percents[i]) : 0);
	}
}

static void print_row(struct buffer *out, const struct latency *latency, const struct row *row,
		      bool has_wakeups)
{
	const struct timeline_thread *thread = row->accounts->thread;
	const struct totals *totals = &row->totals;
	size_t start = out->length;

	if (row->account_count > 1)
		buffer_printf(out, "  %s:(%zu) ", thread->comm->plain.data, row->account_count);
	else
		buffer_printf(out, "  %s:%" PRId32 " ", thread->comm->plain.data, thread->tid);
	buffer_pad(out, start, TASK_WIDTH);
	print_sums(out, totals, has_wakeups);
	print_milliseconds(out, "| avg:", 8, totals->count, average_delay(totals));
	print_milliseconds(out, "| max:", 8, totals->count, totals->longest);
	if (latency->options->shows_percentiles)
		print_percentiles(out, row->accounts, row->account_count);
	print_time(out, "| max start: ", totals->count, totals->longest_end - totals->longest);
	print_time(out, " | max end: ", totals->count, totals->longest_end);
	buffer_char(out, '\n');
}

static void print_rule(struct buffer *out, ptrdiff_t length)
{
	buffer_char(out, ' ');
	buffer_repeat(out, '-', length);
	buffer_char(out, '\n');
}

static void print_heading(struct buffer *out, const struct latency_options *options)
{
	size_t percent_count = options->shows_percentiles ? ARRAY_LENGTH(percents) : 0;
	ptrdiff_t width = 139 + 18 * (ptrdiff_t)percent_count;

	buffer_char(out, '\n');
	print_rule(out, width);
	buffer_string(out, "  Task                  |   Runtime ms  |  Count   | Avg delay ms    "
			   "| Max delay ms    ");
	for (size_t i = 0; i < percent_count; i++)
		buffer_printf(out, "| P%u delay ms    ", percents[i]);
	buffer_string(out, "| Max delay start           | Max delay end          |\n");
	print_rule(out, width);
}

// Prints the table of one input, whose accounts begin at `*position`.
static void print_table(struct buffer *out, const struct latency *latency,
			const struct trace *trace, size_t *position)
{
	bool has_wakeups = timeline_coverage(latency->view.timeline, trace)->has_wakeups;
	const struct account *accounts = latency->accounts.items;
	VECTOR(struct row) rows = { 0 };
	struct totals totals = { 0 };
	size_t diluted_count = 0;

	while (*position < latency->accounts.count && accounts[*position].thread &&
	       accounts[*position].thread->trace == trace) {
		vector_push(&rows, gather_row(latency, &accounts[*position]));
		*position += rows.items[rows.count - 1].account_count;
	}
	vector_sort(&rows, compare_rows);
	print_heading(out, latency->options);
	vector_each(row, &rows) {
		print_row(out, latency, row, has_wakeups);
		add_totals(&totals, &row->totals);
		diluted_count += row->totals.count && row->totals.unmeasured_count;
	}
	vector_deinit(&rows);
	if (diluted_count)
		trace_note(
			trace,
			"%s: the average is too low in %zu of the rows: as in perf, it counts a first wait whose start was not recorded; record sched_wakeup_new for new threads, or use --percentiles",
			trace->path, diluted_count);
	print_rule(out, 113);
	buffer_text_left(out, TEXT("  TOTAL:"), TASK_WIDTH);
	print_sums(out, &totals, has_wakeups);
	buffer_string(out, "|\n");
	print_rule(out, 51);
	buffer_char(out, '\n');
	if (latency->options->shows_histogram)
		delay_histogram_print(&latency->histograms.items[trace->index], out);
}

// ---- the sink

static struct error *finish(struct sink *sink, struct worker *worker)
{
	struct latency *latency = CONTAINER_OF(sink, struct latency, view.sink);
	size_t position = 0;

	TRY(sched_view_finish(&latency->view));
	vector_sort(&latency->accounts, compare_accounts);
	vector_each(trace, &latency->view.catalog->traces)
		if (sched_view_begin_input(&latency->view, *trace, &worker->out))
			print_table(&worker->out, latency, *trace, &position);
	return NULL;
}

static void destroy(struct sink *sink)
{
	struct latency *latency = CONTAINER_OF(sink, struct latency, view.sink);

	vector_each(account, &latency->accounts)
		delays_deinit(&account->delays);
	vector_deinit(&latency->accounts);
	vector_deinit(&latency->histograms);
	timeline_destroy(latency->view.timeline);
	free(latency);
}

struct sink *latency_sink_create(const struct sched_setting *setting,
				 const struct latency_options *options)
{
	struct latency *latency = NEW(struct latency);

	sched_view_init(&latency->view, setting);
	latency->view.sink.finish = finish;
	latency->view.sink.destroy = destroy;
	latency->view.listener.on_dispatch = on_dispatch;
	latency->view.listener.on_run = on_run;
	latency->options = options;
	vector_reserve(&latency->histograms, setting->catalog->traces.count);
	return &latency->view.sink;
}
