// Views of borrowed bytes and text, and the only code that knows about byte order.
#pragma once

#include <endian.h>
#include <string.h>

#include "base/compiler.h"

#define HOST_BIG_ENDIAN (__BYTE_ORDER == __BIG_ENDIAN)

struct bytes {
	const uint8_t *data;
	size_t size;
};

// Not terminated.
struct text {
	const char *data;
	size_t length;
};

// An array of integers that stays as a file has it.
struct words {
	const uint8_t *data;
	uint32_t count;
	uint8_t width; // bytes in a word
	bool big_endian;
};

#define TEXT(literal) ((struct text){ "" literal, sizeof(literal) - 1 })
// The arguments of printf's "%.*s".
#define TEXT_ARGUMENTS(text) (int)(text).length, (text).data

#define DEFINE_LOAD_AND_STORE(bits)                                                       \
	ALWAYS_INLINE uint##bits##_t load_u##bits(const void *from, bool big_endian)      \
	{                                                                                 \
		uint##bits##_t value;                                                     \
		memcpy(&value, from, sizeof(value));                                      \
		return big_endian ? be##bits##toh(value) : le##bits##toh(value);          \
	}                                                                                 \
	ALWAYS_INLINE void store_u##bits(void *to, uint##bits##_t value, bool big_endian) \
	{                                                                                 \
		value = big_endian ? htobe##bits(value) : htole##bits(value);             \
		memcpy(to, &value, sizeof(value));                                        \
	}

DEFINE_LOAD_AND_STORE(16)
DEFINE_LOAD_AND_STORE(32)
DEFINE_LOAD_AND_STORE(64)

// `width` is 1, 2, 4 or 8 bytes.
ALWAYS_INLINE uint64_t load_uint(const void *from, size_t width, bool big_endian)
{
	if (width == 8)
		return load_u64(from, big_endian);
	if (width == 4)
		return load_u32(from, big_endian);
	return width == 2 ? load_u16(from, big_endian) : *(const uint8_t *)from;
}

ALWAYS_INLINE void store_uint(void *to, uint64_t value, size_t width, bool big_endian)
{
	if (width == 8)
		store_u64(to, value, big_endian);
	else if (width == 4)
		store_u32(to, (uint32_t)value, big_endian);
	else if (width == 2)
		store_u16(to, (uint16_t)value, big_endian);
	else
		*(uint8_t *)to = (uint8_t)value;
}

ALWAYS_INLINE uint64_t words_at(struct words words, size_t index)
{
	return load_uint(words.data + index * words.width, words.width, words.big_endian);
}

static inline bool bytes_contain(struct bytes bytes, uint64_t offset, uint64_t size)
{
	return offset <= bytes.size && size <= bytes.size - offset;
}

// As much of the range as lies within `bytes`.
static inline struct bytes bytes_slice(struct bytes bytes, uint64_t offset, uint64_t size)
{
	if (offset >= bytes.size)
		return (struct bytes){ bytes.data, 0 };
	return (struct bytes){ bytes.data + offset, (size_t)MIN(size, bytes.size - offset) };
}

static inline struct bytes bytes_of_text(struct text text)
{
	return (struct bytes){ (const uint8_t *)text.data, text.length };
}

static inline struct text text_of(const char *string)
{
	return (struct text){ string, strlen(string) };
}

// All of it, NULs too.
static inline struct text bytes_as_text(struct bytes bytes)
{
	return (struct text){ (const char *)bytes.data, bytes.size };
}

// Up to the first NUL, or all of it.
static inline struct text text_of_bytes(struct bytes bytes)
{
	const char *data = bytes.size ? (const char *)bytes.data : "";

	return (struct text){ data, strnlen(data, bytes.size) };
}

static inline bool text_starts_with(struct text text, struct text prefix)
{
	return text.length >= prefix.length &&
	       (!prefix.length || !memcmp(text.data, prefix.data, prefix.length));
}

static inline bool text_equal(struct text a, struct text b)
{
	return a.length == b.length && text_starts_with(a, b);
}

static inline bool text_is(struct text text, const char *string)
{
	return text_equal(text, text_of(string));
}
