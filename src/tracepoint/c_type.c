#include "tracepoint/c_type.h"

#include <ctype.h>

#include "base/text.h"

#define WORD UINT8_MAX // as wide as the target's `long`

static const struct {
	const char *name;
	uint8_t size;
	bool is_signed;
} integer_names[] = {
	{ "char", 1, true },       { "short", 2, true },
	{ "long", WORD, true },    { "u8", 1, false },
	{ "u16", 2, false },       { "u32", 4, false },
	{ "u64", 8, false },       { "s8", 1, true },
	{ "s16", 2, true },        { "s32", 4, true },
	{ "s64", 8, true },        { "uint8_t", 1, false },
	{ "uint16_t", 2, false },  { "uint32_t", 4, false },
	{ "uint64_t", 8, false },  { "int8_t", 1, true },
	{ "int16_t", 2, true },    { "int32_t", 4, true },
	{ "int64_t", 8, true },    { "le16", 2, false },
	{ "le32", 4, false },      { "le64", 8, false },
	{ "be16", 2, false },      { "be32", 4, false },
	{ "be64", 8, false },      { "uint", 4, false },
	{ "ulong", WORD, false },  { "size_t", WORD, false },
	{ "ssize_t", WORD, true }, { "uintptr_t", WORD, false },
	{ "loff_t", 8, true },     { "ktime_t", 8, true },
	{ "sector_t", 8, false },  { "pid_t", 4, true },
	{ "dev_t", 4, false },     { "gfp_t", 4, false },
	{ "enum", 4, false },      { "cpumask_t", WORD, false },
	{ "bool", 1, false },      { "_Bool", 1, false },
};

struct text text_consume_identifier(struct text *text)
{
	struct text name = { text->data, 0 };

	while (name.length < text->length &&
	       (isalnum((unsigned char)name.data[name.length]) || name.data[name.length] == '_'))
		name.length++;
	*text = text_after(*text, name.length);
	return name;
}

static void apply_word(struct c_type *type, struct text word)
{
	text_consume(&word, TEXT("__"));
	if (text_is(word, "long") && type->size == WORD) {
		type->size = 8;
		return;
	}
	if (!type->size && (text_is(word, "int") || text_ends_with(word, TEXT("signed"))))
		*type = (struct c_type){ .size = 4, .is_signed = true };
	for (size_t i = 0; i < ARRAY_LENGTH(integer_names); i++) {
		if (!text_is(word, integer_names[i].name))
			continue;
		type->is_character = text_is(word, "char") && !type->size;
		type->is_boolean = text_is(word, "bool") || text_is(word, "_Bool");
		type->size = integer_names[i].size;
		type->is_signed = integer_names[i].is_signed;
	}
}

struct c_type c_type_of(struct text spelling, uint8_t word_size)
{
	struct c_type type = { 0 };
	bool is_unsigned = false;
	unsigned stars = 0;

	while (spelling.length) {
		struct text word = text_consume_identifier(&spelling);

		if (word.length) {
			is_unsigned |= text_is(word, "unsigned");
			apply_word(&type, word);
		} else {
			stars += spelling.data[0] == '*';
			spelling = text_after(spelling, 1);
		}
	}
	type.size = type.size == WORD ? word_size : type.size;
	type.is_signed &= !is_unsigned;
	if (stars)
		return (struct c_type){ .size = word_size,
					.is_pointer = true,
					.pointee_size = stars > 1 ? word_size : type.size,
					.pointee_is_signed = stars == 1 && type.is_signed };
	return type;
}
