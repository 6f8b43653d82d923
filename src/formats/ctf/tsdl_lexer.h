// Splits TSDL, the C-like metadata language of CTF 1.8, into tokens.
//
// The first error is kept, and only the end is seen after it, so a parser checks once, last.
#pragma once

#include "base/arena.h"
#include "base/error.h"

enum tsdl_token_kind {
	TSDL_END,
	TSDL_WORD,
	TSDL_NUMBER,
	TSDL_STRING,
	TSDL_SYMBOL,
};

struct tsdl_token {
	enum tsdl_token_kind kind;
	struct text text; // as written
	uint64_t number;
};

struct tsdl_lexer {
	struct text whole, rest;
	struct tsdl_token token;
	struct error *error;
};

void tsdl_lexer_init(struct tsdl_lexer *lexer, struct text text);
// Returns the current token and moves on.
struct tsdl_token tsdl_take(struct tsdl_lexer *lexer);
// The token after the current one.
struct tsdl_token tsdl_peek(const struct tsdl_lexer *lexer);
bool tsdl_at(const struct tsdl_lexer *lexer, const char *spelling);
// Moves on if the current token is spelled so.
bool tsdl_accept(struct tsdl_lexer *lexer, const char *spelling);
void tsdl_expect(struct tsdl_lexer *lexer, const char *spelling);
// `wanted` describes the token for the error.
struct tsdl_token tsdl_expect_kind(struct tsdl_lexer *lexer, enum tsdl_token_kind kind,
				   const char *wanted);
// For a loop over a body in braces: false once it has taken the closing one, or on an error.
bool tsdl_within_braces(struct tsdl_lexer *lexer);
// The content of a string token, with its escapes undone.
const char *tsdl_unquote(struct arena *arena, struct text quoted);
void tsdl_fail(struct tsdl_lexer *lexer, const char *format, ...) PRINTF_LIKE(2);
