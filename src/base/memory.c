#include "base/memory.h"

#include <stdarg.h>
#include <stdio.h>

static void *or_abort(void *memory)
{
	if (!memory)
		abort();
	return memory;
}

void *allocate(size_t count, size_t size)
{
	return or_abort(calloc(MAX(count, 1), size));
}

void *reallocate(void *memory, size_t count, size_t size)
{
	return or_abort(reallocarray(memory, MAX(count, 1), size));
}

char *format_string(const char *format, ...)
{
	va_list arguments;
	char *text;

	va_start(arguments, format);
	int length = vasprintf(&text, format, arguments);
	va_end(arguments);
	return or_abort(length < 0 ? NULL : text);
}
