// Typed fields: what an event class says its events hold, and the values of one event.
#pragma once

#include "base/arena.h"
#include "base/buffer.h"

enum field_kind {
	FIELD_UNSIGNED,
	FIELD_SIGNED,
	FIELD_BOOLEAN,
	FIELD_REAL,
	FIELD_STRING,
	FIELD_ARRAY,   // children[0] describes the elements
	FIELD_STRUCT,  // children are the members
	FIELD_VARIANT, // children are the options, of which a value holds one or none
};

// Where a field lies in a payload with fixed offsets, as a tracepoint's has.
enum field_placement {
	PLACED_FIXED,    // `size` bytes at `offset`
	PLACED_TRAILING, // from `offset` to the end of the payload
	PLACED_DATA_LOC, // a u32 at `offset`: length << 16 | position in the payload
	PLACED_REL_LOC,  // likewise, but the position counts from the end of that u32
};

// The groups in which CTF declares an event's fields. The contexts come before the payload.
enum field_scope {
	SCOPE_PAYLOAD,
	SCOPE_PACKET, // a context that the events of a packet share
	SCOPE_STREAM, // a context that each event of a stream has
	SCOPE_CLASS,  // a context that only this class has
};

// Names a range of an enumeration. For a signed field the bounds are int64_t.
struct label {
	const char *name;
	uint64_t first, last;
};

struct field {
	const char *name; // from the trace: escape it
	enum field_kind kind;
	uint8_t bits;     // of a number: 1 to 64
	uint8_t base;     // in which to show an integer; 0 means 10
	bool is_optional; // some events lack it
	bool is_context;  // says where the event happened, not what: common_pid, a CTF context
	bool is_code_address;
	bool is_bit_map; // its labels name ranges of bits, not of values
	uint8_t scope;   // enum field_scope
	uint32_t length; // of an array, if it is fixed; else 0
	const struct label *labels;
	size_t label_count;
	const struct field *children;
	size_t child_count;

	// Only for classes that have no decoder of their own. A number is 1, 2, 4 or 8 bytes.
	enum field_placement placement;
	uint32_t offset, size;
};

struct value {
	const struct field *field; // NULL if this event lacks it
	union {
		uint64_t number; // FIELD_UNSIGNED and FIELD_BOOLEAN
		int64_t signed_number;
		double real;
		const char *characters;    // not terminated
		const struct value *items; // elements, members, or the option that is held
	};
	size_t count; // of characters or items
};

static inline bool field_is_integer(const struct field *field)
{
	return field->kind <= FIELD_BOOLEAN;
}

static inline struct text value_text(const struct value *value)
{
	return (struct text){ value->characters, value->count };
}

// The bytes of a placed field, or as many of them as the payload has.
static inline struct bytes field_bytes(const struct field *field, struct bytes payload,
				       bool big_endian)
{
	if (field->placement == PLACED_FIXED)
		return bytes_slice(payload, field->offset, field->size);
	if (field->placement == PLACED_TRAILING)
		return bytes_slice(payload, field->offset, SIZE_MAX);
	if (!bytes_contain(payload, field->offset, 4))
		return bytes_slice(payload, 0, 0);
	uint32_t location = load_u32(payload.data + field->offset, big_endian);
	uint64_t origin = field->placement == PLACED_REL_LOC ? (uint64_t)field->offset + 4 : 0;

	return bytes_slice(payload, origin + (location & 0xffff), location >> 16);
}

// Reads a placed field. The elements of an array go in `scratch`.
struct value field_read(const struct field *field, struct bytes payload, bool big_endian,
			struct arena *scratch);
void fields_read(const struct field *fields, size_t count, struct bytes payload, bool big_endian,
		 struct arena *scratch, struct value *values);
// The first label that covers `number`, or NULL.
const char *field_label(const struct field *field, uint64_t number);
// As plain text: a label or a number, a string, [elements] or {name=value ...}.
void value_print(struct buffer *out, const struct value *value);
// " name=value" for each that is present and no context, without the first space.
void values_print(struct buffer *out, const struct value *values, size_t count);
