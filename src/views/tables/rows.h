// Turns events into rows. Each worker has a row maker, whose rows last as long as its batch.
#pragma once

#include "views/tables/schema.h"

// Rows that belong in a table once, however many events lead to them.
struct fact {
	enum fixed_table table;
	uint64_t key; // a hash of its content
	const struct cell *cells;
	size_t row_count;
};

// A zeroed maker is ready.
struct row_maker {
	struct cell *rows[BATCH_CAPACITY]; // of the batch's events; AT_ID is left to the caller
	VECTOR(struct fact) facts;         // that this maker had not met before the batch

	struct table known_keys;
	VECTOR(uint64_t) frame_ids;                  // by the frame's own id
	VECTOR(struct syscall_field) syscall_fields; // by class
	const struct task *last_task;
	struct buffer text;
	struct arena *arena;
};

void row_maker_deinit(struct row_maker *maker);
// With `one_table`, rows are for TABLE_EVENTS; else each is for its class's table.
void make_rows(struct row_maker *maker, struct worker *worker, const struct batch *batch,
	       bool one_table);
