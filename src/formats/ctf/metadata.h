// What a trace's metadata declares, in one model for CTF 1.8 and CTF 2.
#pragma once

#include "base/error.h"
#include "base/vector.h"
#include "event/field.h"
#include "formats/ctf/clock.h"
#include "formats/ctf/constants.h"

#define CTF_MAX_NESTING 64
#define CTF_TOO_DEEP "types are nested more than %d deep, which is the limit (CTF_MAX_NESTING)"
#define CTF_MAX_ALIGNMENT (UINT32_C(1) << 24) // bits

// The parts of a packet and of an event, in the order in which they are read.
enum ctf_scope {
	CTF_PACKET_HEADER,
	CTF_PACKET_CONTEXT,
	CTF_EVENT_HEADER,
	CTF_STREAM_CONTEXT,
	CTF_EVENT_CONTEXT,
	CTF_PAYLOAD,
	CTF_SCOPE_COUNT,
};

// What a field means to the reader. CTF 2 declares the first few; the rest go by name.
enum ctf_role {
	CTF_NO_ROLE,
	CTF_MAGIC,
	CTF_STREAM_CLASS_ID,
	CTF_STREAM_ID,
	CTF_PACKET_SIZE,
	CTF_CONTENT_SIZE,
	CTF_PACKET_NUMBER,
	CTF_DISCARDED,
	CTF_CLOCK,
	CTF_END_CLOCK,
	CTF_EVENT_ID,
	CTF_UUID,

	CTF_CPU,
	CTF_PID,
	CTF_TID,
	CTF_IP,
	CTF_PERIOD,
	CTF_CHAIN,
	CTF_PROCNAME,
	CTF_FIRST_TID, // this and the next three: threads that the payload names
	CTF_FIRST_COMM,
	CTF_SECOND_TID,
	CTF_SECOND_COMM,
	CTF_ROLE_COUNT,
};

enum ctf_kind {
	CTF_NUMBER, // of a fixed width
	CTF_VARINT, // LEB128
	CTF_STRING, // ends with a zero
	CTF_TEXT,   // has a length in bytes
	CTF_ARRAY,
	CTF_STRUCT,
	CTF_VARIANT,
};

enum ctf_order {
	CTF_TRACE_ORDER,
	CTF_LITTLE_ENDIAN,
	CTF_BIG_ENDIAN,
};

// Leads to the earlier field that gives a length or selects an option.
struct ctf_path {
	bool is_absolute;
	enum ctf_scope scope; // where an absolute path starts
	const char **names;   // NULL stands for the enclosing structure
	size_t name_count;
};

struct ctf_member {
	const char *name;
	const struct ctf_type *type;
	const char *declared_name; // in CTF 1.8, with the underscore that `name` has lost
};

// The selector values that choose an option of a variant.
struct ctf_choice {
	uint64_t first, last;
	size_t option;
};

struct ctf_type {
	enum ctf_kind kind;
	uint32_t alignment; // bits
	enum ctf_order order;
	uint32_t roles; // BIT() of each

	struct field number;    // of a number: its kind, width, base and labels
	bool is_reversed;       // its bits run against its byte order
	bool is_character;      // an array of it is text
	const char *clock_name; // the clock that it reads, in CTF 1.8

	uint8_t unit_size;           // of a string or text: 1, 2 or 4 for UTF-8, UTF-16 or UTF-32
	uint64_t length;             // of text or an array, if it has no `link`
	const struct ctf_path *link; // to the length or selector

	const struct ctf_member *members; // or options, or the one element of an array
	size_t member_count;
	const struct ctf_choice *choices; // in CTF 1.8, the selector's labels choose instead
	size_t choice_count;
	bool is_optional; // a variant that may hold nothing
};

// A stream class, or an event class. Each fills only its own scopes.
struct ctf_class {
	uint64_t id;
	const char *name;
	bool has_stream_id;
	uint64_t stream_id;     // of an event class
	const char *clock_name; // of a stream class, in CTF 2
	const struct ctf_type *scopes[CTF_SCOPE_COUNT];
};

struct ctf_setting {
	const char *name, *value;
};

// A zeroed one is empty.
struct ctf_metadata {
	unsigned version; // 1 or 2
	bool big_endian;
	bool has_uuid;
	uint8_t uuid[CTF_UUID_SIZE];
	const struct ctf_type *packet_header;
	VECTOR(struct ctf_setting) environment;
	VECTOR(struct ctf_clock) clocks;
	VECTOR(struct ctf_class) streams, events;
	struct arena arena;
};

// Appends the text of a metadata file, which may be stored in packets.
struct error *ctf_metadata_unpack(struct bytes file, struct buffer *text);
// Reads either version. Errors give the place, and leave the file's name to the caller.
struct error *ctf_metadata_parse(struct ctf_metadata *metadata, struct text text);
void ctf_metadata_deinit(struct ctf_metadata *metadata);
// The value in the environment, or NULL.
const char *ctf_setting(const struct ctf_metadata *metadata, const char *name);

// For the two parsers.

struct error *ctf_parse_tsdl(struct ctf_metadata *metadata, struct text text);
struct error *ctf_parse_json(struct ctf_metadata *metadata, struct text text);

struct ctf_type *ctf_type_create(struct arena *arena, enum ctf_kind kind, uint32_t alignment);
// Copies the members. An array or a structure becomes as aligned as they are.
void ctf_type_set_members(struct arena *arena, struct ctf_type *type,
			  const struct ctf_member *members, size_t count);

static inline bool ctf_is_alignment(uint64_t bits)
{
	return bits && !(bits & (bits - 1)) && bits <= CTF_MAX_ALIGNMENT;
}
