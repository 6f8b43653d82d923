#include "base/pointing.h"

#include "base/escape.h"

struct error *error_pointing_at(struct error *error, const char *typed, const char *place)
{
	AUTO_BUFFER line = { 0 };
	int column = 0;

	if (!error)
		return NULL;
	buffer_plain(&line, (struct text){ typed, (size_t)(place - typed) });
	for (size_t i = 0; i < line.length; i++)
		column += (line.data[i] & 0xc0) != 0x80; // each first byte of a UTF-8 character
	buffer_plain(&line, text_of(place));
	struct error *pointing = error_create(error->kind, "%s\n  %s\n  %*s^", error->message,
					      buffer_terminate(&line), column, "");

	error_destroy(error);
	return pointing;
}
