// The uncommon cases of reading a number or a string.
#include "formats/ctf/bits.h"

#include <math.h>

#define REPLACEMENT_CHARACTER 0xfffd

uint64_t ctf_load_slowly(struct bytes packet, uint64_t position, const struct ctf_number *number)
{
	bool starts_at_top = number->big_endian != number->is_reversed;
	uint64_t value = 0;

	for (unsigned i = 0; i < number->bits; i++, position++) {
		unsigned place = number->big_endian ? 7 - position % 8 : position % 8;
		uint64_t bit = bits_at(packet.data[position / 8], place, 1);

		value |= bit << (starts_at_top ? 63 - i : 64U - number->bits + i);
	}
	return value;
}

static double half_to_double(uint64_t half)
{
	int exponent = (int)bits_at(half, 10, 5);
	double fraction = (double)low_bits(half, 10);
	double magnitude = exponent ? ldexp(1024 + fraction, exponent - 25) : ldexp(fraction, -24);

	if (exponent == 31)
		magnitude = fraction > 0 ? NAN : INFINITY;
	return half & BIT(15) ? -magnitude : magnitude;
}

// A double needs nothing, as it shares its bits with the number.
void ctf_convert(struct value *value)
{
	union {
		uint32_t bits;
		float real;
	} single = { (uint32_t)value->number };

	if (value->field->kind == FIELD_BOOLEAN)
		value->number = value->number != 0;
	else if (value->field->bits == 32)
		value->real = single.real;
	else if (value->field->bits == 16)
		value->real = half_to_double(value->number);
}

size_t ctf_text_size(struct bytes bytes, size_t unit_size)
{
	if (likely(unit_size == 1))
		return text_of_bytes(bytes).length;
	for (size_t size = 0; size + unit_size <= bytes.size; size += unit_size)
		if (!load_uint(bytes.data + size, unit_size, false))
			return size;
	return bytes.size;
}

static char *put_utf8(char *to, uint64_t code)
{
	static const uint8_t first_bytes[] = { 0, 0xc0, 0xe0, 0xf0 };
	unsigned following = (unsigned)((code >= 0x80) + (code >= 0x800) + (code >= 0x10000));

	*to++ = (char)(first_bytes[following] | code >> 6 * following);
	while (following--)
		*to++ = (char)(0x80 | bits_at(code, 6 * following, 6));
	return to;
}

struct text ctf_transcode(struct words units, struct arena *arena)
{
	char *start = arena_take(arena, (size_t)units.count * 4), *to = start;

	for (size_t i = 0; i < units.count; i++) {
		uint64_t code = words_at(units, i);
		uint64_t next = i + 1 < units.count ? words_at(units, i + 1) : 0;

		if (code >> 10 == 0xd800 >> 10 && next >> 10 == 0xdc00 >> 10) {
			code = 0x10000 + (low_bits(code, 10) << 10 | low_bits(next, 10));
			i++;
		}
		bool is_character = code <= 0x10ffff && (code < 0xd800 || code > 0xdfff);

		to = put_utf8(to, is_character ? code : REPLACEMENT_CHARACTER);
	}
	return (struct text){ start, (size_t)(to - start) };
}
