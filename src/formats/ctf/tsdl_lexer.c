// The tokens of TSDL.
#include "formats/ctf/tsdl_lexer.h"

#include <ctype.h>

#include "base/buffer.h"
#include "base/text.h"

#define SHOWN_TOKEN_LENGTH 40

static bool is_word_character(char character)
{
	return isascii(character) && (isalnum(character) || character == '_');
}

static struct text after_first(struct text text, struct text mark)
{
	const char *found = memmem(text.data, text.length, mark.data, mark.length);

	return text_after(text, found ? (size_t)(found - text.data) + mark.length : text.length);
}

// Zeros count as blanks, since a file may be padded with them.
static struct text skip_blanks(struct text text)
{
	while (text.length) {
		if (!*text.data || isspace((uint8_t)*text.data))
			text = text_after(text, 1);
		else if (text_consume(&text, TEXT("/*")))
			text = after_first(text, TEXT("*/"));
		else if (text_consume(&text, TEXT("//")))
			text = after_first(text, TEXT("\n"));
		else
			break;
	}
	return text;
}

// 0 if it is not closed.
static size_t string_length(struct text text)
{
	for (size_t i = 1; i < text.length; i += text.data[i] == '\\' ? 2 : 1)
		if (text.data[i] == '"')
			return i + 1;
	return 0;
}

static bool read_number(struct text text, uint64_t *ret)
{
	while (text.length && strchr("uUlL", text.data[text.length - 1]))
		text.length--;
	return text_to_unsigned(text, 0, ret);
}

// What is malformed comes out as a symbol, which no rule of the grammar accepts.
static struct tsdl_token first_token(struct text text)
{
	struct tsdl_token token = { TSDL_SYMBOL, { text.data, 0 }, 0 };
	size_t *length = &token.text.length;

	while (*length < text.length && is_word_character(text.data[*length]))
		++*length;
	if (!text.length)
		token.kind = TSDL_END;
	else if (isdigit((uint8_t)*text.data))
		token.kind = read_number(token.text, &token.number) ? TSDL_NUMBER : TSDL_SYMBOL;
	else if (*length)
		token.kind = TSDL_WORD;
	else if (*text.data == '"' && string_length(text))
		token = (struct tsdl_token){ TSDL_STRING, { text.data, string_length(text) }, 0 };
	else if (text_starts_with(text, TEXT("...")))
		*length = 3;
	else
		*length = text_starts_with(text, TEXT(":=")) ? 2 : 1;
	return token;
}

void tsdl_lexer_init(struct tsdl_lexer *lexer, struct text text)
{
	*lexer = (struct tsdl_lexer){ .whole = text, .rest = text };
	tsdl_take(lexer);
}

struct tsdl_token tsdl_peek(const struct tsdl_lexer *lexer)
{
	return first_token(skip_blanks(lexer->rest));
}

struct tsdl_token tsdl_take(struct tsdl_lexer *lexer)
{
	struct tsdl_token taken = lexer->token;
	struct text rest = skip_blanks(lexer->rest);

	lexer->token = first_token(rest);
	lexer->rest = text_after(rest, lexer->token.text.length);
	return taken;
}

bool tsdl_at(const struct tsdl_lexer *lexer, const char *spelling)
{
	return text_is(lexer->token.text, spelling);
}

bool tsdl_accept(struct tsdl_lexer *lexer, const char *spelling)
{
	bool is_there = tsdl_at(lexer, spelling);

	if (is_there)
		tsdl_take(lexer);
	return is_there;
}

static void fail_to_find(struct tsdl_lexer *lexer, const char *quote, const char *wanted)
{
	struct text found = lexer->token.text;

	found.length = MIN(found.length, SHOWN_TOKEN_LENGTH);
	if (lexer->token.kind == TSDL_END)
		tsdl_fail(lexer, "the file ends where %s%s%s should be; copy it again, whole",
			  quote, wanted, quote);
	else
		tsdl_fail(lexer, "expected %s%s%s, found '%.*s'", quote, wanted, quote,
			  TEXT_ARGUMENTS(found));
}

void tsdl_expect(struct tsdl_lexer *lexer, const char *spelling)
{
	if (!tsdl_accept(lexer, spelling))
		fail_to_find(lexer, "'", spelling);
}

struct tsdl_token tsdl_expect_kind(struct tsdl_lexer *lexer, enum tsdl_token_kind kind,
				   const char *wanted)
{
	if (lexer->token.kind != kind)
		fail_to_find(lexer, "", wanted);
	return tsdl_take(lexer);
}

bool tsdl_within_braces(struct tsdl_lexer *lexer)
{
	if (lexer->token.kind != TSDL_END && !tsdl_at(lexer, "}"))
		return true;
	tsdl_expect(lexer, "}");
	return false;
}

// Takes what follows a backslash off `rest`.
static char take_escape(struct text *rest)
{
	static const char letters[] = "abfnrtv", controls[] = "\a\b\f\n\r\t\v";
	bool is_hex = *rest->data == 'x';
	struct text digits = { rest->data + is_hex, MIN(rest->length - is_hex, is_hex ? 2U : 3U) };
	uint64_t code;

	if (text_consume_unsigned(&digits, is_hex ? 16 : 8, &code)) {
		*rest = text_after(*rest, (size_t)(digits.data - rest->data));
		return (char)code;
	}
	const char *character = rest->data;
	const char *letter = memchr(letters, *character, sizeof(letters));

	*rest = text_after(*rest, 1);
	return *(letter ? &controls[letter - letters] : character);
}

const char *tsdl_unquote(struct arena *arena, struct text quoted)
{
	struct text rest = { quoted.data + 1, quoted.length - 2 };
	char *content = arena_zeroed(arena, quoted.length);

	for (char *to = content; rest.length; to++) {
		*to = *rest.data;
		rest = text_after(rest, 1);
		if (*to == '\\')
			*to = take_escape(&rest);
	}
	return content;
}

void tsdl_fail(struct tsdl_lexer *lexer, const char *format, ...)
{
	AUTO_BUFFER message = { 0 };
	va_list arguments;
	size_t line = 1;

	if (lexer->error)
		return;
	for (const char *character = lexer->whole.data; character < lexer->token.text.data;
	     character++)
		line += *character == '\n';
	va_start(arguments, format);
	buffer_vprintf(&message, format, arguments);
	va_end(arguments);
	lexer->error = error_failed("line %zu: %s", line, buffer_terminate(&message));
	lexer->rest.length = 0;
	tsdl_take(lexer);
}
