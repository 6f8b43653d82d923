// Typed values in babeltrace2's notation. All the text that does not depend on a value is
// rendered once, into a tree of formats that mirrors the fields.
#pragma once

#include "base/table.h"
#include "event/field.h"

struct value_format {
	struct text prefix; // what comes before the value, such as ", name = "
	uint8_t notation;
	uint64_t mask; // of the bits that are shown
	const struct value_format *children;
	const struct label_texts *labels;
};

// A zeroed one is empty.
struct value_formats {
	struct arena arena;
	struct table labels; // by the address of a field's labels, which fields may share
};

void value_formats_deinit(struct value_formats *formats);
// The prefix is `lead`, followed by "name = " if `is_named`.
struct value_format value_format_create(struct value_formats *formats, const struct field *field,
					struct text lead, bool is_named);
// Prints each value after its prefix.
void babeltrace_print_values(struct buffer *out, const struct value_format *formats,
			     const struct value *values, size_t count);
// A lasting copy, for put_padded.
struct text padded_text(struct arena *arena, struct text text);

// Copies in whole blocks, which is quicker than copying exactly.
ALWAYS_INLINE char *put_padded(char *to, struct text text)
{
	size_t done = 0;

	do
		memcpy(to + done, text.data + done, PUT_SLACK);
	while ((done += PUT_SLACK) < text.length);
	return to + text.length;
}
