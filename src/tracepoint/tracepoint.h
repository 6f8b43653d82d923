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
	const struct plan *plan;
};

// The bits of a placed integer field. 0 if `field` is NULL, no integer, or not in the payload.
ALWAYS_INLINE uint64_t field_number(const struct field *field, struct bytes payload,
				    bool big_endian)
{
	if (unlikely(!field || !field_is_integer(field) ||
		     !bytes_contain(payload, field->offset, field->size)))
		return 0;
	return load_uint(payload.data + field->offset, field->size, big_endian);
}

// Reads the name and the id, which lead the file.
bool tracepoint_identify(struct tracepoint *tracepoint);
// Fills in the rest but for the plan, leaving out any line that makes no sense.
void tracepoint_load(struct tracepoint *tracepoint, struct arena *arena);
// NULL if it has none of that name.
const struct field *tracepoint_field(const struct tracepoint *tracepoint, struct text name);
// Whether it is this event of the tracers themselves, such as "function".
bool tracepoint_is_ftrace(const struct tracepoint *tracepoint, const char *name);
// Of trace_printk's event, the field that holds its arguments; NULL for any other.
const struct field *tracepoint_packed_arguments(const struct tracepoint *tracepoint);
// Turns a bound tracepoint's payload from its trace's byte order into the other, in place.
void tracepoint_swap_payload(const struct tracepoint *tracepoint, uint8_t *payload, size_t size);
