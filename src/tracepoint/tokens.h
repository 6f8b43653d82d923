// Cuts the C text of a print format into tokens, and pairs its brackets.
#pragma once

#include "base/arena.h"
#include "base/buffer.h"
#include "base/vector.h"

enum token_kind {
	TOKEN_NAME,
	TOKEN_NUMBER,
	TOKEN_STRING,    // its text is what lies between the quotes
	TOKEN_CHARACTER, // likewise
	TOKEN_MARK,      // an operator or a bracket
};

struct token {
	enum token_kind kind;
	struct text text;
	size_t span; // 1, or for an opening bracket the tokens up to and with its partner
};

// A run of tokens whose brackets are balanced.
struct tokens {
	const struct token *next, *end;
};

// Gives no tokens if a quote or a bracket has no partner.
struct tokens tokens_of(struct text text, struct arena *arena);

static inline bool tokens_at_end(const struct tokens *tokens)
{
	return tokens->next == tokens->end;
}

static inline bool tokens_next_is(const struct tokens *tokens, enum token_kind kind)
{
	return !tokens_at_end(tokens) && tokens->next->kind == kind;
}

// Takes the next token if it is this name or mark.
bool tokens_accept(struct tokens *tokens, const char *text);
// Takes the next pair of brackets if `opening` starts it, and gives what they hold.
bool tokens_accept_group(struct tokens *tokens, const char *opening, struct tokens *ret);
// Takes the piece before the next `separator` outside brackets. False once none are left.
bool tokens_split(struct tokens *rest, const char *separator, struct tokens *piece);
// Takes adjacent string literals and appends the one string that they make.
bool tokens_accept_string(struct tokens *tokens, struct buffer *out);
// The source text that they cover.
struct text tokens_text(struct tokens tokens);

// Appends the inside of a literal with C's escapes resolved.
void buffer_unescaped(struct buffer *out, struct text literal);
