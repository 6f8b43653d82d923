#include "event/field.h"

#include "base/escape.h"

ALWAYS_INLINE void read_number(const struct field *field, const uint8_t *from, bool big_endian,
			       struct value *ret)
{
	uint64_t number = load_uint(from, field->size, big_endian);

	ret->field = field;
	ret->number = field->kind == FIELD_SIGNED ? (uint64_t)sign_extend(number, field->size * 8)
						  : number;
	ret->count = 0;
}

ALWAYS_INLINE void read_field(const struct field *field, struct bytes payload, bool big_endian,
			      struct arena *scratch, struct value *ret)
{
	if (field_is_integer(field)) {
		if (bytes_contain(payload, field->offset, field->size))
			read_number(field, payload.data + field->offset, big_endian, ret);
		else
			*ret = (struct value){ 0 };
		return;
	}
	struct bytes bytes = field_bytes(field, payload, big_endian);

	if (field->kind != FIELD_ARRAY) {
		struct text text = text_of_bytes(bytes);

		*ret = (struct value){ .field = field,
				       .characters = text.data,
				       .count = text.length };
		return;
	}
	const struct field *element = field->children;
	size_t count = bytes.size / element->size;
	struct value *items = arena_take(scratch, count * sizeof(*items));

	for (size_t i = 0; i < count; i++)
		read_number(element, bytes.data + i * element->size, big_endian, &items[i]);
	*ret = (struct value){ .field = field, .items = items, .count = count };
}

void fields_read(const struct field *fields, size_t count, struct bytes payload, bool big_endian,
		 struct arena *scratch, struct value *values)
{
	for (size_t i = 0; i < count; i++)
		read_field(&fields[i], payload, big_endian, scratch, &values[i]);
}

struct value field_read(const struct field *field, struct bytes payload, bool big_endian,
			struct arena *scratch)
{
	struct value value;

	read_field(field, payload, big_endian, scratch, &value);
	return value;
}

const char *field_label(const struct field *field, uint64_t number)
{
	for (size_t i = 0; i < field->label_count && !field->is_bit_map; i++) {
		const struct label *label = &field->labels[i];

		// Modular arithmetic makes this one test right for signed ranges too.
		if (number - label->first <= label->last - label->first)
			return label->name;
	}
	return NULL;
}

static void print_integer(struct buffer *out, const struct value *value)
{
	const struct field *field = value->field;
	const char *label = field_label(field, value->number);

	if (label) {
		buffer_plain(out, text_of(label));
	} else if (field->base == 16) {
		buffer_string(out, "0x");
		buffer_hex(out, low_bits(value->number, field->bits));
	} else if (field->kind == FIELD_SIGNED) {
		buffer_signed(out, value->signed_number);
	} else {
		buffer_unsigned(out, value->number);
	}
}

void value_print(struct buffer *out, const struct value *value)
{
	if (!value->field)
		return;
	switch (value->field->kind) {
	case FIELD_UNSIGNED:
	case FIELD_SIGNED:
	case FIELD_BOOLEAN:
		print_integer(out, value);
		break;
	case FIELD_REAL:
		buffer_printf(out, "%g", value->real);
		break;
	case FIELD_STRING:
		buffer_plain(out, value_text(value));
		break;
	case FIELD_ARRAY:
		buffer_char(out, '[');
		for (size_t i = 0; i < value->count; i++) {
			buffer_string(out, i ? ", " : "");
			value_print(out, &value->items[i]);
		}
		buffer_char(out, ']');
		break;
	case FIELD_STRUCT:
	case FIELD_VARIANT:
		buffer_char(out, '{');
		values_print(out, value->items, value->count);
		buffer_char(out, '}');
		break;
	}
}

void values_print(struct buffer *out, const struct value *values, size_t count)
{
	size_t start = out->length;

	for (size_t i = 0; i < count; i++) {
		if (!values[i].field || values[i].field->is_context)
			continue;
		if (out->length > start)
			buffer_char(out, ' ');
		buffer_plain(out, text_of(values[i].field->name));
		buffer_char(out, '=');
		value_print(out, &values[i]);
	}
}
