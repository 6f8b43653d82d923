#include "formats/pcie/pasted_line.h"

#include <ctype.h>

#include "base/text.h"

static bool consume_colour_code(struct text *text)
{
	struct text rest = *text;

	if (!text_consume(&rest, TEXT("\033[")))
		return false;
	while (rest.length && (isdigit((unsigned char)rest.data[0]) || rest.data[0] == ';'))
		rest = text_after(rest, 1);
	if (!text_consume(&rest, TEXT("m")) && !text_consume(&rest, TEXT("K")))
		return false;
	*text = rest;
	return true;
}

static struct text take_printable_ascii(struct text *rest)
{
	struct text run = { rest->data, 0 };

	while (run.length < rest->length && (unsigned char)(run.data[run.length] - ' ') < 0x5f)
		run.length++;
	*rest = text_after(*rest, run.length);
	return run;
}

struct text take_pasted_line(struct text *rest, struct buffer *storage)
{
	storage->length = 0;
	for (;;) {
		buffer_text(storage, take_printable_ascii(rest));
		if (!rest->length || text_consume(rest, TEXT("\n")) ||
		    text_consume(rest, TEXT("\r\n")) || text_consume(rest, TEXT("\r")))
			return buffer_as_text(storage);
		if (text_consume(rest, TEXT("\0")) || text_consume(rest, TEXT("\u00a0"))) {
			buffer_char(storage, ' ');
		} else if (!consume_colour_code(rest)) {
			buffer_char(storage, rest->data[0]);
			*rest = text_after(*rest, 1);
		}
	}
}
