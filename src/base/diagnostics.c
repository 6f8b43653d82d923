#include "base/diagnostics.h"

#include <inttypes.h>

#include "base/escape.h"

#define DAMAGE_MESSAGE_LIMIT 10

static void deliver(struct diagnostics *diagnostics, struct buffer *message, const char *format,
		    va_list arguments)
{
	AUTO_BUFFER plain = { 0 };

	buffer_vprintf(message, format, arguments);
	buffer_plain(&plain, buffer_as_text(message));
	if (diagnostics->listener)
		diagnostics->listener(diagnostics->context, buffer_terminate(&plain));
}

void diagnose(struct diagnostics *diagnostics, const char *format, ...)
{
	AUTO_BUFFER message = { 0 };
	va_list arguments;

	if (diagnostics->omits_notes)
		return;
	va_start(arguments, format);
	deliver(diagnostics, &message, format, arguments);
	va_end(arguments);
}

void diagnose_damage(struct diagnostics *diagnostics, const char *path, uint64_t offset,
		     const char *format, ...)
{
	unsigned earlier = atomic_fetch_add(&diagnostics->damage_count, 1);
	AUTO_BUFFER message = { 0 };
	va_list arguments;

	if (earlier == DAMAGE_MESSAGE_LIMIT)
		diagnose(diagnostics, "%s: there is more damage, which is not listed", path);
	if (earlier >= DAMAGE_MESSAGE_LIMIT)
		return;
	buffer_printf(&message, "%s: offset 0x%" PRIx64 ": ", path, offset);
	va_start(arguments, format);
	deliver(diagnostics, &message, format, arguments);
	va_end(arguments);
}
