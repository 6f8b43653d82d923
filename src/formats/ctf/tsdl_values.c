// The values of TSDL's attributes.
#include <inttypes.h>
#include <strings.h>

#include "formats/ctf/tsdl.h"

const char *tsdl_dotted_name(struct tsdl_parser *parser)
{
	AUTO_BUFFER name = { 0 };

	do {
		buffer_string(&name, name.length ? "." : "");
		buffer_text(&name, tsdl_expect_kind(&parser->lexer, TSDL_WORD, "a name").text);
	} while (tsdl_accept(&parser->lexer, "."));
	return arena_string(parser->arena, buffer_as_text(&name));
}

struct tsdl_value tsdl_value(struct tsdl_parser *parser)
{
	struct tsdl_lexer *lexer = &parser->lexer;

	if (lexer->token.kind == TSDL_WORD)
		return (struct tsdl_value){ .text = tsdl_dotted_name(parser) };
	if (lexer->token.kind == TSDL_STRING)
		return (struct tsdl_value){ .text = tsdl_unquote(parser->arena,
								 tsdl_take(lexer).text) };
	bool has_minus = !tsdl_accept(lexer, "+") && tsdl_accept(lexer, "-");
	uint64_t magnitude = tsdl_expect_kind(lexer, TSDL_NUMBER, "a value").number;

	return (struct tsdl_value){ .number = has_minus ? -magnitude : magnitude,
				    .is_negative = has_minus && magnitude };
}

bool tsdl_is(const struct tsdl_attribute *attribute, const char *name)
{
	return !strcmp(attribute->name, name);
}

const char *tsdl_text(struct tsdl_parser *parser, const struct tsdl_attribute *attribute)
{
	const struct tsdl_value *value = &attribute->value;

	if (value->text)
		return value->text;
	return arena_printf(parser->arena, "%s%" PRIu64, value->is_negative ? "-" : "",
			    value->is_negative ? -value->number : value->number);
}

static void refuse(struct tsdl_parser *parser, const struct tsdl_attribute *attribute)
{
	tsdl_fail(&parser->lexer, "'%s' cannot be '%s'", attribute->name,
		  tsdl_text(parser, attribute));
}

uint64_t tsdl_signed(struct tsdl_parser *parser, const struct tsdl_attribute *attribute)
{
	if (attribute->value.text)
		refuse(parser, attribute);
	return attribute->value.number;
}

uint64_t tsdl_unsigned(struct tsdl_parser *parser, const struct tsdl_attribute *attribute)
{
	if (attribute->value.is_negative)
		refuse(parser, attribute);
	return tsdl_signed(parser, attribute);
}

unsigned tsdl_keyword(struct tsdl_parser *parser, const struct tsdl_attribute *attribute,
		      const struct tsdl_keyword *keywords)
{
	const char *word = tsdl_text(parser, attribute);

	for (const struct tsdl_keyword *keyword = keywords; keyword->word; keyword++)
		if (!strcasecmp(keyword->word, word))
			return keyword->meaning;
	refuse(parser, attribute);
	return keywords->meaning;
}

bool tsdl_boolean(struct tsdl_parser *parser, const struct tsdl_attribute *attribute)
{
	static const struct tsdl_keyword words[] = {
		{ "false", false }, { "0", false }, { "true", true }, { "1", true }, { 0 },
	};

	return tsdl_keyword(parser, attribute, words);
}

enum ctf_order tsdl_byte_order(struct tsdl_parser *parser, const struct tsdl_attribute *attribute)
{
	static const struct tsdl_keyword words[] = {
		{ "native", CTF_TRACE_ORDER },
		{ "le", CTF_LITTLE_ENDIAN },
		{ "be", CTF_BIG_ENDIAN },
		{ "network", CTF_BIG_ENDIAN },
		{ 0 },
	};

	return (enum ctf_order)tsdl_keyword(parser, attribute, words);
}
