#include "views/pcie/tlp_csv.h"

#include "formats/pcie/tlp_text.h"

void buffer_tlp_headings(struct buffer *out, enum tlp_column first, enum tlp_column last)
{
	for (size_t column = first; column <= last; column++)
		buffer_printf(out, "%s,", tlp_fields[column].name);
}

static char *put_cell(char *to, const struct value *value)
{
	if (value->field->kind == FIELD_STRING)
		return put_text(to, value_text(value));
	if (value->field->base == 16)
		return put_hex(PUT(to, "0x"), value->number);
	if (value->number > 9)
		return put_unsigned(to, value->number);
	*to = (char)('0' + value->number); // most cells are flags
	return to + 1;
}

void buffer_tlp_cells(struct buffer *out, const struct value *values, enum tlp_column first,
		      enum tlp_column last)
{
	char *to = buffer_reserve(out,
				  TLP_TEXT_MAX_LENGTH + TLP_COLUMN_COUNT * (NUMBER_MAX_LENGTH + 1));

	for (size_t column = first; column <= last; column++) {
		if (values[column].field)
			to = put_cell(to, &values[column]);
		*to++ = ',';
	}
	buffer_commit(out, to);
}
