// Numbers as text, eight digits at a time, without printf.
//
// Each put_ function writes at `to` and returns the end of its text. It may scribble on up to
// PUT_SLACK bytes past that end; buffer_reserve allows for it.
#pragma once

#include "base/bytes.h"

#define PUT_SLACK 32
#define NUMBER_MAX_LENGTH 20 // "-9223372036854775808"

#define EACH_BYTE(byte) (UINT64_C(0x0101010101010101) * (byte))

ALWAYS_INLINE char *put_text(char *to, struct text text)
{
	if (text.length)
		memcpy(to, text.data, text.length);
	return to + text.length;
}

// Nothing if `count` is negative.
ALWAYS_INLINE char *put_spaces(char *to, ptrdiff_t count)
{
	for (ptrdiff_t done = 0; done < count; done += 16)
		memset(to + done, ' ', 16);
	return to + MAX(count, 0);
}

// The digits of a number below 10^8, one in each byte, the first in the lowest. Each step halves
// every lane by a multiplication that stands for dividing by 100 or by 10.
ALWAYS_INLINE uint64_t spread_decimal(uint32_t value)
{
	uint64_t lanes = value / 10000 | (uint64_t)(value % 10000) << 32;
	uint64_t high = (lanes * 10486 >> 20) & UINT64_C(0x0000007f0000007f);

	lanes = high | (lanes - high * 100) << 16;
	high = (lanes * 103 >> 10) & UINT64_C(0x000f000f000f000f);
	return high | (lanes - high * 10) << 8;
}

// The last `count` (1 to 8) digits of a number below 10^8.
ALWAYS_INLINE char *put_digits(char *to, uint32_t value, unsigned count)
{
	store_u64(to, (spread_decimal(value) | EACH_BYTE('0')) >> (64 - 8 * count), false);
	return to + count;
}

ALWAYS_INLINE unsigned decimal_length(uint64_t value)
{
	static const uint64_t powers[] = {
		0,
		10,
		100,
		1000,
		10000,
		100000,
		1000000,
		10000000,
		100000000,
		1000000000,
		10000000000,
		100000000000,
		1000000000000,
		10000000000000,
		100000000000000,
		1000000000000000,
		10000000000000000,
		100000000000000000,
		1000000000000000000,
		10000000000000000000U,
	};
	unsigned guess = (unsigned)(64 - __builtin_clzll(value | 1)) * 1233 >> 12; // times log10(2)

	return guess + (value >= powers[guess]);
}

// Exactly `count` digits (1 to 24), which is enough for `value`.
ALWAYS_INLINE char *put_fixed_decimal(char *to, uint64_t value, unsigned count)
{
	if (unlikely(count > 16)) {
		to = put_digits(to, (uint32_t)(value / 10000000000000000), count - 16);
		value %= 10000000000000000;
		count = 16;
	}
	if (count > 8) {
		to = put_digits(to, (uint32_t)(value / 100000000), count - 8);
		value %= 100000000;
		count = 8;
	}
	return put_digits(to, (uint32_t)value, count);
}

ALWAYS_INLINE char *put_unsigned(char *to, uint64_t value)
{
	return put_fixed_decimal(to, value, decimal_length(value));
}

// "%*u"
ALWAYS_INLINE char *put_unsigned_right(char *to, uint64_t value, unsigned width)
{
	unsigned length = decimal_length(value);

	return put_fixed_decimal(put_spaces(to, (ptrdiff_t)width - (ptrdiff_t)length), value,
				 length);
}

// "%0*u", for a width up to 24
ALWAYS_INLINE char *put_unsigned_zeros(char *to, uint64_t value, unsigned width)
{
	unsigned length = decimal_length(value);

	return put_fixed_decimal(to, value, MAX(length, width));
}

// "%*d"
ALWAYS_INLINE char *put_signed_right(char *to, int64_t value, unsigned width)
{
	uint64_t magnitude = value < 0 ? -(uint64_t)value : (uint64_t)value;
	unsigned length = decimal_length(magnitude);

	to = put_spaces(to, (ptrdiff_t)width - (ptrdiff_t)length - (value < 0));
	*to = '-';
	return put_fixed_decimal(to + (value < 0), magnitude, length);
}

ALWAYS_INLINE char *put_signed(char *to, int64_t value)
{
	return put_signed_right(to, value, 0);
}

// Eight hex digits, the first in the highest byte.
ALWAYS_INLINE uint64_t spread_hex(uint32_t value)
{
	uint64_t lanes = (value | (uint64_t)value << 16) & UINT64_C(0x0000ffff0000ffff);

	lanes = (lanes | lanes << 8) & UINT64_C(0x00ff00ff00ff00ff);
	lanes = (lanes | lanes << 4) & EACH_BYTE(0x0f);
	uint64_t is_letter = (lanes + EACH_BYTE(6)) >> 4 & EACH_BYTE(1);

	return lanes + EACH_BYTE('0') + is_letter * ('a' - '9' - 1);
}

ALWAYS_INLINE unsigned hex_length(uint64_t value)
{
	return (unsigned)(67 - __builtin_clzll(value | 1)) / 4;
}

// The last `count` (1 to 16) hex digits.
ALWAYS_INLINE char *put_fixed_hex(char *to, uint64_t value, unsigned count)
{
	value <<= 64 - 4 * count;
	store_u64(to, spread_hex((uint32_t)(value >> 32)), true);
	if (count > 8)
		store_u64(to + 8, spread_hex((uint32_t)value), true);
	return to + count;
}

ALWAYS_INLINE char *put_hex(char *to, uint64_t value)
{
	return put_fixed_hex(to, value, hex_length(value));
}

// "%*x"
ALWAYS_INLINE char *put_hex_right(char *to, uint64_t value, unsigned width)
{
	unsigned length = hex_length(value);

	return put_fixed_hex(put_spaces(to, (ptrdiff_t)width - (ptrdiff_t)length), value, length);
}

// "%0*x", for a width up to 16
ALWAYS_INLINE char *put_hex_zeros(char *to, uint64_t value, unsigned width)
{
	unsigned length = hex_length(value);

	return put_fixed_hex(to, value, MAX(length, width));
}

// "%#x", which leaves the prefix off a zero
ALWAYS_INLINE char *put_prefixed_hex(char *to, uint64_t value)
{
	put_text(to, TEXT("0x"));
	return put_hex(to + (value ? 2 : 0), value);
}

// Seconds right-aligned in `width`, a point, and nine decimals or the first six.
ALWAYS_INLINE char *put_seconds(char *to, uint64_t nanoseconds, unsigned width, bool nine_decimals)
{
	uint32_t fraction = (uint32_t)(nanoseconds % NS_PER_SECOND);

	to = put_unsigned_right(to, nanoseconds / NS_PER_SECOND, width);
	*to++ = '.';
	return nine_decimals ? put_fixed_decimal(to, fraction, 9)
			     : put_digits(to, fraction / 1000, 6);
}
