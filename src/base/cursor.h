// A bounds-checked reader of file bytes. A read past the end sets `overrun` and gives zero, as does
// every read after it, so a record is checked once, after its last field.
#pragma once

#include "base/bytes.h"

struct cursor {
	const uint8_t *position;
	size_t left;
	bool big_endian;
	bool overrun;
};

ALWAYS_INLINE struct cursor cursor_over(struct bytes bytes, bool big_endian)
{
	return (struct cursor){ bytes.data, bytes.size, big_endian, false };
}

ALWAYS_INLINE void cursor_fail(struct cursor *cursor)
{
	cursor->overrun = true;
	cursor->left = 0;
}

// Whether `count` items of `size` bytes are left; an overrun if not. Call it on any count from
// the file before allocating or looping.
ALWAYS_INLINE bool cursor_has(struct cursor *cursor, uint64_t count, size_t size)
{
	if (likely(count <= cursor->left / size))
		return true;
	cursor_fail(cursor);
	return false;
}

// Empty on an overrun.
ALWAYS_INLINE struct bytes cursor_bytes(struct cursor *cursor, uint64_t size)
{
	struct bytes taken = { cursor->position, 0 };

	if (cursor_has(cursor, size, 1) && size) {
		taken.size = (size_t)size;
		cursor->position += taken.size;
		cursor->left -= taken.size;
	}
	return taken;
}

ALWAYS_INLINE void cursor_skip(struct cursor *cursor, uint64_t size)
{
	cursor_bytes(cursor, size);
}

ALWAYS_INLINE struct bytes cursor_rest(struct cursor *cursor)
{
	return cursor_bytes(cursor, cursor->left);
}

// `width` is 1, 2, 4 or 8 bytes.
ALWAYS_INLINE uint64_t cursor_uint(struct cursor *cursor, size_t width)
{
	struct bytes taken = cursor_bytes(cursor, width);

	return likely(taken.size) ? load_uint(taken.data, width, cursor->big_endian) : 0;
}

ALWAYS_INLINE uint8_t cursor_u8(struct cursor *cursor)
{
	return (uint8_t)cursor_uint(cursor, 1);
}

ALWAYS_INLINE uint16_t cursor_u16(struct cursor *cursor)
{
	return (uint16_t)cursor_uint(cursor, 2);
}

ALWAYS_INLINE uint32_t cursor_u32(struct cursor *cursor)
{
	return (uint32_t)cursor_uint(cursor, 4);
}

ALWAYS_INLINE uint64_t cursor_u64(struct cursor *cursor)
{
	return cursor_uint(cursor, 8);
}

ALWAYS_INLINE struct words cursor_words(struct cursor *cursor, uint64_t count, uint8_t width)
{
	if (unlikely(count > UINT32_MAX) || !cursor_has(cursor, count, width)) {
		cursor_fail(cursor);
		count = 0;
	}
	return (struct words){ cursor_bytes(cursor, count * width).data, (uint32_t)count, width,
			       cursor->big_endian };
}

// A string and its terminator, which the result leaves out.
static inline struct text cursor_string(struct cursor *cursor)
{
	struct text text = text_of_bytes((struct bytes){ cursor->position, cursor->left });

	cursor_skip(cursor, text.length + 1);
	return cursor->overrun ? TEXT("") : text;
}
