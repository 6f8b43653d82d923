// One description of a layout that reads it, writes it or measures it, in either byte order.
//
// A layout function takes a codec and a struct and names each field once. Reading fills the
// struct; writing and measuring leave it as it is. Inlined into a caller whose mode is constant,
// the other two modes compile away.
#pragma once

#include "base/cursor.h"

enum codec_mode {
	CODEC_READ,
	CODEC_WRITE,
	CODEC_MEASURE,
};

struct codec {
	enum codec_mode mode;
	struct cursor cursor; // over the bytes being read or written
	size_t size;          // bytes so far
};

ALWAYS_INLINE struct codec codec_reader(struct bytes bytes, bool big_endian)
{
	return (struct codec){ CODEC_READ, cursor_over(bytes, big_endian), 0 };
}

ALWAYS_INLINE struct codec codec_writer(uint8_t *to, size_t size, bool big_endian)
{
	return (struct codec){ CODEC_WRITE, { to, size, big_endian, false }, 0 };
}

ALWAYS_INLINE struct codec codec_measurer(void)
{
	return (struct codec){ .mode = CODEC_MEASURE };
}

ALWAYS_INLINE bool codec_reading(const struct codec *codec)
{
	return codec->mode == CODEC_READ;
}

ALWAYS_INLINE bool codec_overrun(const struct codec *codec)
{
	return codec->cursor.overrun;
}

// Steps over `size` bytes, and returns them if they are to be written.
ALWAYS_INLINE uint8_t *codec_advance(struct codec *codec, size_t size)
{
	codec->size += size;
	if (codec->mode == CODEC_MEASURE)
		return NULL;
	struct bytes taken = cursor_bytes(&codec->cursor, size);

	return codec->mode == CODEC_WRITE && taken.size ? (uint8_t *)taken.data : NULL;
}

// Returns what was read, or else `value`.
ALWAYS_INLINE uint64_t codec_uint(struct codec *codec, uint64_t value, size_t width)
{
	if (codec_reading(codec)) {
		codec->size += width;
		return cursor_uint(&codec->cursor, width);
	}
	uint8_t *to = codec_advance(codec, width);

	if (to)
		store_uint(to, value, width, codec->cursor.big_endian);
	return value;
}

#define DEFINE_CODEC_INTEGER(suffix, type)                                              \
	ALWAYS_INLINE void codec_##suffix(struct codec *codec, __typeof__(type) *value) \
	{                                                                               \
		if (codec_reading(codec))                                               \
			*value = (type)codec_uint(codec, 0, sizeof(type));              \
		else                                                                    \
			codec_uint(codec, (uint64_t)*value, sizeof(type));              \
	}

DEFINE_CODEC_INTEGER(u8, uint8_t)
DEFINE_CODEC_INTEGER(u16, uint16_t)
DEFINE_CODEC_INTEGER(u32, uint32_t)
DEFINE_CODEC_INTEGER(i32, int32_t)
DEFINE_CODEC_INTEGER(u64, uint64_t)

// Skipped when reading, zeros when writing.
ALWAYS_INLINE void codec_pad(struct codec *codec, size_t size)
{
	uint8_t *to = codec_advance(codec, size);

	if (to)
		memset(to, 0, size);
}

ALWAYS_INLINE void codec_align(struct codec *codec, size_t alignment)
{
	codec_pad(codec, (size_t)align_up(codec->size, alignment) - codec->size);
}

// A field of `size` bytes. Shorter content is written with zeros after it.
ALWAYS_INLINE void codec_bytes(struct codec *codec, struct bytes *bytes, uint64_t size)
{
	if (codec_reading(codec)) {
		*bytes = cursor_bytes(&codec->cursor, size);
		codec->size += bytes->size;
		return;
	}
	size_t used = (size_t)MIN(bytes->size, size);
	uint8_t *to = codec_advance(codec, used);

	if (to)
		memcpy(to, bytes->data, used);
	codec_pad(codec, (size_t)size - used);
}

// A string in a field of `size` bytes.
ALWAYS_INLINE void codec_text(struct codec *codec, struct text *text, uint64_t size)
{
	struct bytes bytes = codec_reading(codec) ? (struct bytes){ 0 } : bytes_of_text(*text);

	codec_bytes(codec, &bytes, size);
	if (codec_reading(codec))
		*text = text_of_bytes(bytes);
}

// `count` words of `width` bytes. Writing converts them from the order and width they have.
ALWAYS_INLINE void codec_words(struct codec *codec, struct words *words, uint64_t count,
			       uint8_t width)
{
	if (codec_reading(codec)) {
		*words = cursor_words(&codec->cursor, count, width);
		codec->size += (size_t)words->count * width;
		return;
	}
	for (size_t i = 0; i < count; i++)
		codec_uint(codec, i < words->count ? words_at(*words, i) : 0, width);
}

// Where a C bit-field lies in a `unit`-bit word loaded in file order, given its place in a
// little-endian one: compilers for big-endian targets fill the word from the top.
static inline unsigned bit_field_shift(unsigned position, unsigned width, unsigned unit,
				       bool big_endian)
{
	return big_endian ? unit - position - width : position;
}

// Turns a word of bit-fields from one target's arrangement into the little-endian one, or back.
// `widths` lists the fields in order and ends with 0; the bits after them count as one each.
static inline uint64_t bit_fields_mirror(uint64_t word, const uint8_t *widths, unsigned unit,
					 bool from_big_endian)
{
	uint64_t result = 0;

	for (unsigned position = 0, width; position < unit; position += width) {
		width = *widths ? *widths++ : 1;
		result |= bits_at(word, bit_field_shift(position, width, unit, from_big_endian),
				  width)
			  << bit_field_shift(position, width, unit, !from_big_endian);
	}
	return result;
}
