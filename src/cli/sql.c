// `sql`: loads a trace into a temporary database, and runs a query on it.
#include "cli/commands.h"
#include "views/tables/database.h"

#define LIST_TABLES                                                                                   \
	"SELECT t.name AS \"table\", group_concat(c.name, ', ') AS columns FROM sqlite_schema AS t, " \
	"pragma_table_info(t.name) AS c WHERE t.type IN ('table', 'view') GROUP BY t.name ORDER BY t.rowid"

static bool as_csv, as_json;

static const struct option_spec options[] = {
	{ 0, "csv", NULL, "Print the rows as CSV", .flag = &as_csv },
	{ 0, "json", NULL, "Print one JSON object for each row", .flag = &as_json },
	{ 0 },
};

static struct error *run(char **operands)
{
	enum query_style style = as_json ? QUERY_JSON : as_csv ? QUERY_CSV : QUERY_ALIGNED;
	AUTO_SESSION *session = NULL;
	struct row_writer *writer;

	if (operands[0] && operands[1])
		return error_usage("'%s': put the whole query in one pair of quotes", operands[1]);
	if (as_csv && as_json)
		return error_usage("--csv and --json cannot be combined");
	TRY(cli_open(&session));
	TRY(database_query_create(operands[0] ? operands[0] : LIST_TABLES, style, cli_stdout(),
				  &writer));
	return cli_run(session, tables_sink_create(session_catalog(session), writer));
}

const struct command sql_command = {
	.name = "sql",
	.summary = "Query a trace with SQL",
	.operands = "[QUERY]",
	.examples =
		"# the tables and their columns\n"
		"crosstrace sql -i perf.data\n"
		"crosstrace sql -i perf.data 'SELECT name, count(*) FROM events GROUP BY name'\n"
		"crosstrace sql -i perf.data --csv 'SELECT event_time, next_comm FROM sched_switch'\n",
	.options = { options, input_options, symbol_options, filter_options },
	.run = run,
};
