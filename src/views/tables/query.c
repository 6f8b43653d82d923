// Runs a user's SQL and prints its rows.
#include "views/tables/database.h"

#if HAVE_SQLITE

#include <inttypes.h>
#include <sqlite3.h>

#include "base/escape.h"
#include "base/text.h"

#define ROWS_AT_ONCE 1000 // columns are as wide as the rows so far need

// An unsigned value is an integer, or else its digits.
static uint64_t unsigned_argument(sqlite3_value *value)
{
	uint64_t number = (uint64_t)sqlite3_value_int64(value);

	if (sqlite3_value_type(value) == SQLITE_TEXT)
		text_to_unsigned(text_of((const char *)sqlite3_value_text(value)), DECIMAL_OR_HEX,
				 &number);
	return number;
}

static void function_hex64(sqlite3_context *context, int count UNUSED, sqlite3_value **values)
{
	if (sqlite3_value_type(*values) != SQLITE_NULL)
		sqlite3_result_text(
			context, format_string("0x%" PRIx64, unsigned_argument(*values)), -1, free);
}

static void function_u64(sqlite3_context *context, int count UNUSED, sqlite3_value **values)
{
	AUTO_ARENA arena = { 0 };

	if (sqlite3_value_type(*values) == SQLITE_NULL)
		return;
	struct cell cell = unsigned_cell(&arena, unsigned_argument(*values));

	if (cell.kind == CELL_INTEGER)
		sqlite3_result_int64(context, cell.integer);
	else
		sqlite3_result_text(context, cell.text, (int)cell.length, SQLITE_TRANSIENT);
}

struct result {
	enum query_style style;
	size_t width;              // in columns
	VECTOR(struct cell) cells; // the heading, then rows that are yet to be printed
	VECTOR(size_t) widths;
	bool has_begun;
	struct arena arena, names;
	struct buffer out;
};

static void result_deinit(struct result *result)
{
	vector_deinit(&result->cells);
	vector_deinit(&result->widths);
	arena_deinit(&result->arena);
	arena_deinit(&result->names);
	buffer_deinit(&result->out);
}

static struct cell heading_cell(sqlite3_stmt *statement, int column, struct arena *arena)
{
	return text_cell(arena, arena_text(arena, text_of(sqlite3_column_name(statement, column))));
}

static struct cell column_cell(sqlite3_stmt *statement, int column, struct arena *arena)
{
	switch (sqlite3_column_type(statement, column)) {
	case SQLITE_NULL:
		return (struct cell){ 0 };
	case SQLITE_INTEGER:
		return integer_cell(sqlite3_column_int64(statement, column));
	case SQLITE_FLOAT:
		return (struct cell){ CELL_REAL, .real = sqlite3_column_double(statement, column) };
	default:
		break;
	}
	const char *data = (const char *)sqlite3_column_text(statement, column);
	struct text text = { data, (size_t)sqlite3_column_bytes(statement, column) };
	uint64_t number;

	if (text.length == NUMBER_MAX_LENGTH && text_to_unsigned(text, 10, &number) &&
	    number > INT64_MAX)
		return unsigned_cell(arena, number);
	return (struct cell){ CELL_TEXT, (uint32_t)text.length, .text = arena_string(arena, text) };
}

static void print_json_row(struct result *result, const struct cell *row)
{
	for (size_t i = 0; i < result->width; i++) {
		buffer_char(&result->out, i ? ',' : '{');
		buffer_json_string(&result->out, cell_text(&result->cells.items[i]));
		buffer_char(&result->out, ':');
		if (row[i].kind == CELL_NULL ||
		    (row[i].kind == CELL_REAL && !__builtin_isfinite(row[i].real)))
			buffer_string(&result->out, "null");
		else
			cell_print(&result->out, &row[i], buffer_json_string);
	}
	buffer_string(&result->out, "}\n");
}

// Without `prints`, only widens the columns. A heading lies on the side that its first value does.
static void print_aligned_row(struct result *result, const struct cell *row, bool prints)
{
	const struct cell *model = result->cells.count > result->width && row == result->cells.items
					   ? row + result->width
					   : row;
	AUTO_BUFFER text = { 0 };

	for (size_t i = 0; i < result->width; i++, text.length = 0) {
		size_t *width = vector_slot(&result->widths, i);
		bool is_last = i + 1 == result->width;

		cell_print(&text, &row[i], buffer_plain);
		*width = MAX(*width, text.length);
		if (!prints)
			continue;
		if (model[i].kind == CELL_TEXT || model[i].kind == CELL_NULL)
			buffer_text_left(&result->out, buffer_as_text(&text), is_last ? 0 : *width);
		else
			buffer_text_right(&result->out, buffer_as_text(&text), *width);
		buffer_string(&result->out, is_last ? "\n" : "  ");
	}
}

static struct error *print_rows(struct result *result, struct output *output)
{
	size_t first = result->has_begun || result->style == QUERY_JSON ? result->width : 0;

	for (size_t at = 0; result->style == QUERY_ALIGNED && at < result->cells.count;
	     at += result->width)
		print_aligned_row(result, &result->cells.items[at], false);
	for (size_t at = first; at < result->cells.count; at += result->width) {
		if (result->style == QUERY_JSON)
			print_json_row(result, &result->cells.items[at]);
		else if (result->style == QUERY_CSV)
			csv_print_row(&result->out, &result->cells.items[at], result->width);
		else
			print_aligned_row(result, &result->cells.items[at], true);
	}
	result->has_begun = true;
	result->cells.count = result->width;
	arena_reset(&result->arena);
	return output_flush(output, &result->out);
}

static struct error *query_error(sqlite3 *database)
{
	TRY(database_write_error(database, NULL));
	enum error_kind kind =
		sqlite3_errcode(database) == SQLITE_ERROR ? ERROR_USAGE : ERROR_FAILED;

	return error_create(
		kind, "the query failed: %s; `crosstrace sql` without a query lists the tables",
		sqlite3_errmsg(database));
}

static struct error *run_statement(sqlite3_stmt *statement, enum query_style style,
				   struct output *output)
{
	CLEANUP(result_deinit)
	struct result result = { .style = style, .width = (size_t)sqlite3_column_count(statement) };
	int status;

	for (int i = 0; i < (int)result.width; i++)
		vector_push(&result.cells, heading_cell(statement, i, &result.names));
	while ((status = sqlite3_step(statement)) == SQLITE_ROW) {
		for (int i = 0; i < (int)result.width; i++)
			vector_push(&result.cells, column_cell(statement, i, &result.arena));
		if (result.cells.count > ROWS_AT_ONCE * result.width)
			TRY(print_rows(&result, output));
	}
	return status == SQLITE_DONE ? print_rows(&result, output)
				     : query_error(sqlite3_db_handle(statement));
}

struct error *query_run(sqlite3 *database, const char *query, enum query_style style,
			struct output *output)
{
	int flags = SQLITE_UTF8 | SQLITE_DETERMINISTIC;

	sqlite3_create_function(database, "hex64", 1, flags, NULL, function_hex64, NULL, NULL);
	sqlite3_create_function(database, "u64", 1, flags, NULL, function_u64, NULL, NULL);
	while (*query) {
		sqlite3_stmt *statement;

		if (sqlite3_prepare_v2(database, query, -1, &statement, &query))
			return query_error(database);
		struct error *error = statement ? run_statement(statement, style, output) : NULL;

		sqlite3_finalize(statement);
		TRY(error);
	}
	return NULL;
}

#endif
