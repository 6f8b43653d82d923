// How the events of a class are stored. Both the metadata and the bytes are made from this, so they
// cannot disagree. Everything is whole bytes, without padding.
#pragma once

#include "event/trace.h"

enum stored_kind {
	STORED_INTEGER,
	STORED_BOOLEAN,
	STORED_REAL,
	STORED_STRING,
	STORED_ARRAY,   // children[0] describes the elements
	STORED_STRUCT,  // children are the members
	STORED_VARIANT, // children are the options
};

// What a stored field takes from its value. CTF wants lengths and choices in fields of their own.
enum stored_aspect {
	ASPECT_ITSELF,
	ASPECT_LENGTH,
	ASPECT_CHOICE,    // the index of the option that is held; the last one stands for none
	ASPECT_PRESENCE,  // 0 or 1
	ASPECT_CODE_NAME, // an address as the text "function at file:line"
};

#define WHOLE_VALUE SIZE_MAX

struct stored_field {
	const char *name; // only of a member or an option: letters, digits and '_', and unique
	enum stored_kind kind;
	uint8_t size; // of a number, in bytes
	uint8_t base; // 0 means 10
	bool is_signed;
	bool is_time;
	const char *role; // CTF 2's name for what it means to a reader; may be NULL
	const struct label *labels;
	size_t label_count;
	enum stored_aspect aspect;
	uint32_t length; // of an array without a selector
	const char
		*selector; // the earlier member with this array's length or this variant's choice
	const struct stored_field *children;
	size_t child_count;
	size_t item; // which of its struct's values a member stores, or WHOLE_VALUE
};

// How a field of one event departs from its class.
enum field_shape {
	SHAPE_REGULAR,
	SHAPE_ABSENT,
	SHAPE_SHORT, // a fixed array with fewer elements
};

// Events with equal keys share a CTF event class. One class of ours may give several, of one name,
// so that a field which an event lacks is simply not there.
struct layout_key {
	const struct event_class *cls;
	uint8_t has;           // enum event_has, as far as it affects what is stored
	const uint8_t *shapes; // enum field_shape, for each field; NULL if all are regular
	// A bit for each of the last strings. In place of an empty one, babeltrace2 2.0 shows what
	// an earlier event of the class had there; in a class of its own, that was empty too.
	uint8_t empty_strings;
};

enum step_origin {
	FROM_PAYLOAD,
	FROM_EVENT,
	FROM_SAMPLE
};

// A shortcut to the bytes, for what has a fixed place in memory.
struct copy_step {
	enum {
		STEP_COPY,
		STEP_SWAP,
		STEP_SHORT_STRING, // in a field of `size` bytes
		STEP_STRING,
		STEP_SEQUENCE,
		STEP_CHAIN,
		STEP_CODE_NAME,
	} kind;
	enum step_origin origin;
	uint32_t offset, size;
	uint8_t width;             // of each integer
	const struct field *field; // for the other kinds
};

#define STORED_LENGTH_SIZE 4
#define STORED_ADDRESS_SIZE 8

struct event_layout {
	struct layout_key key;
	struct stored_field context, payload; // structs

	// The steps give the payload's first `stepped_count` members. Any others take decoding.
	const struct copy_step *steps;
	size_t step_count, stepped_count;
	bool needs_values, needs_sample;
	uint64_t fixed_size;   // the most that the first three kinds of step give
	uint64_t payload_size; // the least that the steps can read from

	bool has_id;
	uint32_t id;
};

// The enum event_has that affect a layout. Only a perf sample's fields do not repeat its header.
static inline uint8_t stored_header_parts(const struct event_class *cls)
{
	return cls->methods.read_sample && !cls->has_scopes ? (uint8_t)~HAS_TIME : HAS_CPU;
}

// Trace Compass knows RTEMS in the form that rtems-record-lttng writes.
static inline bool takes_rtems_form(const struct trace *trace)
{
	return !strcmp(trace->format, "RTEMS");
}

struct event_layout *event_layout_create(struct layout_key key, bool big_endian,
					 struct arena *arena);
// `name` with '_' for each character that an identifier cannot have.
char *stored_name(const char *name, struct arena *arena);
