// `crosstrace record`
#include <time.h>
#include <unistd.h>

#include "base/text.h"
#include "cli/commands.h"
#include "cli/compression_level.h"
#include "record/recorder.h"
#include "record/recording_file.h"
#include "record/rtems.h"
#include "symbols/build_id.h"

#define MAX_RING_SIZE ((uint64_t)1 << 30)

static struct diagnostics diagnostics = { .listener = cli_listener };
static struct record_options options = {
	.diagnostics = &diagnostics, .output_path = "perf.data", .root = "", .kernel = &real_kernel
};
static struct arena strings;
static bool wants_call_graph, wants_branches, wants_addresses, wants_weights, wants_cpu, wants_raw;
static bool wants_pack, no_cache;
static const char *rtems_address;

static struct error *add_events(const char *list)
{
	vector_push(&options.events, (struct event_request){ .list = list });
	return NULL;
}

static struct error *add_filter(const char *filter)
{
	if (!options.events.count)
		return error_usage("a filter comes after the -e of its tracepoint");
	const char **known = &options.events.items[options.events.count - 1].filter;

	*known = *known ? arena_printf(&strings, "(%s) && (%s)", *known, filter) : filter;
	return NULL;
}

static struct error *exclude_recorder(const char *negation)
{
	return negation ? NULL : add_filter(arena_printf(&strings, "common_pid != %d", getpid()));
}

static struct error *keep_times(const char *negation)
{
	return negation
		       ? error_usage(
				 "--no-timestamp: perf has this option, but crosstrace always records times")
		       : NULL;
}

static struct error *parse_rate(const char *option, const char *argument, uint64_t *ret)
{
	if (text_to_unsigned(text_of(argument), 10, ret) && *ret && *ret <= INT64_MAX)
		return NULL;
	return error_usage("%s %s: not a positive whole number", option, argument);
}

static struct error *set_frequency(const char *argument)
{
	options.frequency = HIGHEST_FREQUENCY;
	return strcmp(argument, "max") ? parse_rate("-F", argument, &options.frequency) : NULL;
}

static struct error *set_period(const char *argument)
{
	return parse_rate("-c", argument, &options.period);
}

static struct error *set_call_graph(const char *argument)
{
	options.call_graph = (struct call_graph){ 0 }; // the last one given counts
	return error_within(call_graph_parse(text_of(argument), &options.call_graph),
			    "--call-graph %s", argument);
}

static struct error *set_branch_filter(const char *argument)
{
	return error_within(branch_filter_parse(text_of(argument), &options.branch_type), "-j");
}

static struct error *set_clock(const char *argument)
{
	static const char *const names[] = { "monotonic", "monotonic_raw", "realtime",
					     "boottime",  "tai",           "mono",
					     "raw",       "real",          "boot",
					     NULL };
	static const clockid_t clocks[] = {
		CLOCK_MONOTONIC, CLOCK_MONOTONIC_RAW, CLOCK_REALTIME, CLOCK_BOOTTIME, CLOCK_TAI,
		CLOCK_MONOTONIC, CLOCK_MONOTONIC_RAW, CLOCK_REALTIME, CLOCK_BOOTTIME
	};
	const char *name = strncasecmp(argument, "CLOCK_", 6) ? argument : argument + 6;
	uint64_t number;
	unsigned index;

	options.has_clock = true;
	if (text_to_unsigned(text_of(name), 10, &number) && number <= CLOCK_TAI) {
		options.clock = (int32_t)number;
		return NULL;
	}
	TRY(options_choose("-k", name, names, &index));
	options.clock = clocks[index];
	return NULL;
}

// A number of pages, or of bytes if it has a unit. Rounds up to a power of two.
static bool parse_ring_size(struct text text, size_t *ret)
{
	static const char units[] = "BKMG";
	uint64_t number, unit = (uint64_t)getpagesize();

	if (!text.length)
		return true;
	if (!text_consume_unsigned(&text, 10, &number) || text.length > 1)
		return false;
	if (text.length) {
		const char *found = strchr(units, text.data[0]);

		if (!found)
			return false;
		unit = BIT(10 * (found - units));
	}
	if (!number || number > MAX_RING_SIZE / unit)
		return false;
	for (*ret = (size_t)getpagesize(); *ret < number * unit;)
		*ret *= 2;
	return true;
}

static struct error *set_ring_sizes(const char *argument)
{
	struct text aux = text_of(argument), ring = { 0 };

	text_split(&aux, ',', &ring);
	if (parse_ring_size(ring, &options.ring_size) && parse_ring_size(aux, &options.aux_size))
		return NULL;
	return error_usage(
		"-m %s: give a number of pages, or a size such as 512K or 8M, up to the limit of 1G (MAX_RING_SIZE)",
		argument);
}

static struct error *set_compression(const char *argument)
{
	return parse_compression_level(argument, &options.compression_level);
}

static const struct option_spec event_options[] = {
	{ 'e', "event", "EVENTS",
	  "What to record; cycles:P by default. `crosstrace list` shows the choices",
	  .parse = add_events },
	{ 0, "filter", "FILTER", "The kernel's filter for the tracepoints of the -e before it",
	  .parse = add_filter },
	{ 0, "exclude-perf", NULL, "Filter out the recorder's own hits of those tracepoints",
	  .parse = exclude_recorder },
	{ 'F', "freq", "HZ", "Samples a second, or max; 4000 by default", .parse = set_frequency },
	{ 'c', "count", "N", "Sample every Nth event", .parse = set_period },
	{ 0, "all-user", NULL, "Record user space only", .flag = &options.only_user },
	{ 0, "all-kernel", NULL, "Record the kernel only", .flag = &options.only_kernel },
	{ 0, "switch-events", NULL, "Record context switches", .flag = &options.switch_events },
	{ 0 },
};

static const struct option_spec target_options[] = {
	{ 'a', "all-cpus", NULL, "Record all that runs; the default if there is no command",
	  .flag = &options.all_cpus },
	{ 'C', "cpu", "LIST", "Record all that runs on these CPUs", .string = &options.cpus },
	{ 'p', "pid", "LIST", "Record these running processes", .string = &options.pids },
	{ 't', "tid", "LIST", "Record these running threads", .string = &options.tids },
	{ 'i', "no-inherit", NULL, "Leave out their new threads and children",
	  .flag = &options.no_inherit },
	{ 0, "rtems", "HOST[:PORT]", "Save the event stream of an RTEMS record server",
	  .string = &rtems_address },
	{ 0 },
};

static const struct option_spec sample_options[] = {
	{ 'g', NULL, NULL,
	  "Record call graphs, by frame pointers unless --call-graph says otherwise",
	  .flag = &wants_call_graph },
	{ 0, "call-graph", "MODE", "fp[,DEPTH], dwarf[,BYTES] or lbr", .parse = set_call_graph },
	{ 'b', "branch-any", NULL, "Record the last branches taken", .flag = &wants_branches },
	{ 'j', "branch-filter", "LIST",
	  "Likewise, of these kinds: any_call, any_ret, cond, u, k, ...",
	  .parse = set_branch_filter },
	{ 'd', "data", NULL, "Record data addresses", .flag = &wants_addresses },
	{ 'W', "weight", NULL, "Record each sample's cost", .flag = &wants_weights },
	{ 0, "sample-cpu", NULL, "Record each sample's CPU", .flag = &wants_cpu },
	{ 'R', "raw-samples", NULL, "Record the raw data of every event", .flag = &wants_raw },
	{ 'T', "timestamp", NULL, NULL, .parse = keep_times },
	{ 'k', "clockid", "CLOCK",
	  "Take times from monotonic, monotonic_raw, realtime, boottime or tai",
	  .parse = set_clock },
	{ 0 },
};

static const struct option_spec output_options[] = {
	{ 'o', "output", "FILE", "Where to write; perf.data by default, and - is standard output",
	  .string = &options.output_path },
	{ 'z', "compression-level", "[LEVEL]", "Compress with zstd, at a level from 1 to 22",
	  .parse = set_compression },
	{ 'm', "mmap-pages", "SIZE[,AUX]",
	  "Each CPU's buffer, in pages or with a unit; 512K to 2M by default",
	  .parse = set_ring_sizes },
	{ 0, "pack", NULL, "Add the symbols that reading it on another machine takes",
	  .flag = &wants_pack },
	{ 'N', "no-buildid-cache", NULL, "Do not add the recorded binaries to ~/.debug",
	  .flag = &no_cache },
	{ 'B', "no-buildid", NULL, "Do not record build ids either",
	  .flag = &options.no_build_ids },
	{ 'q', "quiet", NULL, "Print only warnings and errors", .flag = &options.quiet },
	{ 0 },
};

static struct error *settle_options(void)
{
	if (options.frequency && options.period)
		return error_usage("-F and -c: give a frequency or a period, not both");
	if (options.only_user && options.only_kernel)
		return error_usage("--all-user and --all-kernel: give one or neither");
	if (wants_pack && recording_is_stream(options.output_path))
		return error_usage("--pack: needs a regular file; name one with -o");
	if (wants_call_graph && !options.call_graph.mode)
		options.call_graph.mode = CALL_GRAPH_FRAME_POINTERS;
	options.sample_parts = (wants_addresses ? SAMPLE_ADDR | SAMPLE_DATA_SRC : 0U) |
			       (wants_weights ? SAMPLE_WEIGHT_STRUCT : 0U) |
			       (wants_cpu ? SAMPLE_CPU : 0U) |
			       (wants_raw ? SAMPLE_RAW | SAMPLE_CPU : 0U);
	return wants_branches && !options.branch_type ? set_branch_filter("any") : NULL;
}

static struct error *run_rtems(char **operands)
{
	const struct option_spec *const tables[] = { event_options, target_options, sample_options,
						     output_options };

	for (size_t i = 0; i < ARRAY_LENGTH(tables); i++)
		for (const struct option_spec *spec = tables[i]; option_is_row(spec); spec++)
			if (options_was_given(spec) && spec->string != &rtems_address &&
			    spec->letter != 'o')
				return error_usage(
					"--rtems: takes no option but -o, as the target chooses what it records");
	if (*operands)
		return error_usage("--rtems: takes no command");
#if FULL_EDITION
	bool was_cut;

	TRY(record_rtems(rtems_address, options.output_path, &diagnostics, &was_cut));
	cli_set_exit_status(was_cut ? EXIT_DAMAGED : EXIT_DONE);
	return NULL;
#else
	return error_failed("--rtems: this small build has no networking; use a full build");
#endif
}

static struct error *run(char **operands)
{
	AUTO_FREE char *cache = build_id_cache_folder(cli_session_options.symbols.buildid_dir);
	int status;

	TRY(terminal_refuse_binary(options.output_path));
	if (rtems_address)
		return run_rtems(operands);

	TRY(settle_options());
	options.command = *operands ? operands : NULL;
	options.build_id_cache = no_cache || options.no_build_ids ? NULL : cache;
	TRY(record(&options, &status));
	cli_set_exit_status(status);
	return wants_pack ? pack_in_place(options.output_path) : NULL;
}

const struct command record_command = {
	.name = "record",
	.summary = "Record events from a command, running processes or the whole machine",
	.operands = "[--] [COMMAND [ARGUMENT]...]",
	.examples = "crosstrace record -g -- make\n"
		    "crosstrace record -e cycles:P,instructions -p 1234 -- sleep 5\n"
		    "crosstrace record -a -e sched:sched_switch -e sched:sched_wakeup -- sleep 10\n"
		    "crosstrace record --pack --call-graph dwarf -o board.data -- ./server\n",
	.options = { event_options, target_options, sample_options, output_options },
	.perf_only =
		"-D --delay -G --cgroup -I --intr-regs -n --no-samples -P --period -r --realtime -s --stat -S --snapshot "
		"-u --uid -v --verbose --affinity --aio --all-cgroups --aux-sample --buildid-all --buildid-mmap "
		"--code-page-size --control --data-page-size --debuginfod --dry-run --kcore --kernel-callchains "
		"--max-size --mmap-flush --namespaces --no-bpf-event --no-buffering --num-thread-synthesize --off-cpu --overwrite "
		"--per-thread --pfm-events --phys-data --proc-map-timeout --running-time --sample-identifier --setup-filter "
		"--strict-freq --switch-max-files --switch-output --switch-output-event --synth --tail-synthesize --threads "
		"--timestamp-boundary --timestamp-filename --transaction --user-callchains --user-regs --vmlinux",
	.runs_program = true,
	.run = run,
};
