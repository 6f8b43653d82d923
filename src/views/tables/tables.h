// A trace as relational tables, for SQLite and CSV alike. docs/sql.md describes them.
#pragma once

#include "event/sink.h"
#include "event/trace.h"
#include "views/tables/cell.h"

struct column {
	const char *name;
	enum cell_kind kind; // CELL_UNSIGNED if some values may be
};

// Names have only letters, digits and underscores, and differ in more than letter case.
struct relation {
	const char *name;
	const struct column *columns;
	size_t column_count;
	const struct event_class *cls; // of a class's table: the first class that it holds
	size_t index;                  // dense, for a writer's own state
};

// A class's table starts with these, as does the one table of all events.
enum event_column {
	AT_RECORDING,
	AT_ID,
	AT_TIME,
	AT_CPU,
	AT_PID,
	AT_TID,
	AT_COMM,
	AT_PERIOD,
	AT_STACK,
	EVENT_COLUMN_COUNT,
};

// Where the rows go. One thread calls it at a time.
struct row_writer {
	bool wants_one_event_table; // in place of a table for each class
	// Comes at least once for each table, perhaps with no rows.
	struct error *(*write)(struct row_writer *writer, const struct relation *table,
			       const struct cell *const *rows, size_t count);
	struct error *(*finish)(struct row_writer *writer);
	void (*destroy)(struct row_writer *writer);
};

// Takes over the writer.
struct sink *tables_sink_create(const struct catalog *catalog, struct row_writer *writer);

// Writes the one table of that name.
struct row_writer *csv_writer_create(const char *table_name, struct output *output);
