// A print format, compiled once into steps that each copy a literal and print one value.
//
// An argument that needs the kernel itself, such as a page's address, prints as "?". If that
// would hide a field, or the format makes no sense, the event prints its fields by name.
#pragma once

#include "tracepoint/conversion.h"
#include "tracepoint/tracepoint.h"

// Past either of these, an event prints its fields by name.
#define MAX_PRINT_FORMAT_SIZE ((size_t)256 << 10)
#define MAX_FORMATTED_FIELDS 1024

#define MAX_SHORT_STRING 256

enum action {
	ACTION_SIMPLE_INTEGER,
	ACTION_SHORT_STRING, // a fixed array of whole 8-byte words, up to MAX_SHORT_STRING bytes
	ACTION_END,
	// The rest may need any amount of room.
	ACTION_NUMBER,
	ACTION_STRING,
	ACTION_MEMORY,
	ACTION_UNKNOWN,
	ACTION_PACKED,    // bprint: `value` is the format's address, `field` holds the arguments
	ACTION_RAW_ARRAY, // `field`, as trace-cmd shows it without a format
};

struct step {
	enum action action;
	struct text literal;
	struct conversion conversion;
	const struct term *value, *width, *precision;
	const struct field *field;
};

struct steps {
	const struct step *first; // NULL if there are none
	size_t payload_size;      // that they need
	size_t room;              // for the literals, and the actions up to ACTION_END
};

struct plan {
	struct steps formatted, by_name;
	size_t unknown_count;     // of arguments
	const char *passed_limit; // its name, if the format is past one
};

const struct plan *plan_compile(struct tracepoint *tracepoint);

// The `print` method of a tracepoint's class.
void tracepoint_print(const struct event *event, const struct print_context *context,
		      struct buffer *out);
// name=value for each field, as `trace-cmd report -R` spells them.
void tracepoint_print_by_name(const struct event *event, const struct print_context *context,
			      struct buffer *out);
