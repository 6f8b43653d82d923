#include "cli/inputs.h"

#include <sys/stat.h>
#include <unistd.h>

#include "base/text.h"
#include "cli/outcome.h"
#include "cli/terminal.h"

struct session_options cli_session_options;
bool cli_force;

static VECTOR(struct session_input) inputs;

static struct error *add_input(const char *path)
{
	vector_push(&inputs, (struct session_input){ .path = path });
	cli_session_options.inputs = inputs.items;
	cli_session_options.input_count = inputs.count;
	return NULL;
}

static struct error *set_time_offset(const char *argument)
{
	struct text seconds = text_of(argument);
	bool is_negative = text_consume(&seconds, TEXT("-"));
	uint64_t offset;

	text_consume(&seconds, TEXT("+"));
	if (!inputs.count)
		return error_usage("--time-offset: put it after the -i that it applies to");
	if (!text_to_nanoseconds(seconds, &offset) || offset > INT64_MAX)
		return error_usage("--time-offset %s: expected seconds, such as -1.5", argument);
	inputs.items[inputs.count - 1].has_time_offset = true;
	inputs.items[inputs.count - 1].time_offset =
		is_negative ? -(int64_t)offset : (int64_t)offset;
	return NULL;
}

struct error *cli_refuse_time_offset(const char *what)
{
	vector_each(input, &inputs)
		if (input->time_offset)
			return error_usage("--time-offset: %s keeps the recorded times", what);
	return NULL;
}

const struct option_spec input_options[] = {
	{ 'i', "input", "FILE",
	  "A trace of any format, or - for standard input; repeat it to merge",
	  .parse = add_input },
	{ 0, "time-offset", "SECONDS", "Add this to the times of the input before it",
	  .parse = set_time_offset },
	{ 0, "raw-fields", NULL, "Give events as they were recorded, with nothing reworded",
	  .flag = &cli_session_options.raw_fields },
	{ 0, "no-itrace", NULL, "Leave hardware trace data undecoded",
	  .flag = &cli_session_options.no_aux_decoding },
	{ 'f', "force", NULL, "Replace an output that exists", .flag = &cli_force },
	{ 0, "jobs", "N", "Threads to use (default: one for each CPU, up to 8)",
	  .number = &cli_session_options.thread_count },
	{ 0, "no-pager", NULL, "Write straight to the terminal", .flag = &terminal_no_pager },
	{ 0 },
};

const struct option_spec symbol_options[] = {
	{ 0, "symfs", "DIR", "Look for the recorded machine's files under DIR",
	  .string = &cli_session_options.symbols.symfs },
	{ 0, "kallsyms", "FILE", "The recorded machine's /proc/kallsyms",
	  .string = &cli_session_options.symbols.kallsyms },
	{ 'k', "vmlinux", "FILE", "The recorded machine's kernel image",
	  .string = &cli_session_options.symbols.vmlinux },
	{ 0, "elf", "FILE", "The executable of an RTEMS target",
	  .string = &cli_session_options.symbols.vmlinux },
	{ 0, "buildid-dir", "DIR", "perf's build-id cache (default: ~/.debug)",
	  .string = &cli_session_options.symbols.buildid_dir },
	{ 0, "no-demangle", NULL, "Show C++ and Rust names as the linker has them",
	  .flag = &cli_session_options.symbols.no_demangling },
	{ 0, "debuginfod", NULL, "Fetch missing files from $DEBUGINFOD_URLS",
	  .flag = &cli_session_options.symbols.use_debuginfod },
	{ 0 },
};

const struct option_spec filter_options[] = {
	{ 0, "time", "START,STOP", "Only this span, in seconds or as 10%-20%",
	  .string = &cli_session_options.filter.time },
	{ 'C', "cpu", "LIST", "Only these CPUs, such as 0,2-5",
	  .string = &cli_session_options.filter.cpus },
	{ 0, "pid", "LIST", "Only these processes", .string = &cli_session_options.filter.pids },
	{ 0, "tid", "LIST", "Only these threads", .string = &cli_session_options.filter.tids },
	{ 'c', "comms", "LIST", "Only threads with these names",
	  .string = &cli_session_options.filter.comms },
	{ 0, "dsos", "LIST", "Only samples in these binaries",
	  .string = &cli_session_options.filter.dsos },
	{ 'S', "symbols", "LIST", "Only samples in these functions",
	  .string = &cli_session_options.filter.symbols },
	{ 0, "filter", "EXPRESSION", "Only events that match, in the kernel's filter syntax",
	  .string = &cli_session_options.filter.expression },
	{ 0 },
};

static void on_progress(void *context UNUSED, uint64_t done, uint64_t total)
{
	terminal_show_progress(done, total);
}

static void on_close(void *context UNUSED, const struct catalog *catalog)
{
	if (atomic_load(&catalog->diagnostics.damage_count))
		cli_set_exit_status(EXIT_DAMAGED);
}

static struct error *choose_default_input(void)
{
	struct stat status;

	if (!access("perf.data", F_OK))
		return add_input("perf.data");
	if (!access("trace.dat", F_OK))
		return add_input("trace.dat");
	if (!fstat(STDIN_FILENO, &status) && S_ISFIFO(status.st_mode))
		return add_input("-");
	return error_failed(
		"there is no perf.data or trace.dat here; name a trace with -i, or make one with `crosstrace record`");
}

struct error *cli_open(struct session **ret)
{
	struct session_options *options = &cli_session_options;

	if (!options->input_count)
		TRY(choose_default_input());
	options->on_message = cli_listener;
	options->on_progress = isatty(STDERR_FILENO) ? on_progress : NULL;
	options->on_close = on_close;
	return session_open(options, ret);
}

struct error *cli_run(struct session *session, struct sink *sink)
{
	struct error *error = session_run(session, sink);

	terminal_clear_progress();
	sink->destroy(sink);
	return error;
}
