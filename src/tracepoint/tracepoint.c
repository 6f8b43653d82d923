#include "tracepoint/tracepoint.h"

#include <ctype.h>

#include "base/text.h"
#include "tracepoint/c_type.h"
#include "tracepoint/printk.h"

// "field:__data_loc char[] name;	offset:8;	size:4;	signed:0;"
struct declaration {
	struct text name, type;
	bool is_array;
	uint64_t length; // of an array, if a plain number gives it
	enum field_placement placement;
	uint64_t offset, size;
	bool has_sign, is_signed;
};

static bool consume_labelled_line(struct text *rest, struct text label, struct text *ret)
{
	if (!text_next_line(rest, ret) || !text_consume(ret, label))
		return false;
	*ret = text_trim(*ret);
	return true;
}

bool tracepoint_identify(struct tracepoint *tracepoint)
{
	struct text rest = tracepoint->format, id;

	return consume_labelled_line(&rest, TEXT("name:"), &tracepoint->name) &&
	       consume_labelled_line(&rest, TEXT("ID:"), &id) &&
	       text_to_unsigned(id, 10, &tracepoint->id);
}

static bool consume_attribute(struct text *line, struct text label, uint64_t *ret)
{
	struct text attribute;

	if (!text_split(line, ';', &attribute))
		return false;
	attribute = text_trim(attribute);
	return text_consume(&attribute, label) && text_to_unsigned(attribute, 10, ret) &&
	       *ret <= UINT32_MAX;
}

// Brackets may follow the name or the type.
static void remove_brackets(struct text *text, struct declaration *declaration)
{
	struct text inside = *text;

	if (!text_ends_with(*text, TEXT("]")))
		return;
	text_split(&inside, '[', text);
	*text = text_trim(*text);
	declaration->is_array = true;
	if (!text_consume_unsigned(&inside, 0, &declaration->length) || !text_is(inside, "]"))
		declaration->length = 0;
}

static bool parse_declaration(struct text line, struct declaration *ret)
{
	struct text type;
	uint64_t sign = 0;

	*ret = (struct declaration){ 0 };
	if (!(text_consume(&line, TEXT("field:")) || text_consume(&line, TEXT("field special:"))) ||
	    !text_split(&line, ';', &type) ||
	    !consume_attribute(&line, TEXT("offset:"), &ret->offset) ||
	    !consume_attribute(&line, TEXT("size:"), &ret->size))
		return false;
	ret->has_sign = consume_attribute(&line, TEXT("signed:"), &sign);
	ret->is_signed = sign;

	type = text_trim(type);
	remove_brackets(&type, ret);
	size_t start = type.length;

	while (start &&
	       (isalnum((unsigned char)type.data[start - 1]) || type.data[start - 1] == '_'))
		start--;
	ret->name = text_after(type, start);
	type = text_trim((struct text){ type.data, start });
	remove_brackets(&type, ret);

	if (ret->size == 4 && text_consume(&type, TEXT("__data_loc")))
		ret->placement = PLACED_DATA_LOC;
	else if (ret->size == 4 && text_consume(&type, TEXT("__rel_loc")))
		ret->placement = PLACED_REL_LOC;
	else if (!ret->size)
		ret->placement = PLACED_TRAILING;
	ret->type = text_trim(type);
	return ret->name.length;
}

static struct field integer_field(const struct declaration *declaration, struct c_type type,
				  uint64_t size)
{
	bool is_signed = declaration->has_sign ? declaration->is_signed : type.is_signed;

	return (struct field){ .name = "",
			       .kind = is_signed && !type.is_pointer ? FIELD_SIGNED
								     : FIELD_UNSIGNED,
			       .bits = (uint8_t)(size * 8),
			       .base = type.is_pointer ? 16 : 0,
			       .size = (uint32_t)size };
}

// What cannot be cut into elements of a known size, such as a struct, is an array of bytes.
static struct field array_field(const struct declaration *declaration, struct c_type type,
				struct arena *arena)
{
	bool is_fixed = declaration->placement == PLACED_FIXED;
	uint64_t size = is_fixed && declaration->length ? declaration->size / declaration->length
							: type.size;
	struct field *element = ARENA_NEW(arena, struct field);

	if (!is_integer_size(size) || (is_fixed && declaration->size % size))
		size = 1;
	*element = integer_field(declaration, type, size);
	return (struct field){ .kind = FIELD_ARRAY,
			       .length = is_fixed ? (uint32_t)(declaration->size / size) : 0,
			       .children = element,
			       .child_count = 1 };
}

static struct field field_of(const struct declaration *declaration, uint8_t word_size,
			     struct arena *arena)
{
	struct c_type type = c_type_of(declaration->type, word_size);
	struct field field;

	if (!declaration->is_array && declaration->placement == PLACED_FIXED &&
	    is_integer_size(declaration->size))
		field = integer_field(declaration, type, declaration->size);
	else if (type.is_character || !declaration->type.length)
		field = (struct field){ .kind = FIELD_STRING };
	else
		field = array_field(declaration, type, arena);
	field.name = arena_string(arena, declaration->name);
	field.is_context = text_starts_with(declaration->name, TEXT("common_"));
	field.placement = declaration->placement;
	field.offset = (uint32_t)declaration->offset;
	field.size = (uint32_t)declaration->size;
	return field;
}

bool tracepoint_is_ftrace(const struct tracepoint *tracepoint, const char *name)
{
	return tracepoint && text_is(tracepoint->name, name) &&
	       text_is(tracepoint->system, "ftrace");
}

// The kernel declares eight callers and writes as many as there are.
static bool is_kernel_stack(const struct tracepoint *tracepoint, struct text field_name)
{
	return tracepoint_is_ftrace(tracepoint, "kernel_stack") && text_is(field_name, "caller");
}

void tracepoint_load(struct tracepoint *tracepoint, struct arena *arena)
{
	VECTOR(struct declaration) declarations = { 0 };
	struct text rest = tracepoint->format, line;
	struct declaration declaration;

	// A print format may hold newlines, so it is the rest of the file.
	while (!text_consume(&rest, TEXT("print fmt:")) && text_next_line(&rest, &line))
		if (parse_declaration(text_trim(line), &declaration))
			vector_push(&declarations, declaration);
	tracepoint->print_format = text_trim(rest);

	tracepoint->full_name = arena_printf(arena, "%.*s:%.*s", TEXT_ARGUMENTS(tracepoint->system),
					     TEXT_ARGUMENTS(tracepoint->name));
	tracepoint->field_count = 0;
	tracepoint->fields = ARENA_ARRAY(arena, struct field, declarations.count);
	tracepoint->field_types = ARENA_ARRAY(arena, struct text, declarations.count);
	vector_each(each, &declarations) {
		if (is_kernel_stack(tracepoint, each->name))
			each->placement = PLACED_TRAILING;
		tracepoint->field_types[tracepoint->field_count] = each->type;
		tracepoint->fields[tracepoint->field_count++] =
			field_of(each, tracepoint->data->word_size, arena);
	}
	vector_deinit(&declarations);
}

const struct field *tracepoint_field(const struct tracepoint *tracepoint, struct text name)
{
	for (size_t i = tracepoint->field_count; i--;)
		if (text_is(name, tracepoint->fields[i].name))
			return &tracepoint->fields[i];
	return NULL;
}

const struct field *tracepoint_packed_arguments(const struct tracepoint *tracepoint)
{
	return tracepoint_is_ftrace(tracepoint, "bprint")
		       ? tracepoint_field(tracepoint, TEXT("buf"))
		       : NULL;
}

static void swap_words(struct bytes words, size_t width)
{
	for (size_t at = 0; at + width <= words.size; at += width)
		store_uint((uint8_t *)words.data + at, load_uint(words.data + at, width, true),
			   width, false);
}

void tracepoint_swap_payload(const struct tracepoint *tracepoint, uint8_t *payload, size_t size)
{
	struct bytes whole = { payload, size };
	bool big_endian = tracepoint->data->big_endian;
	const struct field *packed = tracepoint_packed_arguments(tracepoint);

	if (packed)
		swap_packed(
			tracepoint->data,
			field_number(tracepoint_field(tracepoint, TEXT("fmt")), whole, big_endian),
			field_bytes(packed, whole, big_endian));
	for (size_t i = 0; i < tracepoint->field_count; i++) {
		const struct field *field = &tracepoint->fields[i];
		struct bytes bytes = field_bytes(field, whole, big_endian);

		if (field_is_integer(field))
			swap_words(bytes, field->size);
		else if (field->kind == FIELD_ARRAY && field != packed)
			swap_words(bytes, field->children->size);
		if (field->placement == PLACED_DATA_LOC || field->placement == PLACED_REL_LOC)
			swap_words(bytes_slice(whole, field->offset, 4), 4);
	}
}
