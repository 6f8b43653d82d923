// `sched latency` and `sched timehist`.
#include "views/sched/sched.h"
#include "base/text.h"
#include "cli/commands.h"

static struct error *open_setting(struct session **session, struct sched_setting *ret)
{
	TRY(cli_open(session));
	*ret = (struct sched_setting){ session_catalog(*session), session_take_filter(*session),
				       cli_stdout() };
	return timeline_check_clocks(ret->catalog);
}

// ---- latency

static struct latency_options latency;
static const char *sort_order = "avg,max,switch,runtime";

static const struct option_spec latency_options[] = {
	{ 's', "sort", "KEYS", "avg, max, switch, runtime or pid (default: the first four)",
	  .string = &sort_order },
	{ 'p', "pids", NULL, "A row for each thread, not for each name",
	  .flag = &latency.per_thread },
	{ 0, "percentiles", NULL, "Add the 50th, 90th and 99th percentiles of the delays",
	  .flag = &latency.shows_percentiles },
	{ 0, "histogram", NULL, "Add a histogram of the delays", .flag = &latency.shows_histogram },
	{ 0, "CPU", "LIST", NULL, .string = &cli_session_options.filter.cpus },
	{ 0 },
};

static struct error *parse_sort_order(void)
{
	static const char *const names[] = { "avg", "max", "switch", "runtime", "pid", NULL };
	unsigned key, seen = 0;

	for (struct text rest = text_of(sort_order), item; text_split(&rest, ',', &item);) {
		item = text_trim(item);
		AUTO_FREE char *name = format_string("%.*s", TEXT_ARGUMENTS(item));

		TRY(options_choose("--sort", name, names, &key));
		if (!(seen & 1U << key))
			latency.keys[latency.key_count++] = (enum latency_key)key;
		seen |= 1U << key;
	}
	return NULL;
}

static struct error *run_latency(char **operands UNUSED)
{
	AUTO_SESSION *session = NULL;
	struct sched_setting setting;

	TRY(parse_sort_order());
	TRY(open_setting(&session, &setting));
	return cli_run(session, latency_sink_create(&setting, &latency));
}

const struct command sched_latency_command = {
	.name = "sched latency",
	.summary = "Show how long threads waited for a CPU",
	.examples = "crosstrace sched latency -i perf.data\n"
		    "crosstrace sched latency -i perf.data -s max --percentiles --histogram\n",
	.options = { latency_options, input_options, filter_options },
	.perf_only = "-v --verbose -D --dump-raw-trace",
	.run = run_latency,
};

// ---- timehist

static struct timehist_options timehist = { .shows_stacks = true, .max_stack = 5 };
static bool shows_only_summary;

static const struct option_spec timehist_options[] = {
	{ 's', "summary", NULL, "Show only a summary for each thread",
	  .flag = &shows_only_summary },
	{ 'S', "with-summary", NULL, "Show that summary after the runs",
	  .flag = &timehist.shows_summary },
	{ 'w', "wakeups", NULL, "Also show wake-ups", .flag = &timehist.shows_wakeups },
	{ 'M', "migrations", NULL, "Also show migrations", .flag = &timehist.shows_migrations },
	{ 'n', "next", NULL, "Show the thread that ran next", .flag = &timehist.shows_next },
	{ 'V', "cpu-visual", NULL, "Draw which CPU each line is on", .flag = &timehist.shows_cpus },
	{ 0, "state", NULL, "Show the state in which each thread left; in the summary, its waits",
	  .flag = &timehist.shows_state },
	{ 0, "show-prio", NULL, "Show priorities", .flag = &timehist.shows_priority },
	{ 'g', "call-graph", NULL, "Show call stacks, if they were recorded (default)",
	  .flag = &timehist.shows_stacks },
	{ 0, "max-stack", "N", "Frames to show at most (default: 5)",
	  .number = &timehist.max_stack },
	{ 'p', "pid", "LIST", "Only these processes", .string = &cli_session_options.filter.pids },
	{ 't', "tid", "LIST", "Only these threads", .string = &cli_session_options.filter.tids },
	{ 0 },
};

static struct error *run_timehist(char **operands UNUSED)
{
	AUTO_SESSION *session = NULL;
	struct sched_setting setting;

	timehist.shows_runs = !shows_only_summary;
	timehist.shows_summary |= shows_only_summary;
	TRY(open_setting(&session, &setting));
	return cli_run(session, timehist_sink_create(&setting, &timehist));
}

const struct command sched_timehist_command = {
	.name = "sched timehist",
	.summary = "Show each run of a thread, with the wait before it",
	.examples = "crosstrace sched timehist -i perf.data --wakeups --state\n"
		    "crosstrace sched timehist -i perf.data --summary\n",
	.options = { timehist_options, input_options, symbol_options, filter_options },
	.perf_only = "-I --idle-hist --prio -v --verbose -D --dump-raw-trace",
	.run = run_timehist,
};
