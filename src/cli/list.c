// `crosstrace list`
#include "cli/commands.h"
#include "record/listing.h"

static struct error *run(char **operands)
{
	struct diagnostics diagnostics = { .listener = cli_listener };
	struct host host = { .root = "" };
	AUTO_BUFFER out = { 0 };
	struct error *error;

	do
		error = list_events(&host, &real_kernel, *operands, &diagnostics, &out);
	while (!error && *operands && *++operands);
	arena_deinit(&host.arena);
	return error ? error : output_flush(cli_stdout(), &out);
}

const struct command list_command = {
	.name = "list",
	.summary = "Show the events that this machine can record",
	.operands = "[hw|sw|cache|pmu|tracepoint|PATTERN]...",
	.examples = "crosstrace list\n"
		    "crosstrace list 'sched:*'\n",
	.perf_only =
		"-d --desc -v --long-desc --details --deprecated --raw-dump -j --json -o --output --unit --debug",
	.run = run,
};
