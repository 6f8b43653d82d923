// Takes base64 dumps out of a console log, whatever a terminal program put around their lines.
#pragma once

#include "base/buffer.h"

#define CONSOLE_BEGIN_MARKER "*** BEGIN OF RECORDS BASE64"
#define CONSOLE_END_MARKER "*** END OF RECORDS BASE64"

struct console_place {
	size_t line; // from 1
	size_t offset;
};

struct console {
	struct text log;
	struct console_place next;
	// Whether the first bytes of unmarked base64 make it worth taking.
	bool (*is_wanted)(struct bytes start);
};

struct console_dump {
	struct console_place start;
	bool is_marked;
	const char *fault; // why it stops early; NULL if it is whole
	struct console_place fault_place;
};

static inline struct console console_over(struct text log, bool (*is_wanted)(struct bytes start))
{
	return (struct console){ log, { .line = 1 }, is_wanted };
}

// Appends the decoded bytes of the next dump to `out`. False if there is none.
bool console_next_dump(struct console *console, struct buffer *out, struct console_dump *ret);
