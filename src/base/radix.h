// A stable radix sort of items that begin with a `uint64_t` key. It is several times faster than
// qsort, and digits that all keys share cost nothing.
#pragma once

#include <string.h>

#include "base/compiler.h"

#define RADIX_BITS 11

ALWAYS_INLINE uint64_t radix_key(const void *items, size_t index, size_t item_size)
{
	uint64_t key;

	memcpy(&key, (const char *)items + index * item_size, sizeof(key));
	return key;
}

// The bits in which keys differ, or 0 if they are in order already.
ALWAYS_INLINE uint64_t radix_unsorted_bits(const void *items, size_t count, size_t item_size)
{
	uint64_t varying_bits = 0;
	bool is_sorted = true;

	for (size_t i = 1; i < count; i++) {
		uint64_t previous = radix_key(items, i - 1, item_size),
			 key = radix_key(items, i, item_size);

		varying_bits |= previous ^ key;
		is_sorted &= previous <= key;
	}
	return is_sorted ? 0 : varying_bits;
}

ALWAYS_INLINE void radix_pass(const void *from, void *to, size_t count, size_t item_size,
			      unsigned shift)
{
	size_t places[(1 << RADIX_BITS) + 1] = { 0 };

	for (size_t i = 0; i < count; i++)
		places[bits_at(radix_key(from, i, item_size), shift, RADIX_BITS) + 1]++;
	for (size_t digit = 1; digit < ARRAY_LENGTH(places); digit++)
		places[digit] += places[digit - 1];
	for (size_t i = 0; i < count; i++) {
		size_t place = places[bits_at(radix_key(from, i, item_size), shift, RADIX_BITS)]++;

		memcpy((char *)to + place * item_size, (const char *)from + i * item_size,
		       item_size);
	}
}

// `spare` has room for as many items. Returns whichever of the two ends up with the sorted ones.
// Inlined, so that copying an item takes no call.
ALWAYS_INLINE void *radix_sort(void *items, void *spare, size_t count, size_t item_size)
{
	for (uint64_t bits = radix_unsorted_bits(items, count, item_size); bits;) {
		unsigned shift = (unsigned)__builtin_ctzll(bits);
		void *from = items;

		radix_pass(from, spare, count, item_size, shift);
		bits &= ~((BIT(RADIX_BITS) - 1) << shift);
		items = spare;
		spare = from;
	}
	return items;
}
