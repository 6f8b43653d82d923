#include "tracepoint/tokens.h"

#include <ctype.h>

#include "base/text.h"
#include "tracepoint/c_type.h"

static bool is_one_of(char character, const char *choices)
{
	return character && strchr(choices, character);
}

static bool consume_literal(struct text *rest, struct token *ret)
{
	char quote = rest->data[0];
	size_t end = 1;

	while (end < rest->length && rest->data[end] != quote)
		end += rest->data[end] == '\\' ? 2 : 1;
	if (end >= rest->length)
		return false;
	ret->kind = quote == '"' ? TOKEN_STRING : TOKEN_CHARACTER;
	ret->text = (struct text){ rest->data + 1, end - 1 };
	*rest = text_after(*rest, end + 1);
	return true;
}

static bool consume_token(struct text *rest, struct token *ret)
{
	static const char *const pairs[] = { "->", "<<", ">>", "<=", ">=", "==", "!=", "&&", "||" };
	char first = rest->data[0];

	*ret = (struct token){ isdigit((unsigned char)first) ? TOKEN_NUMBER : TOKEN_NAME,
			       text_consume_identifier(rest), 1 };
	if (ret->text.length)
		return true;
	if (is_one_of(first, "\"'"))
		return consume_literal(rest, ret);
	ret->kind = TOKEN_MARK;
	ret->text.length = 1;
	for (size_t i = 0; i < ARRAY_LENGTH(pairs); i++)
		if (first == pairs[i][0] && text_starts_with(*rest, text_of(pairs[i])))
			ret->text.length = 2;
	*rest = text_after(*rest, ret->text.length);
	return true;
}

struct tokens tokens_of(struct text text, struct arena *arena)
{
	VECTOR(struct token) all = { 0 };
	VECTOR(size_t) open = { 0 };
	struct tokens tokens = { 0 };
	struct token token;

	while ((text = text_trim(text)).length && consume_token(&text, &token)) {
		if (token.kind == TOKEN_MARK && is_one_of(token.text.data[0], "([{"))
			vector_push(&open, all.count);
		vector_push(&all, token);
		if (token.kind == TOKEN_MARK && is_one_of(token.text.data[0], ")]}")) {
			if (!open.count) {
				text = token.text;
				break;
			}
			size_t partner = open.items[--open.count];

			all.items[partner].span = all.count - partner;
		}
	}
	if (!text.length && !open.count) {
		tokens.next = arena_copy(arena, all.items, all.count * sizeof(token));
		tokens.end = tokens.next + all.count;
	}
	vector_deinit(&all);
	vector_deinit(&open);
	return tokens;
}

bool tokens_accept(struct tokens *tokens, const char *text)
{
	if (!(tokens_next_is(tokens, TOKEN_MARK) || tokens_next_is(tokens, TOKEN_NAME)) ||
	    !text_is(tokens->next->text, text))
		return false;
	tokens->next++;
	return true;
}

bool tokens_accept_group(struct tokens *tokens, const char *opening, struct tokens *ret)
{
	const struct token *first = tokens->next;

	if (!tokens_accept(tokens, opening))
		return false;
	tokens->next = first + first->span;
	*ret = (struct tokens){ first + 1, tokens->next - 1 };
	return true;
}

bool tokens_split(struct tokens *rest, const char *separator, struct tokens *piece)
{
	if (tokens_at_end(rest))
		return false;
	*piece = (struct tokens){ rest->next, rest->next };
	while (!tokens_at_end(rest) && !tokens_accept(rest, separator))
		piece->end = rest->next += rest->next->span;
	return true;
}

bool tokens_accept_string(struct tokens *tokens, struct buffer *out)
{
	const struct token *first = tokens->next;

	while (tokens_next_is(tokens, TOKEN_STRING))
		buffer_unescaped(out, tokens->next++->text);
	return tokens->next != first;
}

struct text tokens_text(struct tokens tokens)
{
	if (tokens_at_end(&tokens))
		return TEXT("");
	struct text first = tokens.next->text, last = tokens.end[-1].text;

	return (struct text){ first.data, (size_t)(last.data - first.data) + last.length };
}

// Takes what follows a backslash.
static char consume_escape(struct text *rest)
{
	bool is_hex = text_consume(rest, TEXT("x"));
	struct text digits = { rest->data, MIN(rest->length, is_hex ? 2 : 3) }, after = digits;
	uint64_t code;

	if (text_consume_unsigned(&after, is_hex ? 16 : 8, &code)) {
		*rest = text_after(*rest, digits.length - after.length);
		return (char)code;
	}
	if (is_hex)
		return 'x';
	char letter = rest->data[0];

	*rest = text_after(*rest, 1);
	return (char)(letter == 'n' ? '\n' : letter == 't' ? '\t' : letter == 'r' ? '\r' : letter);
}

void buffer_unescaped(struct buffer *out, struct text literal)
{
	struct text piece;

	while (text_split(&literal, '\\', &piece)) {
		buffer_text(out, piece);
		if (literal.length)
			buffer_char(out, consume_escape(&literal));
	}
}
