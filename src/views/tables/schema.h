// The names and columns of the tables.
#pragma once

#include "views/tables/tables.h"

enum fixed_table {
	TABLE_RECORDINGS,
	TABLE_CLASSES,
	TABLE_THREADS,
	TABLE_FRAMES,
	TABLE_STACKS,
	TABLE_EVENTS,
	FIXED_TABLE_COUNT,
};

extern const struct relation fixed_tables[FIXED_TABLE_COUNT];

// The tables of the classes. A zeroed schema is empty.
struct schema {
	VECTOR(const struct relation *) by_class;
	struct table by_name;
	size_t table_count;
	struct arena arena;
};

void schema_deinit(struct schema *schema);
// Classes of one name and one layout, from several inputs, share a table.
const struct relation *schema_table_of(struct schema *schema, const struct event_class *cls);

// A tracepoint's common fields repeat the event's header.
static inline bool field_has_column(const struct event_class *cls, const struct field *field)
{
	return !(cls->tracepoint && field->is_context);
}

// The index of the field that holds a system call's number, or -1. Its name gets a last column.
int syscall_field_of(const struct event_class *cls);
