// The kernel's printf: cutting a format into pieces, and printing one conversion. The values are
// the kernel's; where spellings differ, they are perf's.
#pragma once

#include "base/padded.h"
#include "tracepoint/term.h"

#define NO_PRECISION (-1)
#define MAX_PRINT_WIDTH 1024 // a wider column is narrowed to this

// "%-08.3llx"
struct conversion {
	char letter;           // 0 in the piece that ends a format
	struct c_type type;    // of an integer
	struct text extension; // what follows "%p"
	int width, precision;
	bool takes_width, takes_precision; // from an argument
	bool left, zeros, alternate, plus, space;
	bool is_simple; // an integer with no more than leading zeros
};

struct piece {
	struct text literal; // see literal_create
	struct conversion conversion;
};

// NULL if the format has a conversion that the kernel lacks.
const struct piece *pieces_of(struct text format, uint8_t word_size, struct arena *arena);
// Sets a width that came from an argument.
void conversion_set_width(struct conversion *conversion, int32_t width);

// A format's own words as one line of plain text, padded.
struct text literal_create(struct arena *arena, struct text raw);

// A string from an event, as plain text and without a final newline.
void buffer_message(struct buffer *out, struct text message);

#define SIMPLE_INTEGER_ROOM 24

// For a conversion that `is_simple`.
ALWAYS_INLINE char *put_simple_integer(char *to, const struct conversion *conversion,
				       uint64_t value)
{
	unsigned width = (unsigned)conversion->width;

	value = c_type_fit(conversion->type, value);
	if (conversion->letter == 'x')
		return put_hex_zeros(to, value, width);
	if (unlikely(conversion->type.is_signed && (int64_t)value < 0)) {
		*to++ = '-';
		value = -value;
		width -= width > 0;
	}
	return put_unsigned_zeros(to, value, width);
}

// Any conversion that takes a number.
void print_number(const struct printing *printing, const struct conversion *conversion,
		  uint64_t value);
// Pads what was appended since `start` to the conversion's width.
void pad_to_width(struct buffer *out, size_t start, const struct conversion *conversion);

// What a "%p" does with its argument.
enum pointer_use {
	POINTER_VALUE,
	POINTER_SYMBOL,
	POINTER_MEMORY,
	POINTER_KERNEL_OBJECT, // follows it to what no trace holds
};

enum pointer_use pointer_use_of(const struct conversion *conversion);
// A "%p" that uses POINTER_MEMORY.
void print_memory(const struct printing *printing, const struct conversion *conversion,
		  struct bytes memory);
void print_hex_bytes(struct buffer *out, struct bytes bytes, struct text separator);
// The first `bit_count` bits of an array of longs: "0,00000f0f", or as a list "0-3,8-11".
void print_bitmap(const struct printing *printing, struct bytes bitmap, size_t bit_count,
		  bool as_list);
