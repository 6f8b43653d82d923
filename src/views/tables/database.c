#include "views/tables/database.h"

#if HAVE_SQLITE

#include <errno.h>
#include <sqlite3.h>

#include "views/tables/schema.h"

// One statement that inserts many rows spends less on starting and stopping.
#define ROWS_IN_BULK 16
#define UNION_LIMIT 400 // SQLite allows 500 terms
#define CACHED_PAGES 1024
#define SCHEMA_VERSION "1"

struct inserter {
	const struct relation *table;
	sqlite3_stmt *single, *bulk;
};

struct database {
	struct row_writer writer;
	sqlite3 *handle;
	VECTOR(struct inserter) inserters; // by table
	struct output *output;
	const char *query; // NULL for an export
	enum query_style style;
};

struct error *database_write_error(sqlite3 *handle, const char *path)
{
	int code = sqlite3_extended_errcode(handle);

	if (code != SQLITE_FULL && code != SQLITE_IOERR_WRITE)
		return NULL;
	int cause = code == SQLITE_FULL ? ENOSPC : sqlite3_system_errno(handle);

	if (!cause) // after a COMMIT, only the file remembers
		sqlite3_file_control(handle, "main", SQLITE_FCNTL_LAST_ERRNO, &cause);
	// SQLite sorts in temporary files, and does not say which file it failed to write.
	return error_failed(
		"%s: cannot write: %s; make room %s", path ? path : "the temporary database",
		strerror(cause ? cause : EIO),
		path ? "for it and in TMPDIR, or name another place with -o"
		     : "in TMPDIR (by default /var/tmp), or set that to another folder");
}

// NULL if the database is a temporary one.
static const char *file_name(const struct database *database)
{
	return database->query || !database->output->partial_path ? NULL : database->output->path;
}

static struct error *failure(const struct database *database)
{
	const char *path = file_name(database);

	TRY(database_write_error(database->handle, path));
	return error_failed("%s: %s", path ? path : "the temporary database",
			    sqlite3_errmsg(database->handle));
}

static struct error *execute(const struct database *database, const char *statements)
{
	return sqlite3_exec(database->handle, statements, NULL, NULL, NULL) ? failure(database)
									    : NULL;
}

static struct error *create_table(const struct database *database, const struct relation *table)
{
	// Unsigned columns have no type: INTEGER would round a large value's text to a real.
	static const char *const types[] = { [CELL_INTEGER] = " INTEGER",
					     [CELL_UNSIGNED] = "",
					     [CELL_REAL] = " REAL",
					     [CELL_TEXT] = " TEXT" };
	AUTO_BUFFER text = { 0 };

	buffer_printf(&text, "CREATE TABLE \"%s\" ", table->name);
	for (size_t i = 0; i < table->column_count; i++) {
		bool is_key = table->cls && i == AT_ID;

		buffer_printf(&text, "%s\"%s\"%s%s", i ? ", " : "(", table->columns[i].name,
			      types[table->columns[i].kind], is_key ? " PRIMARY KEY" : "");
	}
	// Rows go to each table's last page in turn, so the cache holds those and their parents.
	buffer_printf(&text, "); PRAGMA cache_size = %zu",
		      CACHED_PAGES + 2 * database->inserters.count);
	return execute(database, buffer_terminate(&text));
}

static struct error *prepare_insert(const struct database *database, const struct relation *table,
				    size_t row_count, sqlite3_stmt **ret)
{
	AUTO_BUFFER text = { 0 };

	// OR FAIL spares SQLite a journal for undoing the statement.
	buffer_printf(&text, "INSERT OR FAIL INTO \"%s\" VALUES ", table->name);
	for (size_t row = 0; row < row_count; row++) {
		for (size_t i = 0; i < table->column_count; i++)
			buffer_string(&text, i ? ",?" : "(?");
		buffer_string(&text, row + 1 < row_count ? ")," : ")");
	}
	return sqlite3_prepare_v2(database->handle, buffer_terminate(&text), -1, ret, NULL)
		       ? failure(database)
		       : NULL;
}

static void bind(sqlite3_stmt *statement, int position, const struct cell *cell)
{
	if (cell->kind == CELL_INTEGER)
		sqlite3_bind_int64(statement, position, cell->integer);
	else if (cell->kind == CELL_NULL)
		sqlite3_bind_null(statement, position);
	else if (cell->kind == CELL_REAL)
		sqlite3_bind_double(statement, position, cell->real);
	else
		sqlite3_bind_text(statement, position, cell->text, (int)cell->length,
				  SQLITE_STATIC);
}

static struct error *write_rows(struct row_writer *writer, const struct relation *table,
				const struct cell *const *rows, size_t count)
{
	struct database *database = CONTAINER_OF(writer, struct database, writer);
	struct inserter *inserter = vector_slot(&database->inserters, table->index);

	if (!inserter->table)
		TRY(create_table(database, table));
	inserter->table = table;
	for (size_t done = 0, step; done < count; done += step) {
		step = count - done >= ROWS_IN_BULK ? ROWS_IN_BULK : 1;
		sqlite3_stmt **statement = step > 1 ? &inserter->bulk : &inserter->single;
		int position = 0;

		if (!*statement)
			TRY(prepare_insert(database, table, step, statement));
		for (size_t row = done; row < done + step; row++)
			for (size_t i = 0; i < table->column_count; i++)
				bind(*statement, ++position, &rows[row][i]);
		sqlite3_step(*statement);
		if (sqlite3_reset(*statement))
			return failure(database);
	}
	return NULL;
}

static void print_select(struct buffer *text, const struct relation *table)
{
	struct text name = table->cls->name.plain;
	char *quoted = sqlite3_mprintf("%.*Q", TEXT_ARGUMENTS(name));

	buffer_string(text, "SELECT ");
	for (size_t i = 0; i < EVENT_COLUMN_COUNT; i++)
		buffer_printf(text, "%s, ", table->columns[i].name);
	buffer_printf(text, "%s FROM \"%s\"", quoted, table->name);
	sqlite3_free(quoted);
}

// Each event is stored once, in its class's table; `events` and `samples` are views.
static struct error *create_views(const struct database *database)
{
	AUTO_BUFFER text = { 0 };
	size_t terms = 0;

	buffer_string(&text, "CREATE VIEW events (");
	for (size_t i = 0; i < EVENT_COLUMN_COUNT; i++)
		buffer_printf(&text, "%s, ", fixed_tables[TABLE_EVENTS].columns[i].name);
	buffer_string(&text, "name) AS SELECT * FROM (");
	vector_each(inserter, &database->inserters) {
		if (!inserter->table || !inserter->table->cls)
			continue;
		if (terms++)
			buffer_string(&text, terms % UNION_LIMIT ? " UNION ALL "
								 : ") UNION ALL SELECT * FROM (");
		print_select(&text, inserter->table);
	}
	buffer_string(&text, terms ? ");" : "SELECT 0, 0, 0, 0, 0, 0, 0, 0, 0, 0 WHERE 0);");
	buffer_string(
		&text,
		"CREATE UNIQUE INDEX \"frames by id\" ON frames (frame_id);"
		"CREATE UNIQUE INDEX \"stacks by id\" ON stacks (stack_id, depth);"
		"CREATE VIEW samples AS SELECT events.*, symbol, dso FROM events"
		" CROSS JOIN stacks USING (stack_id) CROSS JOIN frames USING (frame_id) WHERE depth = 0;");
	return execute(database, buffer_terminate(&text));
}

// A database cannot be written to a pipe, so it was built aside.
static struct error *copy_out(const struct database *database)
{
	sqlite3_int64 size;
	uint8_t *image = sqlite3_serialize(database->handle, "main", &size, 0);
	struct error *error =
		image ? output_write(database->output, (struct bytes){ image, (size_t)size })
		      : error_failed("the database is too large for a pipe; name a file with -o");

	sqlite3_free(image);
	return error;
}

static struct error *finish(struct row_writer *writer)
{
	struct database *database = CONTAINER_OF(writer, struct database, writer);

	TRY(create_views(database));
	TRY(execute(database, "COMMIT"));
	if (database->query)
		return query_run(database->handle, database->query, database->style,
				 database->output);
	return file_name(database) ? NULL : copy_out(database);
}

static void destroy(struct row_writer *writer)
{
	struct database *database = CONTAINER_OF(writer, struct database, writer);

	vector_each(inserter, &database->inserters) {
		sqlite3_finalize(inserter->single);
		sqlite3_finalize(inserter->bulk);
	}
	vector_deinit(&database->inserters);
	sqlite3_close(database->handle);
	free(database);
}

struct error *database_query_create(const char *query, enum query_style style,
				    struct output *output, struct row_writer **ret)
{
	struct database *database = NEW(struct database);

	*database = (struct database){ .writer = { false, write_rows, finish, destroy },
				       .output = output,
				       .query = query,
				       .style = style };
	// SQLite keeps a database without a name in memory, and spills it to a temporary file.
	AUTO_FREE char *path =
		file_name(database) ? realpath(output->partial_path, NULL) : copy_string("");
	struct error *error =
		sqlite3_open_v2(path, &database->handle,
				SQLITE_OPEN_READWRITE | SQLITE_OPEN_CREATE | SQLITE_OPEN_NOMUTEX,
				NULL)
			? failure(database)
			: execute(database,
				  "PRAGMA page_size = 32768; PRAGMA journal_mode = OFF; PRAGMA synchronous = OFF;"
				  "PRAGMA user_version = " SCHEMA_VERSION "; BEGIN");

	if (error)
		destroy(&database->writer);
	else
		*ret = &database->writer;
	return error;
}

#else

struct error *database_query_create(const char *query UNUSED, enum query_style style UNUSED,
				    struct output *output UNUSED, struct row_writer **ret UNUSED)
{
	return error_failed(
		"this build of crosstrace has no SQLite; use a full build, or --to csv");
}

#endif

struct error *database_export_create(struct output *output, struct row_writer **ret)
{
	return database_query_create(NULL, QUERY_ALIGNED, output, ret);
}
