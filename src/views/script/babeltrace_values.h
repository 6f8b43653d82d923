// Typed values in babeltrace2's notation. All the text that does not depend on a value is
// rendered once, into a tree of formats that mirrors the fields.
#pragma once

#include "base/padded.h"
#include "base/table.h"
#include "event/field.h"

// Most of an event's integers are the same as in the last of its class, so each keeps its text.
// That makes a format the property of one thread.
struct value_format {
	char *text; // a prefix such as ", name = ", and then the digits of `number`
	size_t prefix_length;
	size_t length; // 0 if the digits are not there
	uint64_t number;
	bool is_bare_integer;
	uint8_t notation;
	uint64_t mask; // of the bits that are shown
	struct value_format *children;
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
void babeltrace_print_values(struct buffer *out, struct value_format *formats,
			     const struct value *values, size_t count);
