// The `report` command.
#include "views/report/report.h"

#include "base/text.h"
#include "cli/commands.h"

static struct report_options options = REPORT_DEFAULTS;
static enum choice colour;
static bool show_stats, show_dump, show_header, header_only, full_header, ignored;

static enum choice choice_of(const char *argument)
{
	return argument ? CHOICE_NO : CHOICE_YES;
}

static struct error *parse_branches(const char *argument)
{
	options.branches = choice_of(argument);
	return NULL;
}

static struct error *parse_group(const char *argument)
{
	options.group = choice_of(argument);
	return NULL;
}

static struct error *parse_call_graph(const char *argument)
{
	return graph_options_parse(argument ? argument : "", &options.graph);
}

static struct error *parse_no_call_graph(const char *argument UNUSED)
{
	return parse_call_graph("none");
}

static struct error *parse_inverted(const char *argument)
{
	options.graph.callers_first = choice_of(argument);
	return NULL;
}

static struct error *parse_percent_limit(const char *argument)
{
	if (!parse_percent(text_of(argument), &options.percent_limit))
		return error_usage("--percent-limit takes a number from 0 to 100, not '%s'",
				   argument);
	options.graph.threshold = options.percent_limit;
	return NULL;
}

static struct error *parse_percentage(const char *argument)
{
	unsigned index;

	TRY(options_choose("--percentage", argument,
			   (const char *const[]){ "absolute", "relative", NULL }, &index));
	options.relative_percentages = index;
	return NULL;
}

static struct error *parse_colour(const char *argument)
{
	unsigned index;

	TRY(options_choose("--stdio-color", argument ? argument : "always",
			   (const char *const[]){ "auto", "always", "never", NULL }, &index));
	colour = index;
	return NULL;
}

static struct error *parse_time_quantum(const char *argument)
{
	static const char *const units[] = { "ns", "us", "ms", "s" };
	struct text rest = text_of(argument);
	uint64_t count, scale = 1;

	if (text_consume_unsigned(&rest, 10, &count) && count)
		for (size_t i = 0; i < ARRAY_LENGTH(units); i++, scale *= 1000)
			if ((!rest.length || text_is(text_trim(rest), units[i])) &&
			    !__builtin_mul_overflow(count, scale, &options.time_quantum))
				return NULL;
	return error_usage("--time-quantum takes a time such as 100ms, not '%s'", argument);
}

static const struct option_spec table_options[] = {
	{ 's', "sort", "KEY,...",
	  "Rows by comm, pid, dso, sym, cpu, time, srcline, trace, a field, ...",
	  .string = &options.sort },
	{ 'F', "fields", "KEY,...", "The columns: sort keys, overhead, sample, period, ...",
	  .string = &options.fields },
	{ 'n', "show-nr-samples", NULL, "Add the number of samples",
	  .flag = &options.show_samples },
	{ 0, "show-total-period", NULL, "Add the sum of periods", .flag = &options.show_period },
	{ 0, "show-cpu-utilization", NULL, "Add the shares of kernel and user space",
	  .flag = &options.show_cpu_modes },
	{ 0, "showcpuutilization", NULL, NULL, .flag = &options.show_cpu_modes },
	{ 0, "percent-limit", "PERCENT", "Leave out rows and branches below this",
	  .parse = parse_percent_limit },
	{ 0, "percentage", "absolute|relative", "Percentages of all samples, or of those shown",
	  .parse = parse_percentage },
	{ 0, "symbol-filter", "TEXT", "Show only symbols that contain this",
	  .string = &options.symbol_part },
	{ 'd', "dsos", "LIST", "Only samples in these binaries",
	  .string = &cli_session_options.filter.dsos },
	{ 'U', "hide-unresolved", NULL, "Leave out addresses without a name",
	  .flag = &options.hide_unresolved },
	{ 0, "group", NULL, "Show events side by side (default: as they were grouped)",
	  .parse = parse_group },
	{ 0, "group-sort-idx", "N", "Sort by this event of a group, from 0",
	  .number = &options.group_sort_index },
	{ 0, "skip-empty", NULL, "Leave out events without samples (default)",
	  .flag = &options.skip_empty },
	{ 'b', "branch-stack", NULL, "Count branches, not samples (default if they were recorded)",
	  .parse = parse_branches },
	{ 0, "mem-mode", NULL, "Show memory accesses, weighed by their cost",
	  .flag = &options.memory },
	{ 0, "children", NULL, "Also charge each sample to its callers (default)",
	  .flag = &options.children },
	{ 'g', "call-graph", "[LIST]",
	  "graph, fractal, flat, folded or none; least percent; caller or callee",
	  .parse = parse_call_graph },
	{ 0, "no-call-graph", NULL, "The same as -g none", .parse = parse_no_call_graph },
	{ 'G', "inverted", NULL, "The same as -g caller", .parse = parse_inverted },
	{ 0, "max-stack", "N", "Use this many frames of each stack (default 127)",
	  .number = &options.stack.max_depth },
	{ 0, "inline", NULL, "Show inlined functions (default)",
	  .flag = &options.stack.with_inlined },
	{ 0, "full-source-path", NULL, "Show source files with their folders",
	  .flag = &options.full_source_path },
	{ 0, "time-quantum", "TIME", "The step of --sort time (default 100ms)",
	  .parse = parse_time_quantum },
	{ 0, "ns", NULL, "Show times in nanoseconds", .flag = &options.nanoseconds },
	{ 't', "field-separator", "TEXT", "Put this between columns",
	  .string = &options.separator },
	{ 'w', "column-widths", "N,...", "Fix the widths of columns",
	  .string = &options.column_widths },
	{ 'q', "quiet", NULL, "Print only the rows", .flag = &options.quiet },
	{ 0, "stdio", NULL, "Print text, as is always done", .flag = &ignored },
	{ 0, "stdio-color", "[WHEN]", "always, never or auto (default)", .parse = parse_colour },
	{ 0 },
};

static const struct option_spec file_options[] = {
	{ 0, "stats", NULL, "Count the records of each type instead", .flag = &show_stats },
	{ 'D', "dump-raw-trace", NULL, "Print every record instead", .flag = &show_dump },
	{ 0, "header", NULL, "Start with the file's header", .flag = &show_header },
	{ 0, "header-only", NULL, "Print only the header", .flag = &header_only },
	{ 'I', "show-info", NULL, "With the header, also the topology", .flag = &full_header },
	{ 0 },
};

// As in perf, samples outside the times and CPUs are not there at all, while those of other
// threads, modules and symbols still count in the totals.
static void share_out_filters(struct filter_options *all)
{
	options.shown = *all;
	options.shown.time = options.shown.cpus = options.shown.expression = NULL;
	options.time_slices = all->time;
	*all = (struct filter_options){
		.time = all->time,
		.cpus = all->cpus,
		.expression = all->expression,
	};
}

static struct error *run(char **operands UNUSED)
{
	AUTO_SESSION *session = NULL;
	struct sink *sink;

	if (options.separator && !strcmp(options.separator, "."))
		return error_usage("-t cannot be '.', which stands in for it within names");
	if (!show_stats)
		share_out_filters(&cli_session_options.filter);
	TRY(cli_open(&session));
	if (show_header || header_only)
		TRY(print_header(session, full_header));
	if (header_only)
		return NULL;
	if (show_dump || show_stats)
		return show_dump ? report_dump(session) : report_stats(session);

	struct output *output = cli_stdout();

	options.header_was_printed = show_header;
	options.colour = colour == CHOICE_AUTOMATIC ? cli_use_colour() : colour == CHOICE_YES;
	TRY(report_sink_create(&options, session_catalog(session), output, &sink));
	return cli_run(session, sink);
}

const struct command report_command = {
	.name = "report",
	.summary = "Show where the samples fell, and who called there",
	.examples = "crosstrace report\n"
		    "# the hottest functions, without their stacks\n"
		    "crosstrace report --no-children -g none --percent-limit 1\n"
		    "# source lines of one program\n"
		    "crosstrace report -c gzip --sort sym,srcline -g none\n"
		    "# one line for each stack, with its number of samples\n"
		    "crosstrace report --no-children -g folded,0,caller,count\n"
		    "# who gave way to whom\n"
		    "crosstrace report -i trace.dat -n --sort prev_comm,next_comm\n",
	.options = { input_options, table_options, file_options, filter_options, symbol_options },
	.perf_only = "--tui --gtk --stdio2 -H --hierarchy -p --parent -x --exclude-other "
		     "--ignore-callees --branch-history --total-cycles --stitch-lbr --raw-trace "
		     "--tasks --mmaps -T --threads --pretty -v --verbose -m --modules "
		     "--ignore-vmlinux --demangle-kernel --disable-order --itrace --samples "
		     "--socket-filter --show-ref-call-graph --switch-on --switch-off "
		     "--show-on-off-events -M --disassembler-style --source --asm-raw --objdump "
		     "--addr2line --prefix --prefix-strip --percent-type --latency",
	.run = run,
};
