#include "base/escape.h"

#include "base/text.h"

#define LONGEST_ESCAPE 6 // bytes written for one byte read

// C1 controls, which some terminals obey; line separators; and what reverses the text after it.
static bool is_control(uint32_t code)
{
	return code < 0xa0 || (code >= 0x2028 && code <= 0x202e) ||
	       (code >= 0x2066 && code <= 0x2069);
}

// The length of the valid UTF-8 sequence of two or more bytes at the start of `text`, or 0.
static size_t multibyte_length(struct text text)
{
	static const uint32_t smallest[] = { 0, 0, 0x80, 0x800, 0x10000 };
	const uint8_t *bytes = (const uint8_t *)text.data;
	size_t length = bytes[0] >= 0xf8 ? 0 : bytes[0] >= 0xf0 ? 4 : bytes[0] >= 0xe0 ? 3 : 2;
	uint32_t code = bytes[0] & (0x7fU >> length);

	if (bytes[0] < 0xc0 || !length || length > text.length)
		return 0;
	for (size_t i = 1; i < length; i++) {
		if ((bytes[i] & 0xc0) != 0x80)
			return 0;
		code = code << 6 | (bytes[i] & 0x3fU);
	}
	bool is_character = code >= smallest[length] && code <= 0x10ffff &&
			    (code < 0xd800 || code > 0xdfff) && (code | 1) != 0xffff;

	return is_character && !is_control(code) ? length : 0;
}

static bool is_printable_ascii(uint8_t byte)
{
	return byte >= ' ' && byte < 0x7f;
}

static char *put_byte_escape(char *to, uint8_t byte)
{
	return put_fixed_hex(put_text(to, TEXT("\\x")), byte, 2);
}

// Passes valid sequences through, and each other byte to `put_byte`.
ALWAYS_INLINE void escape(struct buffer *buffer, struct text text,
			  char *(*put_byte)(char *to, uint8_t byte))
{
	char *to = buffer_reserve(buffer, text.length * LONGEST_ESCAPE);

	for (size_t i = 0; i < text.length;) {
		uint8_t byte = (uint8_t)text.data[i];
		size_t length = byte < 0x80 ? 0 : multibyte_length(text_after(text, i));

		to = length ? put_text(to, (struct text){ text.data + i, length })
			    : put_byte(to, byte);
		i += MAX(length, 1);
	}
	buffer_commit(buffer, to);
}

ALWAYS_INLINE char *put_plain(char *to, uint8_t byte)
{
	if (likely(is_printable_ascii(byte))) {
		*to = (char)byte;
		return to + 1;
	}
	switch (byte) {
	case '\n':
		return put_text(to, TEXT("\\n"));
	case '\t':
		return put_text(to, TEXT("\\t"));
	case '\r':
		return put_text(to, TEXT("\\r"));
	default:
		return put_byte_escape(to, byte);
	}
}

bool text_is_plain(struct text text)
{
	for (size_t i = 0, length; i < text.length; i += length) {
		length = is_printable_ascii((uint8_t)text.data[i])
				 ? 1
				 : multibyte_length(text_after(text, i));
		if (!length)
			return false;
	}
	return true;
}

void buffer_plain(struct buffer *buffer, struct text text)
{
	escape(buffer, text, put_plain);
}

void buffer_plain_lines(struct buffer *buffer, struct text text)
{
	for (struct text line; text_split(&text, '\n', &line);) {
		buffer_plain(buffer, line);
		buffer_string(buffer, text.length ? "\n" : "");
	}
}

ALWAYS_INLINE char *put_json(char *to, uint8_t byte)
{
	if (unlikely(byte >= 0x80))
		return put_byte_escape(put_text(to, TEXT("\\")), byte);
	if (unlikely(!is_printable_ascii(byte) || byte == '<'))
		return put_fixed_hex(put_text(to, TEXT("\\u")), byte, 4);
	if (unlikely(byte == '"' || byte == '\\'))
		*to++ = '\\';
	return put_plain(to, byte);
}

void buffer_json_string(struct buffer *buffer, struct text text)
{
	buffer_char(buffer, '"');
	escape(buffer, text, put_json);
	buffer_char(buffer, '"');
}

static char *put_markup(char *to, uint8_t byte)
{
	if (!byte || !strchr("<>&\"'", byte))
		return put_plain(to, byte);
	return put_text(put_unsigned(put_text(to, TEXT("&#")), byte), TEXT(";"));
}

void buffer_markup(struct buffer *buffer, struct text text)
{
	escape(buffer, text, put_markup);
}

static char *put_csv(char *to, uint8_t byte)
{
	return byte == '"' ? put_text(to, TEXT("\"\"")) : put_plain(to, byte);
}

void buffer_csv_cell(struct buffer *buffer, struct text text)
{
	struct text trimmed = text_trim(text);
	bool is_formula = trimmed.length && trimmed.data[0] && strchr("=+-@", trimmed.data[0]);
	bool needs_quotes = is_formula;

	for (size_t i = 0; i < text.length && !needs_quotes; i++)
		needs_quotes = text.data[i] == ',' || text.data[i] == '"' || text.data[i] == ';';
	if (needs_quotes)
		buffer_string(buffer, is_formula ? "\"'" : "\"");
	escape(buffer, text, put_csv);
	if (needs_quotes)
		buffer_char(buffer, '"');
}

static char *put_utf8(char *to, uint8_t byte)
{
	if (byte >= 0x80)
		return put_byte_escape(to, byte);
	*to = (char)byte;
	return to + 1;
}

void buffer_utf8(struct buffer *buffer, struct text text)
{
	escape(buffer, text, put_utf8);
}
