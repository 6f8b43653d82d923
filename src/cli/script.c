// `script`: chooses the layout in which every event is printed.
#include "views/script/script.h"
#include "cli/commands.h"
#include "views/perf_file/stat.h"
#include "views/script/columns.h"

static struct field_choice fields;
static struct script_options options = { .stack = DEFAULT_STACK_OPTIONS, .fields = &fields };
static const char *style_name;
static bool as_json, has_fields, shows_header, shows_only_header, shows_full_header, dumps;
static bool shown[9]; // by the bit numbers of enum shown_records

static struct error *add_fields(const char *argument)
{
	has_fields = true;
	return field_choice_parse(&fields, argument);
}

static const struct option_spec script_options[] = {
	{ 0, "json", NULL, "One JSON object a line, the same for every format", .flag = &as_json },
	{ 0, "style", "TOOL", "perf, ftrace or babeltrace (default: the input's own)",
	  .string = &style_name },
	{ 'F', "fields", "LIST", "perf's columns: comm,tid or +srcline,-dso or trace:time,trace",
	  .parse = add_fields },
	{ 0, "ns", NULL, "Times to the nanosecond", .flag = &options.nanoseconds },
	{ 0, "reltime", NULL, "Times from the first sample", .flag = &options.relative_time },
	{ 0, "deltatime", NULL, "Times from the sample before", .flag = &options.delta_time },
	{ 'G', "hide-call-graph", NULL, "Leave out call stacks", .flag = &options.hide_stacks },
	{ 0, "max-stack", "N", "Frames to show at most (default: 127)",
	  .number = &options.stack.max_depth },
	{ 0, "inline", NULL, "Show inlined calls in unwound stacks (default)",
	  .flag = &options.stack.with_inlined },
	{ 0, "full-source-path", NULL, "Show source files with their folders",
	  .flag = &options.full_source_path },
	{ 0, "header", NULL, "Show perf.data's header first", .flag = &shows_header },
	{ 0, "header-only", NULL, "Show only that header", .flag = &shows_only_header },
	{ 'I', "show-info", NULL, "Show the header with the machine's topology",
	  .flag = &shows_full_header },
	{ 'D', "dump-raw-trace", NULL, "Show every record of a perf.data, with its bytes",
	  .flag = &dumps },
	{ 0, "show-task-events", NULL, "Also show forks, exits and new names", .flag = &shown[0] },
	{ 0, "show-mmap-events", NULL, "Also show mappings", .flag = &shown[1] },
	{ 0, "show-switch-events", NULL, "Also show context switch records", .flag = &shown[2] },
	{ 0, "show-namespace-events", NULL, "Also show namespace records", .flag = &shown[3] },
	{ 0, "show-cgroup-events", NULL, "Also show cgroup records", .flag = &shown[4] },
	{ 0, "show-lost-events", NULL, "Also show where events were lost", .flag = &shown[5] },
	{ 0, "show-round-events", NULL, "Also show the recorder's rounds", .flag = &shown[6] },
	{ 0, "show-bpf-events", NULL, "Also show BPF programs and their symbols",
	  .flag = &shown[7] },
	{ 0, "show-text-poke-events", NULL, "Also show changes to kernel code", .flag = &shown[8] },
	{ 0, "latency-format", NULL, "ftrace style: show the interrupt and preemption flags",
	  .flag = &options.latency_format },
	{ 0, "clock-gmt", NULL, "babeltrace style: times in UTC", .flag = &options.clock_gmt },
	{ 0, "clock-seconds", NULL, "babeltrace style: times in seconds",
	  .flag = &options.clock_seconds },
	{ 0, "clock-cycles", NULL, "babeltrace style: times in clock cycles",
	  .flag = &options.clock_cycles },
	{ 0, "no-delta", NULL, "babeltrace style: leave out the time since the event before",
	  .flag = &options.no_delta },
	{ 0 },
};

// A flag that belongs to one layout chooses it, so that no flag goes without effect.
static struct error *choose_style(const struct catalog *catalog, enum text_style *ret)
{
	static const char *const names[] = { "perf", "ftrace", "babeltrace", NULL };
	bool implied[] = {
		[STYLE_PERF] = has_fields || options.relative_time || options.delta_time ||
			       (options.shown_records && !as_json),
		[STYLE_FTRACE] = options.latency_format,
		[STYLE_BABELTRACE] = options.clock_gmt || options.clock_seconds ||
				     options.clock_cycles || options.no_delta,
	};
	unsigned style = catalog->traces.count > 1 ? STYLE_PERF : catalog->traces.items[0]->style;
	const char *chosen = as_json ? "JSON" : style_name;

	if (style_name)
		TRY(options_choose("--style", style_name, names, &style));
	if (as_json && style_name)
		return error_usage("--json and --style cannot be combined");
	for (unsigned i = 0; i < ARRAY_LENGTH(implied); i++) {
		if (!implied[i])
			continue;
		if (as_json || (chosen && style != i))
			return error_usage(
				"options of the %s style cannot be combined with the %s one; see `crosstrace script --help`",
				names[i], chosen);
		style = i;
		chosen = names[i];
	}
	*ret = (enum text_style)style;
	return NULL;
}

static struct sink *create_sink(const struct catalog *catalog, enum text_style style)
{
	const struct perf_file *file =
		catalog->traces.count == 1 ? perf_file_of(catalog->traces.items[0]) : NULL;

	if (file && perf_file_has_counts(file) && !as_json)
		return stat_sink_create(file, stat_print_table, cli_stdout());
	if (as_json)
		return json_sink_create(&options, catalog, cli_stdout());
	if (style == STYLE_FTRACE)
		return ftrace_text_sink_create(&options, catalog, cli_stdout());
	if (style == STYLE_BABELTRACE)
		return babeltrace_text_sink_create(&options, catalog, cli_stdout());
	return perf_text_sink_create(&options, catalog, cli_stdout());
}

static struct error *run(char **operands UNUSED)
{
	AUTO_SESSION *session = NULL;
	enum text_style style;

	if (options.relative_time && options.delta_time)
		return error_usage("--reltime and --deltatime cannot be combined");
	for (unsigned i = 0; i < ARRAY_LENGTH(shown); i++)
		options.shown_records |= (unsigned)shown[i] << i;
	options.raw_fields = cli_session_options.raw_fields;
	cli_session_options.filter.time_is_relative = options.relative_time;
	TRY(cli_open(&session));
	TRY(choose_style(session_catalog(session), &style));
	if (shows_header || shows_only_header || shows_full_header)
		TRY(print_header(session, shows_full_header));
	if (shows_only_header)
		return NULL;
	if (dumps)
		return report_dump(session);
	return cli_run(session, create_sink(session_catalog(session), style));
}

const struct command script_command = {
	.name = "script",
	.summary = "Print every event as text or JSON",
	.examples =
		"crosstrace script -i perf.data\n"
		"crosstrace script -i perf.data --ns -F comm,tid,time,event,trace --cpu 0\n"
		"crosstrace script -i perf.data --json --filter 'sched_switch: prev_pid != 0'\n",
	.options = { script_options, input_options, symbol_options, filter_options },
	.perf_only =
		"-a --all-cpus -d --debug-mode -g --gen-script -l --list -L --Latency -s --script -v --verbose "
		"--addr-range --addr2line --call-ret-trace --call-trace --demangle-kernel --dlarg --dlfilter "
		"--dump-unsorted-raw-trace --graph-function --guest-code --guestkallsyms --guestmodules "
		"--guestmount --guestvmlinux --insn-trace --itrace --list-dlfilters --max-blocks --per-event-dump "
		"--show-kernel-path --show-on-off-events --stitch-lbr --stop-bt --switch-off --switch-on --xed",
	.run = run,
};
