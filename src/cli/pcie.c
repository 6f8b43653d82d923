// The pcie commands that read a PTT recording.
#include "views/pcie/pcie.h"
#include "cli/commands.h"

#define DEFAULT_RANGE_COUNT 5

static struct pcie_options options = { .range_count = DEFAULT_RANGE_COUNT };
static const char *lspci_path;

static struct error *parse_devices(const char *argument)
{
	return packet_filter_add_devices(&options.filter, argument);
}

static struct error *parse_kinds(const char *argument)
{
	return packet_filter_add_kinds(&options.filter, argument);
}

static struct error *parse_addresses(const char *argument)
{
	return packet_filter_add_addresses(&options.filter, argument);
}

static struct error *parse_tags(const char *argument)
{
	return packet_filter_add_tags(&options.filter, argument);
}

static struct error *parse_time_field(const char *argument)
{
	static const char *const readings[] = { "counter", "delta", NULL };
	unsigned choice;

	TRY(options_choose("--time-field", argument, readings, &choice));
	options.clock.reading = choice ? TIME_DELTA : TIME_COUNTER;
	return NULL;
}

static struct error *parse_tick(const char *argument)
{
	return ptt_clock_set_tick(&options.clock, argument);
}

static const struct option_spec packet_options[] = {
	{ 'd', "device", "LIST", "Only from, to or for these devices, such as 01:00.0",
	  .parse = parse_devices },
	{ 0, "kind", "LIST", "Only these kinds or groups, such as MRd, config or posted",
	  .parse = parse_kinds },
	{ 0, "address", "LIST",
	  "Only requests that touch ADDRESS, FIRST-LAST or FIRST+SIZE, in hex",
	  .parse = parse_addresses },
	{ 0, "tag", "LIST", "Only these tags, each N or FIRST-LAST", .parse = parse_tags },
	{ 0, "errors", NULL, "Only what is malformed, poisoned or failed",
	  .flag = &options.filter.errors_only },
	{ 0, "csv", NULL, "Print CSV", .flag = &options.csv },
	{ 0 },
};

static const struct option_spec latency_options[] = {
	{ 0, "time-field", "READING", "Give latencies, reading Time as a `counter` or a `delta`",
	  .parse = parse_time_field },
	{ 0, "tick", "UNIT", "What one step of Time is, such as 4ns or 250MHz",
	  .parse = parse_tick },
	{ 0 },
};

static const struct option_spec stats_options[] = {
	{ 0, "lspci", "FILE", "Name devices from lspci's output on the traced machine",
	  .string = &lspci_path },
	{ 0, "ranges", "COUNT", "How many of each device's busiest address ranges to show (5)",
	  .number = &options.range_count },
	{ 0 },
};

static struct error *read_device_names(void)
{
	AUTO_INPUT input = { 0 };

	TRY(input_open(&input, lspci_path));
	TRY(input_load(&input));
	device_names_read(&options.names, bytes_as_text(input.content));
	if (!options.names.by_id.count)
		return error_failed("%s: no line starts with a device such as 01:00.0; save the "
				    "output of `lspci` on the traced machine as UTF-8 text",
				    lspci_path);
	return NULL;
}

static void deinit_options(struct pcie_options **used)
{
	packet_filter_deinit(&(*used)->filter);
	device_names_deinit(&(*used)->names);
}

static struct error *run_view(struct sink *(*create)(const struct pcie_options *, struct output *))
{
	CLEANUP(deinit_options) struct pcie_options *used = &options;
	AUTO_SESSION *session = NULL;

	if (options.clock.tick_ns > 0 && !options.clock.reading)
		return error_usage("--tick needs --time-field counter or --time-field delta");
	if (cli_session_options.input_count > 1)
		return error_usage("PTT traces share no clock, so give one input at a time");
	if (lspci_path)
		TRY(read_device_names());
	cli_session_options.no_aux_decoding = false;
	TRY(cli_open(&session));
	options.path = session_catalog(session)->traces.items[0]->path;
	return cli_run(session, create(used, cli_stdout()));
}

static struct error *run_list(char **operands UNUSED)
{
	return run_view(pcie_list_create);
}

static struct error *run_transactions(char **operands UNUSED)
{
	return run_view(pcie_transactions_create);
}

static struct error *run_stats(char **operands UNUSED)
{
	return run_view(pcie_stats_create);
}

const struct command pcie_list_command = {
	.name = "pcie list",
	.summary = "List the PCIe packets of a HiSilicon PTT trace",
	.examples = "crosstrace pcie list -i perf.data --errors\n"
		    "crosstrace pcie list --device 01:00.0 --kind MWr --address e8000000+4000\n",
	.options = { input_options, packet_options },
	.run = run_list,
};

const struct command pcie_transactions_command = {
	.name = "pcie transactions",
	.summary = "Pair PCIe requests with their completions",
	.examples = "crosstrace pcie transactions -i perf.data --errors\n"
		    "crosstrace pcie transactions --time-field counter --tick 4ns --csv\n",
	.options = { input_options, packet_options, latency_options },
	.run = run_transactions,
};

const struct command pcie_stats_command = {
	.name = "pcie stats",
	.summary = "Show which PCIe devices use the link, and how",
	.examples = "crosstrace pcie stats -i perf.data --lspci lspci.txt\n"
		    "crosstrace pcie stats --time-field counter --device 01:00.0\n",
	.options = { input_options, packet_options, latency_options, stats_options },
	.run = run_stats,
};
