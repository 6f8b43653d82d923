// The bytes of a record stream: a signature that gives the encoding, then items of one size.
#pragma once

#include "formats/rtems/events.h"

#define RTEMS_SIGNATURE_SIZE 8
#define RTEMS_MAGIC 0x82e14ec1
#define RTEMS_STAMP_BITS (32 - RTEMS_EVENT_BITS)

struct rtems_encoding {
	bool big_endian;
	uint8_t data_size; // 4 or 8
};

struct rtems_item {
	uint64_t data;
	uint32_t stamp; // the low bits of the processor's counter
	uint16_t event;
	uint8_t role; // enum rtems_role
};

// False if `bytes` do not start a stream.
static inline bool rtems_read_signature(struct bytes bytes, struct rtems_encoding *ret)
{
	if (bytes.size < RTEMS_SIGNATURE_SIZE)
		return false;
	uint32_t word = load_u32(bytes.data, false), form = word / 0x11111111;

	*ret = (struct rtems_encoding){ .big_endian = form > 2, .data_size = form % 2 ? 4 : 8 };
	return word % 0x11111111 == 0 && form >= 1 && form <= 4 &&
	       load_u32(bytes.data + 4, ret->big_endian) == RTEMS_MAGIC;
}

static inline size_t rtems_item_size(struct rtems_encoding encoding)
{
	return sizeof(uint32_t) + encoding.data_size;
}

ALWAYS_INLINE struct rtems_item rtems_read_item(const uint8_t *from, struct rtems_encoding encoding,
						const struct rtems_events *events)
{
	uint32_t word = load_u32(from, encoding.big_endian);
	uint16_t event = word % RTEMS_EVENT_COUNT;

	return (struct rtems_item){
		.data = encoding.data_size == 8 ? load_u64(from + 4, encoding.big_endian)
						: load_u32(from + 4, encoding.big_endian),
		.stamp = word >> RTEMS_EVENT_BITS,
		.event = event,
		.role = events->roles[event],
	};
}

// Calls an inlined function with the encoding first, so that it compiles to a loop for each.
#define WITH_CONSTANT_ENCODING(function, encoding, ...)                                       \
	((encoding).big_endian                                                                \
		 ? WITH_CONSTANT_DATA_SIZE(function, true, (encoding).data_size, __VA_ARGS__) \
		 : WITH_CONSTANT_DATA_SIZE(function, false, (encoding).data_size, __VA_ARGS__))
#define WITH_CONSTANT_DATA_SIZE(function, big_endian, data_size, ...)                       \
	((data_size) == 8 ? function((struct rtems_encoding){ big_endian, 8 }, __VA_ARGS__) \
			  : function((struct rtems_encoding){ big_endian, 4 }, __VA_ARGS__))

// Appends an item's share of a string to `string`, as far as that has room. The first character is
// the data's lowest byte in either byte order.
static inline void rtems_append_characters(char *string, size_t size, uint64_t data)
{
	size_t length = strlen(string);

	for (; (uint8_t)data && length + 1 < size; data >>= 8)
		string[length++] = (char)data;
	string[length] = '\0';
}
