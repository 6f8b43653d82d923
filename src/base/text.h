// Taking apart text that is not terminated: lines, lists and numbers.
#pragma once

#include "base/bytes.h"

// Takes the piece before the next `separator` off `rest`. False once `rest` is empty.
bool text_split(struct text *rest, char separator, struct text *piece);
// Likewise for a line, which comes without its LF or CRLF.
bool text_next_line(struct text *rest, struct text *line);
struct text text_trim(struct text text);
struct text text_after(struct text text, size_t skipped);
// Removes `prefix` if `text` starts with it.
bool text_consume(struct text *text, struct text prefix);
bool text_ends_with(struct text text, struct text suffix);
bool text_equal_ignoring_case(struct text a, struct text b);
int text_compare(struct text a, struct text b);
// The part after the last slash.
struct text text_base_name(struct text path);

// In place of a base: hexadecimal after "0x", and otherwise decimal, even after a zero.
#define DECIMAL_OR_HEX 1
#define BYTE_ORDER_MARK TEXT("\xef\xbb\xbf") // which some editors put first

// Takes a number off the front. Base 0 follows C's prefixes. False on no digits or on overflow.
bool text_consume_unsigned(struct text *text, unsigned base, uint64_t *ret);
// These accept nothing but the number.
bool text_to_unsigned(struct text text, unsigned base, uint64_t *ret);
bool text_to_signed(struct text text, unsigned base, int64_t *ret);
// Seconds with up to nine decimals, such as "3.478".
bool text_to_nanoseconds(struct text text, uint64_t *ret);
