#include "views/json_value.h"

#include <math.h>

#include "base/escape.h"

static void print_array(struct buffer *out, const struct value *array)
{
	buffer_char(out, '[');
	for (size_t i = 0; i < array->count; i++) {
		if (i)
			buffer_char(out, ',');
		json_print_value(out, &array->items[i]);
	}
	buffer_char(out, ']');
}

void json_print_value(struct buffer *out, const struct value *value)
{
	const struct field *field = value->field;

	if (!field || (field->kind == FIELD_REAL && !isfinite(value->real)) ||
	    (field->kind == FIELD_VARIANT && !value->count)) {
		buffer_string(out, "null");
		return;
	}
	switch (field->kind) {
	case FIELD_UNSIGNED:
		buffer_unsigned(out, value->number);
		break;
	case FIELD_SIGNED:
		buffer_signed(out, value->signed_number);
		break;
	case FIELD_BOOLEAN:
		buffer_string(out, value->number ? "true" : "false");
		break;
	case FIELD_REAL:
		buffer_printf(out, "%.*g", field->bits == 32 ? 9 : 17, value->real);
		break;
	case FIELD_STRING:
		buffer_json_string(out, value_text(value));
		break;
	case FIELD_ARRAY:
		print_array(out, value);
		break;
	case FIELD_STRUCT:
		json_print_members(out, value->items, value->count);
		break;
	case FIELD_VARIANT:
		json_print_value(out, value->items);
		break;
	}
}

// Only a context can share its name with a later field.
static bool is_shadowed(const struct value *values, size_t index, size_t count)
{
	const struct field *field = values[index].field;

	if (field->scope == SCOPE_PAYLOAD)
		return false;
	for (size_t i = index + 1; i < count; i++)
		if (values[i].field && !strcmp(values[i].field->name, field->name))
			return true;
	return false;
}

void json_print_members(struct buffer *out, const struct value *values, size_t count)
{
	char separator = '{';

	for (size_t i = 0; i < count; i++) {
		if (!values[i].field || is_shadowed(values, i, count))
			continue;
		buffer_char(out, separator);
		separator = ',';
		buffer_json_string(out, text_of(values[i].field->name));
		buffer_char(out, ':');
		json_print_value(out, &values[i]);
	}
	buffer_string(out, separator == '{' ? "{}" : "}");
}
