// Sizes the columns of a section, and prints its headings and rows.
#include "views/report/table.h"

#include <inttypes.h>

#include "base/escape.h"
#include "base/side_by_side.h"
#include "views/flush.h"
#include "views/report/percent.h"

#define PREFETCH_DISTANCE ((size_t)8)

struct sized_column {
	const struct column *column;
	size_t width;
	bool is_last; // counting the columns that are not shown
};

struct section_printer {
	const struct rows *rows;
	const struct section *section;
	const struct layout *layout;
	const struct report_options *options;
	VECTOR(struct sized_column) columns;
	const char *gap; // between columns
	struct buffer *out;
};

static size_t fitting_width(const struct section_printer *printer, const struct column *column)
{
	const struct section *section = printer->section;
	size_t width = MAX(strlen(column->heading), column->key->minimum_width);

	if (column->key == &field_key) {
		const struct event_class *cls = section->events.items[0].cls;
		const struct field *field = &cls->fields[column_field(column, cls)];

		// Room for any value, a number being in hex.
		width = MAX(width,
			    field->kind == FIELD_STRING ? field->size : field->bits / 4U + 2);
	}
	return MAX(width, printer->rows->keys[column->cell].width);
}

// The width of one event's part of a sum's column.
static size_t sum_width(const struct column *column)
{
	return column->chosen_width ? column->chosen_width : column->key->minimum_width;
}

static void size_columns(struct section_printer *printer)
{
	const struct layout *layout = printer->layout;
	const struct section *section = printer->section;

	for (size_t i = 0; i < layout->columns.count; i++) {
		const struct column *column = layout->columns.items[i];
		size_t width = column->chosen_width;

		if (column->is_elided || (column->key == &field_key &&
					  column_field(column, section->events.items[0].cls) < 0))
			continue;
		if (column->key->traits & KEY_SUM)
			width = MAX(width, column->key->minimum_width * section->events.count);
		else if (!width)
			width = fitting_width(printer, column);
		vector_push(&printer->columns,
			    (struct sized_column){ column, width, i + 1 == layout->columns.count });
	}
}

static void print_sample_count(struct buffer *out, uint64_t count)
{
	const char *unit = " KMG";
	double scaled = (double)count;

	for (; scaled > 1000 && unit[1]; unit++)
		scaled /= 1000;
	buffer_printf(out, "# Samples: %" PRIu64 "%c", (uint64_t)scaled, *unit);
}

static void print_event_names(const struct section *section, struct buffer *out)
{
	const struct event_class *leader = section->events.items[0].cls->group_leader;
	bool is_many = leader == section->events.items[0].cls || section->is_recorded_group ||
		       section->events.count > 1;

	buffer_printf(out, " of event%s '", is_many ? "s" : "");
	if (section->is_recorded_group) {
		buffer_plain(out, text_of(leader->group_name ? leader->group_name : "anon group"));
		buffer_string(out, " { ");
	}
	vector_each(event, &section->events) {
		buffer_string(out, event == section->events.items ? "" : ", ");
		buffer_text(out, event->cls->name.plain);
	}
	buffer_string(out, section->is_recorded_group ? " }'" : "'");
}

static void print_title(const struct section_printer *printer)
{
	struct buffer *out = printer->out;
	uint64_t samples = 0, period = 0;

	vector_each(event, &printer->section->events) {
		samples += event->samples;
		period += event->period;
	}
	print_sample_count(out, samples);
	print_event_names(printer->section, out);
	if (printer->options->time_slices)
		buffer_printf(out, " (time slices: %s)", printer->options->time_slices);
	if (printer->layout->mode == REPORT_MEMORY)
		buffer_printf(out, "\n# Total weight : %" PRIu64 "\n# Sort order   : %s\n#\n",
			      period, printer->layout->sort_keys);
	else
		buffer_printf(out, "\n# Event count (approx.): %" PRIu64 "\n#\n", period);
}

// At most `width` bytes, and no part of a character.
static struct text cut_text(struct text text, size_t width)
{
	if (text.length <= width)
		return text;
	while (width && (text.data[width] & 0xc0) == 0x80)
		width--;
	return (struct text){ text.data, width };
}

static void print_headings(const struct section_printer *printer)
{
	struct buffer *out = printer->out;

	vector_each(sized, &printer->columns) {
		const struct sort_key *key = sized->column->key;
		struct text heading = text_of(sized->column->heading);

		buffer_string(out, sized == printer->columns.items ? "# " : printer->gap);
		if (key->traits & KEY_SUM || key == &field_key)
			buffer_text_right(out, heading, sized->width);
		else
			buffer_text_left(out, cut_text(heading, sized->width), sized->width);
	}
	buffer_char(out, '\n');
	if (printer->options->separator)
		return;
	vector_each(sized, &printer->columns) {
		buffer_string(out, sized == printer->columns.items ? "# " : printer->gap);
		buffer_repeat(out, '.', (ptrdiff_t)sized->width);
	}
	buffer_string(out, "\n#\n");
}

static void print_count(struct buffer *out, uint64_t count, size_t width)
{
	char *to = buffer_reserve(out, 1 + width + NUMBER_MAX_LENGTH);

	*to++ = ' ';
	buffer_commit(out, put_unsigned_right(to, count, (unsigned)width));
}

static void print_sums(const struct section_printer *printer, const struct sized_column *sized,
		       const struct row *row)
{
	const struct sort_key *key = sized->column->key;
	size_t width = printer->options->separator ? 0 : sum_width(sized->column) - 1;
	struct buffer *out = printer->out;
	size_t printed = 0;

	for (size_t i = 0; i < printer->section->events.count; i++) {
		uint64_t sum = row_sum(printer->rows, row, i, key->sum);
		size_t start = out->length;

		if (key->traits & KEY_PERCENT)
			print_percent(out,
				      percent_of(sum, printer->section->events.items[i].period),
				      width + 1, printer->options->colour);
		else
			print_count(out, sum, width);
		printed += out->length - start;
	}
	if (!sized->is_last)
		buffer_repeat(out, ' ', (ptrdiff_t)sized->width - (ptrdiff_t)printed);
}

// "%#.*x"
static void print_address(struct buffer *out, uint64_t address, unsigned digits)
{
	if (address)
		buffer_string(out, "0x");
	buffer_commit(out, put_hex_zeros(buffer_reserve(out, digits), address, digits));
}

static void print_cell(const struct section_printer *printer, const struct sized_column *sized,
		       const struct row *row)
{
	const struct cell *cell = row_cell(printer->rows, row, sized->column);
	char level = (char)(cell->level ? cell->level : row->level);
	const char *separator = printer->options->separator;
	unsigned traits = sized->column->key->traits;
	struct buffer *out = printer->out;
	size_t start = out->length,
	       room = sized->width - MIN(sized->width, cell->shows_level ? LEVEL_WIDTH : 0);
	struct text text = cell->is_number ? cell->text : cut_text(cell->text, room);

	if (cell->shows_level)
		buffer_text(out, (struct text){ (char[]){ '[', level, ']', ' ' }, LEVEL_WIDTH });

	if (cell->address_digits)
		print_address(out, cell->variant, cell->address_digits);
	else if (traits & KEY_TIMES_SAMPLES)
		buffer_unsigned(out, cell->rank * row_sum(printer->rows, row, 0, SUM_SAMPLES));
	else if (traits & KEY_RIGHT_ALIGNED)
		buffer_text_right(out, text, room);
	else
		buffer_text(out, text);
	if (cell->is_inlined)
		buffer_string(out, " (inlined)");
	for (size_t i = start; separator && i < out->length; i++)
		if (out->data[i] == separator[0])
			out->data[i] = '.';
	if (!sized->is_last || !(traits & KEY_RAGGED))
		buffer_repeat(out, ' ', (ptrdiff_t)(start + sized->width) - (ptrdiff_t)out->length);
}

static void print_row(const struct section_printer *printer, const struct row *row)
{
	struct text gap = text_of(printer->gap);

	vector_each(sized, &printer->columns) {
		if (sized > printer->columns.items || !printer->options->separator)
			buffer_text(printer->out, gap);
		if (sized->column->key->traits & KEY_SUM)
			print_sums(printer, sized, row);
		else
			print_cell(printer, sized, row);
	}
	buffer_char(printer->out, '\n');
}

// In single precision, as perf compares them.
static bool reaches_limit(const struct section_printer *printer, const struct row *row)
{
	return (float)percent_of(row_sum(printer->rows, row, 0, SUM_WITH_CHILDREN),
				 printer->section->events.items[0].period) >=
	       (float)printer->options->percent_limit;
}

// Sorting has scattered the rows, and a row's last cell is usually its own. Each step needs what
// the one before has loaded. GCC drops a call to a function that only prefetches.
ALWAYS_INLINE void prefetch_rows(const struct rows *rows, size_t current)
{
	if (current + 3 * PREFETCH_DISTANCE >= rows->shown.count || !rows->layout->keys.count)
		return;
	struct row *const *ahead = &rows->shown.items[current];
	size_t last = rows->layout->keys.count - 1;
	const struct cell *const *cells = rows->keys[last].cells.items;

	prefetch_object(ahead[3 * PREFETCH_DISTANCE]);
	__builtin_prefetch(&row_cell_numbers(rows, ahead[3 * PREFETCH_DISTANCE])[last]);
	__builtin_prefetch(&cells[row_cell_numbers(rows, ahead[2 * PREFETCH_DISTANCE])[last]]);
	prefetch_object(cells[row_cell_numbers(rows, ahead[PREFETCH_DISTANCE])[last]]);
}

// Some of a section's rows. Without an output, their text stays in the printer's buffer.
struct stretch {
	struct section_printer printer;
	size_t first, end;
	struct graph_printer *graphs;
	struct output *output;
	struct error *error;
};

static void *print_stretch(void *argument)
{
	struct stretch *stretch = argument;
	const struct section_printer *printer = &stretch->printer;
	const struct rows *rows = printer->rows;

	for (size_t i = stretch->first; i < stretch->end && !stretch->error; i++) {
		const struct row *row = rows->shown.items[i];

		prefetch_rows(rows, i);
		if (!reaches_limit(printer, row))
			continue;
		print_row(printer, row);
		if (row->graph)
			print_call_graph(stretch->graphs, rows, row, printer->out);
		if (stretch->output)
			stretch->error = flush_if_full(stretch->output, printer->out);
	}
	return NULL;
}

// Where a second thread can take over: after the last graph, and leaving it the larger share, as
// the first has the graphs to draw. The row count if there is too little to share.
static size_t second_stretch_start(const struct rows *rows)
{
	size_t start = rows->shown.count / 3;

	for (size_t i = 0, left = rows->graphs.count; left; i++) {
		left -= rows->shown.items[i]->graph != 0;
		start = MAX(start, i + 1);
	}
	return rows->shown.count - start < LEAST_SHARED_ROWS ? rows->shown.count : start;
}

static struct error *print_rows(struct stretch *head, unsigned thread_count)
{
	_Alignas(64) AUTO_BUFFER text = { 0 }; // apart from what the other thread writes
	struct stretch tail = { head->printer, .end = head->end };

	if (thread_count > 1)
		head->end = second_stretch_start(head->printer.rows);
	if (head->end == tail.end) {
		print_stretch(head);
		return head->error;
	}
	tail.first = head->end;
	tail.printer.out = &text;
	run_side_by_side((struct side_job){ print_stretch, head },
			 (struct side_job){ print_stretch, &tail }, thread_count);
	TRY(head->error);
	TRY(output_flush(head->output, head->printer.out));
	return output_flush(head->output, &text);
}

struct error *print_section(const struct rows *rows, struct graph_printer *graphs,
			    unsigned thread_count, struct buffer *out, struct output *output)
{
	const struct report_options *options = rows->layout->options;
	struct section_printer printer = {
		.rows = rows,
		.section = rows->section,
		.layout = rows->layout,
		.options = options,
		.gap = options->separator ? options->separator : "  ",
		.out = out,
	};

	size_columns(&printer);
	if (!options->quiet) {
		print_title(&printer);
		print_headings(&printer);
	}
	struct error *error =
		print_rows(&(struct stretch){ printer, 0, rows->shown.count, graphs, output, NULL },
			   thread_count);

	buffer_string(out, "\n\n");
	vector_deinit(&printer.columns);
	return error;
}
