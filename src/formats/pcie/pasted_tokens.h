// Pasted text as runs of letters and digits, so that case and punctuation make no difference.
#pragma once

#include <ctype.h>
#include <strings.h>

#include "base/text.h"

struct token {
	struct text text; // empty at the end of the line
	struct text gap;  // what came before it
};

static inline struct text take_while(struct text *rest, bool is_alphanumeric)
{
	struct text run = { rest->data, 0 };

	while (run.length < rest->length &&
	       !!isalnum((unsigned char)run.data[run.length]) == is_alphanumeric)
		run.length++;
	*rest = (struct text){ run.data + run.length, rest->length - run.length };
	return run;
}

static inline struct token take_token(struct text *rest)
{
	struct text gap = take_while(rest, false);

	return (struct token){ take_while(rest, true), gap };
}

static inline bool token_is(struct token token, const char *word)
{
	return token.text.length == strlen(word) &&
	       !strncasecmp(token.text.data, word, token.text.length);
}

// Takes the next token if it is `word`.
static inline bool take_word(struct text *rest, const char *word)
{
	struct text after = *rest;

	if (!token_is(take_token(&after), word))
		return false;
	*rest = after;
	return true;
}

static inline bool token_has_0x(struct token token)
{
	return token.text.length > 2 && (token.text.data[1] | 0x20) == 'x';
}

// How many digits a hex number of up to 32 bits has, without its 0x; 0 for any other token.
static inline size_t token_hex(struct token token, uint32_t *ret)
{
	size_t digits = token.text.length - (token_has_0x(token) ? 2 : 0);
	uint64_t value = 0;
	bool is_hex = digits <= 8 && text_to_unsigned(token.text, 16, &value);

	*ret = (uint32_t)value;
	return is_hex ? digits : 0;
}

static inline bool gap_has(struct token token, char character)
{
	return token.gap.length && memchr(token.gap.data, character, token.gap.length);
}
