#include "base/error.h"

#include <errno.h>

#include "base/buffer.h"

static struct error *error_from_parts(enum error_kind kind, const char *format, va_list arguments,
				      const char *cause)
{
	struct error *error = NEW(struct error);
	struct buffer message = { 0 };

	buffer_vprintf(&message, format, arguments);
	if (cause)
		buffer_printf(&message, ": %s", cause);
	error->kind = kind;
	error->message = buffer_terminate(&message);
	return error;
}

struct error *error_create(enum error_kind kind, const char *format, ...)
{
	va_list arguments;

	va_start(arguments, format);
	struct error *error = error_from_parts(kind, format, arguments, NULL);
	va_end(arguments);
	return error;
}

void error_destroy(struct error *error)
{
	if (error)
		free(error->message);
	free(error);
}

struct error *error_from_errno(const char *format, ...)
{
	enum error_kind kind = errno == EPIPE ? ERROR_OUTPUT_CLOSED : ERROR_FAILED;
	const char *cause = strerror(errno);
	va_list arguments;

	va_start(arguments, format);
	struct error *error = error_from_parts(kind, format, arguments, cause);
	va_end(arguments);
	return error;
}

struct error *error_within(struct error *error, const char *format, ...)
{
	va_list arguments;

	if (!error)
		return NULL;
	va_start(arguments, format);
	struct error *outer = error_from_parts(error->kind, format, arguments, error->message);
	va_end(arguments);
	error_destroy(error);
	return outer;
}

struct error *error_first(struct error *earlier, struct error *later)
{
	if (!earlier)
		return later;
	error_destroy(later);
	return earlier;
}
