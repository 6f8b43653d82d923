// A growing buffer of output, text or binary. A zeroed buffer is empty.
//
// The buffer_ functions check for room on each call. A hot path reserves room for a whole line,
// fills it with the put_ functions of digits.h, and commits.
#pragma once

#include <stdarg.h>

#include "base/digits.h"
#include "base/memory.h"

struct buffer {
	char *data;
	size_t length;
	size_t capacity;
};

void buffer_deinit(struct buffer *buffer);
void buffer_grow(struct buffer *buffer, size_t extra);

#define AUTO_BUFFER CLEANUP(buffer_deinit) struct buffer

// Where the next byte goes, with room for `size` of them and PUT_SLACK more.
ALWAYS_INLINE char *buffer_reserve(struct buffer *buffer, size_t size)
{
	if (unlikely(!buffer->data || buffer->capacity - buffer->length < size + PUT_SLACK))
		buffer_grow(buffer, size + PUT_SLACK);
	return buffer->data + buffer->length;
}

ALWAYS_INLINE void buffer_commit(struct buffer *buffer, const char *end)
{
	buffer->length = (size_t)(end - buffer->data);
}

// Lengthens the buffer by `size` bytes, for the caller to fill.
ALWAYS_INLINE uint8_t *buffer_extend(struct buffer *buffer, size_t size)
{
	char *start = buffer_reserve(buffer, size);

	buffer->length += size;
	return (uint8_t *)start;
}

// Copies text as it is. Text from a trace goes through escape.h instead.
ALWAYS_INLINE void buffer_text(struct buffer *buffer, struct text text)
{
	buffer_commit(buffer, put_text(buffer_reserve(buffer, text.length), text));
}

ALWAYS_INLINE void buffer_string(struct buffer *buffer, const char *string)
{
	buffer_text(buffer, text_of(string));
}

ALWAYS_INLINE void buffer_bytes(struct buffer *buffer, struct bytes bytes)
{
	buffer_text(buffer, bytes_as_text(bytes));
}

ALWAYS_INLINE void buffer_char(struct buffer *buffer, char character)
{
	*buffer_extend(buffer, 1) = (uint8_t)character;
}

// A binary integer of 1, 2, 4 or 8 bytes.
ALWAYS_INLINE void buffer_uint(struct buffer *buffer, uint64_t value, size_t width, bool big_endian)
{
	store_uint(buffer_extend(buffer, width), value, width, big_endian);
}

static inline void buffer_unsigned(struct buffer *buffer, uint64_t value)
{
	buffer_commit(buffer, put_unsigned(buffer_reserve(buffer, NUMBER_MAX_LENGTH), value));
}

static inline void buffer_signed(struct buffer *buffer, int64_t value)
{
	buffer_commit(buffer, put_signed(buffer_reserve(buffer, NUMBER_MAX_LENGTH), value));
}

static inline void buffer_hex(struct buffer *buffer, uint64_t value)
{
	buffer_commit(buffer, put_hex(buffer_reserve(buffer, NUMBER_MAX_LENGTH), value));
}

// See put_seconds.
static inline void buffer_seconds(struct buffer *buffer, uint64_t nanoseconds, unsigned width,
				  bool nine_decimals)
{
	char *to = buffer_reserve(buffer, width + NUMBER_MAX_LENGTH + 1);

	buffer_commit(buffer, put_seconds(to, nanoseconds, width, nine_decimals));
}

// Adds spaces until what follows `start`, an earlier length of the buffer, is `width` long.
static inline void buffer_pad(struct buffer *buffer, size_t start, size_t width)
{
	ptrdiff_t missing = (ptrdiff_t)(start + width) - (ptrdiff_t)buffer->length;

	buffer_commit(buffer, put_spaces(buffer_reserve(buffer, width), missing));
}

static inline struct text buffer_as_text(const struct buffer *buffer)
{
	return (struct text){ buffer->data ? buffer->data : "", buffer->length };
}

static inline struct bytes buffer_as_bytes(const struct buffer *buffer)
{
	return bytes_of_text(buffer_as_text(buffer));
}

// Puts a NUL after the content, uncounted, and returns the content.
char *buffer_terminate(struct buffer *buffer);
// Nothing if `count` is negative.
void buffer_repeat(struct buffer *buffer, char character, ptrdiff_t count);
// "%*s" and "%-*s"
void buffer_text_right(struct buffer *buffer, struct text text, size_t width);
void buffer_text_left(struct buffer *buffer, struct text text, size_t width);
// Two hex digits a byte.
void buffer_hex_bytes(struct buffer *buffer, struct bytes bytes);
// "2024-05-17 09:30:00", from nanoseconds since 1970.
void buffer_date(struct buffer *buffer, uint64_t since_epoch, bool in_utc);
// For headings and summaries; too slow for each event.
void buffer_printf(struct buffer *buffer, const char *format, ...) PRINTF_LIKE(2);
void buffer_vprintf(struct buffer *buffer, const char *format, va_list arguments)
	__attribute__((format(printf, 2, 0)));
