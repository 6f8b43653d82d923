// A page of the kernel's ring buffer: a time stamp, a commit word, and then entries.
//
// Each entry starts with 32 bits: 5 of type and 27 of time since the entry before.
//
//   type 1 to 28   an event of 4 * type bytes
//   type 0         a u32 that is 4 more than the event's size, then the event
//   type 29        padding: with no time, the rest of the page; else a u32 size, as for type 0
//   type 30        a u32 with the high bits of a longer time
//   type 31        likewise, but the time is absolute
#pragma once

#include "base/buffer.h"
#include "base/codec.h"

#define RING_LONG_EVENT 0
#define RING_MAX_SHORT_EVENT 28
#define RING_PADDING 29
#define RING_TIME_EXTEND 30
#define RING_TIME_STAMP 31

#define RING_TYPE_BITS 5
#define RING_DELTA_BITS 27
#define RING_STAMP_BITS 59

// In the commit word, above the number of bytes that entries take.
#define RING_SIZE_BITS 30
#define RING_MISSED_EVENTS BIT(31)
#define RING_MISSED_COUNT_STORED BIT(30) // as a long, after the entries

struct ring_layout {
	bool big_endian;
	uint8_t word_size;
	uint32_t entries_offset;
};

struct ring_header {
	uint64_t time, commit;
};

ALWAYS_INLINE void ring_header_layout(struct codec *codec, const struct ring_layout *layout,
				      struct ring_header *header)
{
	codec_u64(codec, &header->time);
	header->commit = codec_uint(codec, header->commit, layout->word_size);
	codec_pad(codec, layout->entries_offset - codec->size);
}

ALWAYS_INLINE unsigned ring_type_shift(bool big_endian)
{
	return bit_field_shift(0, RING_TYPE_BITS, 32, big_endian);
}

ALWAYS_INLINE unsigned ring_delta_shift(bool big_endian)
{
	return bit_field_shift(RING_TYPE_BITS, RING_DELTA_BITS, 32, big_endian);
}

// A page that is being read.
struct ring_page {
	struct cursor entries; // overruns if one of them is damaged
	uint64_t time;         // of the last event taken
	bool follows_loss;
	uint64_t lost_count; // 0 if the page does not say
};

// `bytes` is less than `page_size` if the page was cut short. False if its header makes no sense.
static inline bool ring_page_open(struct ring_page *page, const struct ring_layout *layout,
				  struct bytes bytes, size_t page_size)
{
	struct codec codec = codec_reader(bytes, layout->big_endian);
	struct ring_header header = { 0 };

	ring_header_layout(&codec, layout, &header);
	uint64_t size = low_bits(header.commit, RING_SIZE_BITS);

	*page = (struct ring_page){ .time = header.time };
	if (layout->entries_offset + size > page_size)
		return false;
	page->entries =
		cursor_over(bytes_slice(bytes, layout->entries_offset, size), layout->big_endian);
	page->follows_loss = header.commit & RING_MISSED_EVENTS;
	cursor_skip(&codec.cursor, size);
	if (header.commit & RING_MISSED_COUNT_STORED)
		page->lost_count = cursor_uint(&codec.cursor, layout->word_size);
	return true;
}

// False at the end of the page.
ALWAYS_INLINE bool ring_page_next(struct ring_page *page, struct bytes *ret)
{
	struct cursor *entries = &page->entries;

	while (entries->left) {
		uint32_t header = cursor_u32(entries);
		uint64_t type =
			bits_at(header, ring_type_shift(entries->big_endian), RING_TYPE_BITS);
		uint64_t delta =
			bits_at(header, ring_delta_shift(entries->big_endian), RING_DELTA_BITS);

		if (likely(type <= RING_MAX_SHORT_EVENT)) {
			*ret = cursor_bytes(entries,
					    type ? type * 4 : align_up(cursor_u32(entries) - 4, 4));
			page->time += delta;
			return !entries->overrun;
		}
		if (type == RING_PADDING) {
			cursor_skip(entries, delta ? cursor_u32(entries) - 4 : entries->left);
			page->time += delta;
			continue;
		}
		delta |= (uint64_t)cursor_u32(entries) << RING_DELTA_BITS;
		if (type == RING_TIME_STAMP)
			page->time -= low_bits(page->time, RING_STAMP_BITS);
		page->time += delta;
	}
	return false;
}
