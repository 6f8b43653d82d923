#include "views/tables/cell.h"

#include "base/text.h"

void cell_print(struct buffer *out, const struct cell *cell,
		void (*print_text)(struct buffer *, struct text))
{
	if (cell->kind == CELL_INTEGER)
		buffer_signed(out, cell->integer);
	else if (cell->kind == CELL_UNSIGNED)
		buffer_text(out, text_after(cell_text(cell), *cell->text == '0'));
	else if (cell->kind == CELL_REAL)
		buffer_printf(out, "%.15g", cell->real);
	else if (cell->kind == CELL_TEXT)
		print_text(out, cell_text(cell));
}

void csv_print_row(struct buffer *out, const struct cell *cells, size_t count)
{
	for (size_t i = 0; i < count; i++) {
		cell_print(out, &cells[i], buffer_csv_cell);
		buffer_char(out, i + 1 < count ? ',' : '\n');
	}
}
