// Percentages as perf prints them.
#pragma once

#include <math.h>

#include "base/buffer.h"

static inline double percent_of(uint64_t part, uint64_t whole)
{
	return whole ? 100.0 * (double)part / (double)whole : 0;
}

// Rounds as printf's "%.2f" does, for a tenth of the time: by the exact value, and then to even.
static inline uint64_t in_hundredths(double value)
{
	double scaled = value * 100, rounded = rint(scaled);

	if (unlikely(fabs(scaled - rounded) == 0.5)) {
		double lost = fma(value, 100, -scaled);

		if (lost != 0)
			rounded = lost > 0 ? ceil(scaled) : floor(scaled);
	}
	return rounded < 0x1p63 ? (uint64_t)rounded : INT64_MAX;
}

// "12.34%". Unless `width` is 0, it is right-aligned in that, after at least one space. With
// `colour`, a large share is red and a middling one green.
static inline void print_percent(struct buffer *out, double percent, size_t width, bool colour)
{
	uint64_t hundredths = in_hundredths(percent);
	size_t length = decimal_length(hundredths / 100) + sizeof(".00%") - 1;

	colour &= percent > 0.5;
	if (colour)
		buffer_string(out, percent >= 5 ? "\033[31m" : "\033[32m");
	char *to = buffer_reserve(out, width + length);

	to = put_spaces(to, MAX((ptrdiff_t)width - (ptrdiff_t)length, width > 0));
	to = put_unsigned(to, hundredths / 100);
	*to++ = '.';
	to = put_unsigned_zeros(to, hundredths % 100, 2);
	*to++ = '%';
	buffer_commit(out, to);
	if (colour)
		buffer_string(out, "\033[m");
}
