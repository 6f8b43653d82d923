// The tables in SQLite: a file to keep, or a temporary database to query.
#pragma once

#include "views/tables/tables.h"

enum query_style {
	QUERY_ALIGNED,
	QUERY_CSV,
	QUERY_JSON,
};

struct error *database_export_create(struct output *output, struct row_writer **ret);
// Runs the statements of `query` once the tables are loaded, and prints their rows.
struct error *database_query_create(const char *query, enum query_style style,
				    struct output *output, struct row_writer **ret);

struct sqlite3;

// NULL unless the latest call failed to write. `path` is NULL for a temporary database.
struct error *database_write_error(struct sqlite3 *handle, const char *path);
// The second half of database_query_create.
struct error *query_run(struct sqlite3 *database, const char *query, enum query_style style,
			struct output *output);
