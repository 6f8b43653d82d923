// The integers, reals, strings and labels of TSDL.
#include <inttypes.h>

#include "base/text.h"
#include "formats/ctf/tsdl.h"

uint32_t tsdl_alignment(struct tsdl_parser *parser, uint64_t bits)
{
	if (ctf_is_alignment(bits))
		return (uint32_t)bits;
	tsdl_fail(&parser->lexer,
		  "an alignment of %" PRIu64 " is not a power of two up to %" PRIu32
		  " (CTF_MAX_ALIGNMENT)",
		  bits, CTF_MAX_ALIGNMENT);
	return 1;
}

static const char *mapped_clock(struct tsdl_parser *parser, const char *target)
{
	struct text rest = text_of(target), name = TEXT("");

	if (!text_consume(&rest, TEXT("clock.")) || !text_split(&rest, '.', &name))
		tsdl_fail(&parser->lexer, "'map' must be clock.NAME.value, not '%s'", target);
	return arena_string(parser->arena, name);
}

static void set_attribute(struct tsdl_parser *parser, struct ctf_type *type,
			  const struct tsdl_attribute *attribute)
{
	static const struct tsdl_keyword encodings[] = {
		{ "none", false }, { "UTF8", true }, { "UTF-8", true }, { "ASCII", true }, { 0 },
	};
	static const struct tsdl_keyword bases[] = {
		{ "10", 10 }, { "decimal", 10 }, { "dec", 10 },         { "d", 10 },   { "i", 10 },
		{ "u", 10 },  { "16", 16 },      { "hexadecimal", 16 }, { "hex", 16 }, { "x", 16 },
		{ "p", 16 },  { "8", 8 },        { "octal", 8 },        { "oct", 8 },  { "o", 8 },
		{ "2", 2 },   { "binary", 2 },   { "bin", 2 },          { "b", 2 },    { 0 },
	};

	if (tsdl_is(attribute, "align"))
		type->alignment = tsdl_alignment(parser, tsdl_unsigned(parser, attribute));
	else if (tsdl_is(attribute, "byte_order"))
		type->order = tsdl_byte_order(parser, attribute);
	else if (tsdl_is(attribute, "signed") && type->number.kind != FIELD_REAL)
		type->number.kind = tsdl_boolean(parser, attribute) ? FIELD_SIGNED : FIELD_UNSIGNED;
	else if (tsdl_is(attribute, "base"))
		type->number.base = (uint8_t)tsdl_keyword(parser, attribute, bases);
	else if (tsdl_is(attribute, "encoding"))
		type->is_character = tsdl_keyword(parser, attribute, encodings);
	else if (tsdl_is(attribute, "map"))
		type->clock_name = mapped_clock(parser, tsdl_text(parser, attribute));
}

struct widths {
	uint64_t size, exponent, mantissa;
};

static struct widths parse_attributes(struct tsdl_parser *parser, struct ctf_type *type)
{
	struct widths widths = { 0 };

	tsdl_expect(&parser->lexer, "{");
	while (tsdl_within_braces(&parser->lexer)) {
		struct tsdl_attribute attribute = { .name = tsdl_dotted_name(parser) };

		tsdl_expect(&parser->lexer, "=");
		attribute.value = tsdl_value(parser);
		if (tsdl_is(&attribute, "size"))
			widths.size = tsdl_unsigned(parser, &attribute);
		else if (tsdl_is(&attribute, "exp_dig"))
			widths.exponent = tsdl_unsigned(parser, &attribute);
		else if (tsdl_is(&attribute, "mant_dig"))
			widths.mantissa = tsdl_unsigned(parser, &attribute);
		else
			set_attribute(parser, type, &attribute);
		tsdl_expect(&parser->lexer, ";");
	}
	return widths;
}

// 0 unless it is one of IEEE 754's binary16, binary32 and binary64.
static uint64_t real_size(struct widths widths)
{
	bool is_known = (widths.exponent == 5 && widths.mantissa == 11) ||
			(widths.exponent == 8 && widths.mantissa == 24) ||
			(widths.exponent == 11 && widths.mantissa == 53);

	return is_known ? widths.exponent + widths.mantissa : 0;
}

const struct ctf_type *tsdl_number(struct tsdl_parser *parser, enum field_kind kind)
{
	struct ctf_type *type = ctf_type_create(parser->arena, CTF_NUMBER, 0);

	type->number.kind = kind;
	struct widths widths = parse_attributes(parser, type);
	uint64_t size = kind == FIELD_REAL ? real_size(widths) : widths.size;

	if (!size || size > 64)
		tsdl_fail(&parser->lexer, "%s",
			  kind == FIELD_REAL ? "a real must be IEEE 754 binary16, 32 or 64"
					     : "an integer needs a size of 1 to 64 bits");
	type->number.bits = (uint8_t)size;
	if (!type->alignment)
		type->alignment = size % 8 ? 1 : 8;
	return type;
}

const struct ctf_type *tsdl_string(struct tsdl_parser *parser)
{
	struct ctf_type ignored = { 0 }; // both encodings read as UTF-8

	if (tsdl_at(&parser->lexer, "{"))
		parse_attributes(parser, &ignored);
	return ctf_type_create(parser->arena, CTF_STRING, 8);
}

static uint64_t parse_label_value(struct tsdl_parser *parser, const char *label)
{
	return tsdl_signed(parser, &(struct tsdl_attribute){ label, tsdl_value(parser) });
}

void tsdl_labels(struct tsdl_parser *parser, struct field *number)
{
	struct tsdl_lexer *lexer = &parser->lexer;
	VECTOR(struct label) labels = { 0 };

	tsdl_expect(lexer, "{");
	for (uint64_t next = 0; tsdl_within_braces(lexer);) {
		struct label label = { .first = next };

		label.name = lexer->token.kind == TSDL_STRING ? tsdl_value(parser).text
							      : tsdl_dotted_name(parser);
		if (tsdl_accept(lexer, "="))
			label.first = parse_label_value(parser, label.name);
		label.last = tsdl_accept(lexer, "...") ? parse_label_value(parser, label.name)
						       : label.first;
		next = label.last + 1;
		vector_push(&labels, label);
		if (!tsdl_at(lexer, "}"))
			tsdl_expect(lexer, ",");
	}
	number->labels =
		arena_copy(parser->arena, labels.items, labels.count * sizeof(struct label));
	number->label_count = labels.count;
	vector_deinit(&labels);
}
