#include "base/text.h"

#include <ctype.h>
#include <strings.h>

struct text text_after(struct text text, size_t skipped)
{
	skipped = MIN(skipped, text.length);
	return skipped ? (struct text){ text.data + skipped, text.length - skipped } : text;
}

bool text_split(struct text *rest, char separator, struct text *piece)
{
	if (!rest->length)
		return false;
	const char *end = memchr(rest->data, separator, rest->length);

	*piece = (struct text){ rest->data, end ? (size_t)(end - rest->data) : rest->length };
	*rest = text_after(*rest, piece->length + 1);
	return true;
}

bool text_next_line(struct text *rest, struct text *line)
{
	if (!text_split(rest, '\n', line))
		return false;
	if (text_ends_with(*line, TEXT("\r")))
		line->length--;
	return true;
}

struct text text_trim(struct text text)
{
	while (text.length && isspace((unsigned char)text.data[0]))
		text = text_after(text, 1);
	while (text.length && isspace((unsigned char)text.data[text.length - 1]))
		text.length--;
	return text;
}

bool text_consume(struct text *text, struct text prefix)
{
	if (!text_starts_with(*text, prefix))
		return false;
	*text = text_after(*text, prefix.length);
	return true;
}

bool text_ends_with(struct text text, struct text suffix)
{
	return text.length >= suffix.length &&
	       text_equal(text_after(text, text.length - suffix.length), suffix);
}

bool text_equal_ignoring_case(struct text a, struct text b)
{
	return a.length == b.length && (!a.length || !strncasecmp(a.data, b.data, a.length));
}

int text_compare(struct text a, struct text b)
{
	int order = a.length && b.length ? memcmp(a.data, b.data, MIN(a.length, b.length)) : 0;

	return order ? order : COMPARE(a.length, b.length);
}

struct text text_base_name(struct text path)
{
	const char *slash = path.length ? memrchr(path.data, '/', path.length) : NULL;

	return slash ? text_after(path, (size_t)(slash - path.data) + 1) : path;
}

static unsigned digit_value(char character)
{
	unsigned digit = (unsigned)character - '0', letter = ((unsigned)character | 0x20) - 'a';

	return digit < 10 ? digit : letter < 26 ? letter + 10 : UINT8_MAX;
}

bool text_consume_unsigned(struct text *text, unsigned base, uint64_t *ret)
{
	struct text rest = *text;
	uint64_t value = 0;
	size_t digits = 0;

	if ((base <= DECIMAL_OR_HEX || base == 16) &&
	    (text_consume(&rest, TEXT("0x")) || text_consume(&rest, TEXT("0X"))))
		base = 16;
	else if (base <= DECIMAL_OR_HEX)
		base = !base && text_starts_with(rest, TEXT("0")) ? 8 : 10;
	for (; digits < rest.length && digit_value(rest.data[digits]) < base; digits++)
		if (__builtin_mul_overflow(value, base, &value) ||
		    __builtin_add_overflow(value, digit_value(rest.data[digits]), &value))
			return false;
	if (!digits)
		return false;
	*text = text_after(rest, digits);
	*ret = value;
	return true;
}

bool text_to_unsigned(struct text text, unsigned base, uint64_t *ret)
{
	return text_consume_unsigned(&text, base, ret) && !text.length;
}

bool text_to_signed(struct text text, unsigned base, int64_t *ret)
{
	bool negative = text_consume(&text, TEXT("-"));
	uint64_t magnitude;

	if (!text_to_unsigned(text, base, &magnitude) || magnitude > (uint64_t)INT64_MAX + negative)
		return false;
	*ret = (int64_t)(negative ? -magnitude : magnitude);
	return true;
}

bool text_to_nanoseconds(struct text text, uint64_t *ret)
{
	uint64_t seconds, fraction = 0;

	if (!text_consume_unsigned(&text, 10, &seconds) || seconds >= UINT64_MAX / NS_PER_SECOND)
		return false;
	if (text.length && (!text_consume(&text, TEXT(".")) || text.length > 9 ||
			    (text.length && !text_to_unsigned(text, 10, &fraction))))
		return false;
	for (size_t digits = text.length; digits < 9; digits++)
		fraction *= 10;
	*ret = seconds * NS_PER_SECOND + fraction;
	return true;
}
