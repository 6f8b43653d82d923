// Ranges of numbers, and the "0-3,8" notation for them. A zeroed list is empty.
#pragma once

#include "base/text.h"
#include "base/vector.h"

struct range {
	uint64_t first, last;
};

// Freed by vector_deinit.
struct ranges {
	struct range *items;
	size_t count, capacity;
};

static inline bool ranges_overlap(const struct ranges *ranges, struct range other)
{
	vector_each(range, ranges)
		if (other.first <= range->last && range->first <= other.last)
			return true;
	return false;
}

static inline bool ranges_contain(const struct ranges *ranges, uint64_t number)
{
	return ranges_overlap(ranges, (struct range){ number, number });
}

// Takes "N" or "FIRST-LAST" off the front. Anything else leaves `text` as it is.
bool text_consume_range(struct text *text, unsigned base, struct range *ret);
// Likewise in decimal, with the comma after it. False at the end of the list or at anything else.
bool text_next_range(struct text *list, struct range *ret);
