// Numbers of any width at any bit of a packet, and text in wider encodings than UTF-8.
#pragma once

#include "formats/ctf/plan.h"

// These return the number in the top bits of the word.
uint64_t ctf_load_slowly(struct bytes packet, uint64_t position, const struct ctf_number *number);

ALWAYS_INLINE uint64_t ctf_load_top(struct bytes packet, uint64_t position,
				    const struct ctf_number *number)
{
	unsigned shift = position % 8;

	if (unlikely(position / 8 + 8 > packet.size || shift + number->bits > 64 ||
		     number->is_reversed))
		return ctf_load_slowly(packet, position, number);
	const uint8_t *from = packet.data + position / 8;

	return number->big_endian ? load_u64(from, true) << shift
				  : load_u64(from, false) << (64 - number->bits - shift);
}

// The number must lie within the packet. A signed one comes extended.
ALWAYS_INLINE uint64_t ctf_load(struct bytes packet, uint64_t position,
				const struct ctf_number *number)
{
	uint64_t top = ctf_load_top(packet, position, number);
	unsigned unused = 64U - number->bits;

	return number->is_signed ? (uint64_t)((int64_t)top >> unused) : top >> unused;
}

// Makes a real or a boolean of the bits that `value` holds.
void ctf_convert(struct value *value);
// The bytes before the first zero unit; all of them if there is none.
size_t ctf_text_size(struct bytes bytes, size_t unit_size);
// UTF-16 or UTF-32 as UTF-8.
struct text ctf_transcode(struct words units, struct arena *arena);
