// One format file of tracefs: a tracepoint's name, its fields and how the kernel prints them.
#pragma once

#include "event/event.h"

struct tracing_data;

struct tracepoint {
	struct text system, name;
	struct text format; // the whole file
	uint64_t id;
	struct tracing_data *data;

	// A trace describes thousands of tracepoints and uses a few, so these wait for a bind.
	const char *full_name; // "system:name"
	struct field *fields;
	struct text *field_types; // as C spells them, without an array's brackets
	size_t field_count;
	struct text print_format;
	const struct plan *plan; // NULL if the print format cannot be evaluated
};

// Reads the name and the id, which lead the file.
bool tracepoint_identify(struct tracepoint *tracepoint);
// Reads the fields and finds the print format, leaving out any line that makes no sense.
void tracepoint_read_fields(struct tracepoint *tracepoint, uint8_t word_size, struct arena *arena);
// NULL if it has none of that name.
const struct field *tracepoint_field(const struct tracepoint *tracepoint, struct text name);
// Turns a bound tracepoint's payload from its trace's byte order into the other, in place.
void tracepoint_swap_payload(const struct tracepoint *tracepoint, uint8_t *payload, size_t size);
