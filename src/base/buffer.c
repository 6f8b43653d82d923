#include "base/buffer.h"

#include <stdio.h>
#include <time.h>

void buffer_deinit(struct buffer *buffer)
{
	free(buffer->data);
	*buffer = (struct buffer){ 0 };
}

void buffer_grow(struct buffer *buffer, size_t extra)
{
	buffer->capacity = MAX(buffer->length + extra, buffer->capacity * 2);
	buffer->data = reallocate(buffer->data, buffer->capacity, 1);
}

char *buffer_terminate(struct buffer *buffer)
{
	*buffer_reserve(buffer, 1) = '\0';
	return buffer->data;
}

void buffer_repeat(struct buffer *buffer, char character, ptrdiff_t count)
{
	if (count > 0)
		memset(buffer_extend(buffer, (size_t)count), character, (size_t)count);
}

void buffer_text_right(struct buffer *buffer, struct text text, size_t width)
{
	buffer_repeat(buffer, ' ', (ptrdiff_t)(width - text.length));
	buffer_text(buffer, text);
}

void buffer_text_left(struct buffer *buffer, struct text text, size_t width)
{
	buffer_text(buffer, text);
	buffer_repeat(buffer, ' ', (ptrdiff_t)(width - text.length));
}

void buffer_hex_bytes(struct buffer *buffer, struct bytes bytes)
{
	char *to = buffer_reserve(buffer, bytes.size * 2);

	for (size_t i = 0; i < bytes.size; i++)
		to = put_fixed_hex(to, bytes.data[i], 2);
	buffer_commit(buffer, to);
}

void buffer_date(struct buffer *buffer, uint64_t since_epoch, bool in_utc)
{
	const size_t room = sizeof("2024-05-17 09:30:00");
	time_t seconds = (time_t)(since_epoch / NS_PER_SECOND);
	struct tm date = { 0 };

	(in_utc ? gmtime_r : localtime_r)(&seconds, &date);
	char *to = buffer_reserve(buffer, room);

	buffer_commit(buffer, to + strftime(to, room, "%F %T", &date));
}

void buffer_vprintf(struct buffer *buffer, const char *format, va_list arguments)
{
	for (size_t room = 128;;) {
		va_list copy;

		va_copy(copy, arguments);
		int length = vsnprintf(buffer_reserve(buffer, room), room, format, copy);
		va_end(copy);
		if (length < 0 || (size_t)length < room) {
			buffer->length += (size_t)MAX(length, 0);
			return;
		}
		room = (size_t)length + 1;
	}
}

void buffer_printf(struct buffer *buffer, const char *format, ...)
{
	va_list arguments;

	va_start(arguments, format);
	buffer_vprintf(buffer, format, arguments);
	va_end(arguments);
}
