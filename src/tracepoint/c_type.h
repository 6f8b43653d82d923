// What C's and the kernel's names for integer types mean on a target.
#pragma once

#include "base/bytes.h"

struct c_type {
	uint8_t size; // bytes; 0 for a typedef or a struct that the trace does not define
	bool is_signed;
	bool is_pointer;
	bool is_boolean;
	bool is_character;    // plain `char`, of which strings are made
	uint8_t pointee_size; // 0 if unknown
	bool pointee_is_signed;
};

static inline bool is_integer_size(uint64_t size)
{
	return size == 1 || size == 2 || size == 4 || size == 8;
}

// The value that a variable of this type holds, extended to 64 bits.
ALWAYS_INLINE uint64_t c_type_fit(struct c_type type, uint64_t value)
{
	return type.is_signed ? (uint64_t)sign_extend(value, type.size * 8U)
			      : low_bits(value, type.size * 8U);
}

// `spelling` is a type as a cast or a declaration has it: "const unsigned long *".
struct c_type c_type_of(struct text spelling, uint8_t word_size);
// Takes a name or a keyword off the front. Empty if there is none.
struct text text_consume_identifier(struct text *text);
