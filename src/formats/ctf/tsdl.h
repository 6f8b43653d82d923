// The parser of TSDL: tsdl.c reads its blocks, tsdl_types.c and tsdl_scalars.c its types, and
// tsdl_values.c the attributes of both.
#pragma once

#include "base/names.h"
#include "formats/ctf/metadata.h"
#include "formats/ctf/tsdl_lexer.h"

// What a type's name meant before a declaration within the current braces.
struct tsdl_shadowed {
	const struct name *name;
	const struct ctf_type *type;
};

struct tsdl_parser {
	struct tsdl_lexer lexer;
	struct ctf_metadata *metadata;
	struct arena *arena;
	struct names type_names;
	struct table types; // by the address of the name
	VECTOR(struct tsdl_shadowed) shadowed;
	unsigned depth;
	bool has_byte_order;
};

// The right side of "name = value;".
struct tsdl_value {
	const char *text; // NULL for a number
	uint64_t number;  // in two's complement
	bool is_negative;
};

struct tsdl_attribute {
	const char *name;
	struct tsdl_value value;
};

// One of the words that an attribute allows. A list of them ends with a zeroed one.
struct tsdl_keyword {
	const char *word;
	unsigned meaning;
};

// Words joined by dots.
const char *tsdl_dotted_name(struct tsdl_parser *parser);
struct tsdl_value tsdl_value(struct tsdl_parser *parser);
bool tsdl_is(const struct tsdl_attribute *attribute, const char *name);
// These fail on a value of another kind.
const char *tsdl_text(struct tsdl_parser *parser, const struct tsdl_attribute *attribute);
uint64_t tsdl_signed(struct tsdl_parser *parser, const struct tsdl_attribute *attribute);
uint64_t tsdl_unsigned(struct tsdl_parser *parser, const struct tsdl_attribute *attribute);
unsigned tsdl_keyword(struct tsdl_parser *parser, const struct tsdl_attribute *attribute,
		      const struct tsdl_keyword *keywords);
bool tsdl_boolean(struct tsdl_parser *parser, const struct tsdl_attribute *attribute);
enum ctf_order tsdl_byte_order(struct tsdl_parser *parser, const struct tsdl_attribute *attribute);

// Each of these reads what follows its keyword.
const struct ctf_type *tsdl_number(struct tsdl_parser *parser, enum field_kind kind);
const struct ctf_type *tsdl_string(struct tsdl_parser *parser);
// The body of an enumeration.
void tsdl_labels(struct tsdl_parser *parser, struct field *number);
// Fails unless `bits` is one.
uint32_t tsdl_alignment(struct tsdl_parser *parser, uint64_t bits);

// Never NULL, even after an error.
const struct ctf_type *tsdl_type(struct tsdl_parser *parser);
// Reads a typedef or a typealias, if one is next.
bool tsdl_accept_alias(struct tsdl_parser *parser);
// Takes an opening brace. The names declared after it last until the matching call below.
size_t tsdl_open_scope(struct tsdl_parser *parser);
void tsdl_close_scope(struct tsdl_parser *parser, size_t scope);
