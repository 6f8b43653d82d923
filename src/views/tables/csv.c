// One table as CSV.
#include <strings.h>

#include "views/tables/tables.h"

struct csv {
	struct row_writer writer;
	const char *table_name;
	struct output *output;
	struct buffer out;
	bool has_heading;
	struct buffer other_names; // for when there is no such table
	VECTOR(bool) is_listed;
};

static struct error *write_rows(struct row_writer *writer, const struct relation *table,
				const struct cell *const *rows, size_t count)
{
	struct csv *csv = CONTAINER_OF(writer, struct csv, writer);
	bool *is_listed = vector_slot(&csv->is_listed, table->index);

	if (strcasecmp(table->name, csv->table_name) != 0) {
		if (!*is_listed)
			buffer_printf(&csv->other_names, ", %s", table->name);
		*is_listed = true;
		return NULL;
	}
	for (size_t i = 0; !csv->has_heading && i < table->column_count; i++)
		buffer_printf(&csv->out, "%s%c", table->columns[i].name,
			      i + 1 < table->column_count ? ',' : '\n');
	csv->has_heading = true;
	for (size_t i = 0; i < count; i++)
		csv_print_row(&csv->out, rows[i], table->column_count);
	return output_flush(csv->output, &csv->out);
}

static struct error *finish(struct row_writer *writer)
{
	struct csv *csv = CONTAINER_OF(writer, struct csv, writer);

	if (csv->has_heading)
		return NULL;
	return error_usage("--table %s: this trace has the tables events%s", csv->table_name,
			   buffer_terminate(&csv->other_names));
}

static void destroy(struct row_writer *writer)
{
	struct csv *csv = CONTAINER_OF(writer, struct csv, writer);

	buffer_deinit(&csv->out);
	buffer_deinit(&csv->other_names);
	vector_deinit(&csv->is_listed);
	free(csv);
}

struct row_writer *csv_writer_create(const char *table_name, struct output *output)
{
	struct csv *csv = NEW(struct csv);

	csv->writer = (struct row_writer){ !strcasecmp(table_name, "events"), write_rows, finish,
					   destroy };
	csv->table_name = table_name;
	csv->output = output;
	return &csv->writer;
}
