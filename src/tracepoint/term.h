// The arguments of a print format, as trees of typed terms. Building one folds what is constant.
#pragma once

#include "event/event.h"
#include "tracepoint/c_type.h"

enum term_kind {
	TERM_UNKNOWN, // needs what only the kernel has; so does any term that is built on it
	TERM_RECORD,  // REC
	TERM_CHOICE,  // 0 ? 1 : 2, of any yield

	// These yield numbers.
	TERM_CONSTANT,
	TERM_FIELD, // an integer at `offset` in the payload
	TERM_LOAD,  // the integer at the start of 0
	TERM_LENGTH,
	TERM_CAST,
	TERM_BYTE_SWAP,
	TERM_ADD,
	TERM_SUBTRACT,
	TERM_MULTIPLY,
	TERM_DIVIDE,
	TERM_REMAINDER,
	TERM_AND,
	TERM_OR,
	TERM_XOR,
	TERM_SHIFT_LEFT,
	TERM_SHIFT_RIGHT,
	TERM_EQUAL,
	TERM_LESS,

	// These yield memory.
	TERM_STRING,
	TERM_BYTES,  // of `field`
	TERM_OFFSET, // 0 without its first 1 bytes

	// These yield text.
	TERM_FLAGS,    // the `names` whose bits 0 has, joined by `text`
	TERM_SYMBOL,   // the one of `names` that equals 0
	TERM_HEX,      // 1 bytes of 0, joined by `text`
	TERM_ARRAY,    // 1 elements of 0, each of 2 bytes
	TERM_BIT_MASK, // 0 in hex
	TERM_BIT_LIST, // 0 in ranges
};

enum term_yield {
	YIELDS_NOTHING,
	YIELDS_NUMBER,
	YIELDS_MEMORY,
	YIELDS_TEXT,
};

struct named_value {
	uint64_t value;
	struct text name; // plain
};

// In the comments above, 0, 1 and 2 are its operands.
struct term {
	enum term_kind kind;
	enum term_yield yields;
	struct c_type type; // a number is always held as c_type_fit leaves it
	uint32_t weight;    // how many terms an evaluation may visit
	const struct term *operands[3];
	uint64_t number;
	size_t offset;
	const struct field *field;
	struct text text; // plain
	const struct named_value *names;
	size_t name_count;
};

#define MAX_TERM_WEIGHT 2048

struct term_builder {
	struct arena *arena;
	uint8_t word_size;
	size_t payload_size;      // that the TERM_FIELDs so far need
	const char *passed_limit; // its name, if one was why a term is unknown
};

extern const struct term term_unknown;

#define INT_TYPE ((struct c_type){ .size = 4, .is_signed = true })

// Completes a term whose operands yield what its kind takes.
const struct term *term_create(struct term_builder *builder, struct term term);
const struct term *term_constant(struct term_builder *builder, struct c_type type, uint64_t value);
const struct term *term_string(struct term_builder *builder, struct text raw);

// These follow C's rules for types, and give term_unknown for operands that make no sense.
const struct term *term_field(struct term_builder *builder, const struct field *field);
const struct term *term_cast(struct term_builder *builder, struct c_type type,
			     const struct term *operand);
const struct term *term_binary(struct term_builder *builder, enum term_kind kind,
			       const struct term *left, const struct term *right);
const struct term *term_not(struct term_builder *builder, const struct term *operand);
const struct term *term_choice(struct term_builder *builder, const struct term *condition,
			       const struct term *then, const struct term *otherwise);
const struct term *term_address(struct term_builder *builder, const struct term *operand);
const struct term *term_dereference(struct term_builder *builder, const struct term *pointer);

// The event that is being printed.
struct printing {
	struct bytes payload;
	bool big_endian;
	const struct tracing_data *data;
	const struct event *event;
	const struct print_context *context;
	struct buffer *out;
};

uint64_t term_compute(const struct term *term, const struct printing *printing);

// The payload must be as long as the builder said.
ALWAYS_INLINE uint64_t term_number(const struct term *term, const struct printing *printing)
{
	if (term->kind == TERM_FIELD)
		return c_type_fit(term->type, load_uint(printing->payload.data + term->offset,
							term->type.size, printing->big_endian));
	return term->kind == TERM_CONSTANT ? term->number : term_compute(term, printing);
}

// Never reaches past the field or the string that the term starts from.
struct bytes term_memory(const struct term *term, const struct printing *printing);
// Appends what "%s" makes of a term of any yield, from at most `limit` bytes of memory.
void term_print(const struct term *term, const struct printing *printing, size_t limit);
