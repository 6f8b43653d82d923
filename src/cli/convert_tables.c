// convert --to sqlite and --to csv
#include "cli/convert.h"
#include "views/tables/database.h"

static const char *table_name = "events";

static const struct option_spec csv_options[] = {
	{ 0, "table", "NAME",
	  "csv: the table to write, as `crosstrace sql` lists them (default: events)",
	  .string = &table_name },
	{ 0 },
};

static struct error *create_csv(const struct conversion *conversion, struct sink **ret)
{
	*ret = tables_sink_create(session_catalog(conversion->session),
				  csv_writer_create(table_name, conversion->output));
	return NULL;
}

static struct error *create_sqlite(const struct conversion *conversion, struct sink **ret)
{
	struct row_writer *writer;

	TRY(database_export_create(conversion->output, &writer));
	*ret = tables_sink_create(session_catalog(conversion->session), writer);
	return NULL;
}

const struct convert_target csv_target = { .name = "csv",
					   .suffixes = ".csv",
					   .is_text = true,
					   .options = csv_options,
					   .create_sink = create_csv };
const struct convert_target sqlite_target = { .name = "sqlite",
					      .suffixes = ".sqlite .sqlite3 .db",
					      .create_sink = create_sqlite };
