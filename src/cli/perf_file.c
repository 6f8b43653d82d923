// The commands and options that show a perf.data's own structure.
#include "views/perf_file/perf_file.h"
#include "cli/commands.h"
#include "views/perf_file/stat.h"

struct error *require_perf_file(struct session *session, const char *what,
				const struct perf_file **ret)
{
	const struct catalog *catalog = session_catalog(session);
	const struct trace *trace = catalog->traces.items[0];

	*ret = perf_file_of(trace);
	if (catalog->traces.count > 1)
		return error_usage("%s takes one input at a time", what);
	if (!*ret)
		return error_usage("%s: %s is for perf.data, and this is %s; try `crosstrace info`",
				   trace->path, what, trace->format);
	return NULL;
}

struct error *print_header(struct session *session, bool in_full)
{
	const struct perf_file *file;
	AUTO_BUFFER text = { 0 };

	TRY(require_perf_file(session, "--header", &file));
	header_print(&text, file, in_full);
	return output_flush(cli_stdout(), &text);
}

struct error *report_stats(struct session *session)
{
	return cli_run(session,
		       record_stats_sink_create(session_catalog(session), false, cli_stdout()));
}

struct error *report_dump(struct session *session)
{
	const struct perf_file *file;

	TRY(require_perf_file(session, "-D", &file));
	return cli_run(session,
		       record_stats_sink_create(session_catalog(session), true, cli_stdout()));
}

static struct evlist_options evlist;

static const struct option_spec evlist_options[] = {
	{ 'v', "verbose", NULL, "Show each event's attribute", .flag = &evlist.verbose },
	{ 'F', "freq", NULL, "Show the sampling frequency or period", .flag = &evlist.frequency },
	{ 'g', "group", NULL, "Show groups", .flag = &evlist.groups },
	{ 0, "trace-fields", NULL, "Show the fields of tracepoints", .flag = &evlist.trace_fields },
	{ 0 },
};

static struct error *run_evlist(char **operands UNUSED)
{
	AUTO_SESSION *session = NULL;
	const struct perf_file *file;
	AUTO_BUFFER text = { 0 };

	if (evlist.groups && (evlist.verbose || evlist.frequency))
		return error_usage("--group cannot be combined with -v or -F");
	TRY(cli_open(&session));
	TRY(require_perf_file(session, "evlist", &file));
	evlist_print(&text, file, &evlist);
	return output_flush(cli_stdout(), &text);
}

const struct command evlist_command = {
	.name = "evlist",
	.summary = "List the events of a perf.data",
	.examples = "crosstrace evlist -v -i perf.data\n",
	.options = { evlist_options, input_options },
	.run = run_evlist,
};

static struct error *run_stat_report(char **operands UNUSED)
{
	AUTO_SESSION *session = NULL;
	const struct perf_file *file;

	TRY(cli_open(&session));
	TRY(require_perf_file(session, "stat report", &file));
	if (!perf_file_has_counts(file))
		return error_failed(
			"%s: holds no counts from `perf stat record`; try `crosstrace report`",
			file->trace->path);
	return cli_run(session, stat_sink_create(file, stat_print_report, cli_stdout()));
}

const struct command stat_report_command = {
	.name = "stat report",
	.summary = "Show the counts that `perf stat record` saved",
	.examples = "crosstrace stat report -i stat.data\n",
	.options = { input_options },
	.perf_only =
		"-A --no-aggr --per-cache --per-cluster --per-core --per-die --per-node --per-socket --per-thread",
	.run = run_stat_report,
};
