// `info`: a summary of any trace.
#include "cli/commands.h"
#include "views/summary.h"

static bool in_full;

static const struct option_spec info_options[] = {
	{ 'v', "verbose", NULL, "List every event and binary", .flag = &in_full },
	{ 0 },
};

static struct error *run(char **operands UNUSED)
{
	AUTO_SESSION *session = NULL;
	AUTO_BUFFER text = { 0 };

	TRY(cli_open(&session));
	struct summary *summary = summary_create(session_catalog(session));
	struct error *error = cli_run(session, summary_sink_create(summary));

	if (!error)
		summary_print(summary, in_full, &text);
	summary_destroy(summary);
	return error ? error : output_flush(cli_stdout(), &text);
}

const struct command info_command = {
	.name = "info",
	.summary = "Say what a trace holds, on one screen",
	.examples = "crosstrace info -i perf.data\n",
	.options = { info_options, input_options, symbol_options, filter_options },
	.run = run,
};
