// The fields of a TLP as cells of CSV. Both append the columns from `first` to `last`, inclusive,
// each with a comma after it.
#pragma once

#include "formats/pcie/tlp_fields.h"

void buffer_tlp_headings(struct buffer *out, enum tlp_column first, enum tlp_column last);
void buffer_tlp_cells(struct buffer *out, const struct value *values, enum tlp_column first,
		      enum tlp_column last);

// Turns the last comma into the end of the row.
static inline void buffer_end_row(struct buffer *out)
{
	out->data[out->length - 1] = '\n';
}
