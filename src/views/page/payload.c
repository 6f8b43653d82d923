#include "views/page/payload.h"

#include "base/compression.h"

#define GZIP_LEVEL 3 // the default takes three times as long, to save a twentieth

// web/bundle makes these.
extern const char page_before_payload[], page_after_payload[];

void payload_begin_value(struct buffer *payload, const char *name)
{
	buffer_printf(payload, "{\"name\":\"%s\",\"value\":", name);
}

void payload_end_value(struct buffer *payload)
{
	buffer_string(payload, "}\n");
}

void payload_begin_list(struct buffer *payload, const char *name)
{
	payload_begin_value(payload, name);
	buffer_char(payload, '[');
}

void payload_end_list(struct buffer *payload)
{
	buffer_char(payload, ']');
	payload_end_value(payload);
}

void payload_next_item(struct buffer *payload)
{
	if (payload->data[payload->length - 1] != '[')
		buffer_char(payload, ',');
}

void payload_add_column(struct buffer *payload, const char *name, column *numbers)
{
	uint64_t used_bits = 0;
	unsigned width = 0;

	vector_each(number, numbers)
		used_bits |= *number;
	for (; used_bits; used_bits >>= 8)
		width++;
	buffer_printf(payload, "{\"name\":\"%s\",\"count\":%zu,\"width\":%u}\n", name,
		      numbers->count, width);
	for (unsigned plane = 0; plane < width; plane++) {
		uint8_t *to = buffer_extend(payload, numbers->count);

		vector_each(number, numbers)
			*to++ = (uint8_t)(*number >> 8 * plane);
	}
	vector_deinit(numbers);
	*numbers = (column){ 0 };
}

// Without padding, which browsers do not need.
static void append_base64(struct buffer *out, struct bytes bytes)
{
	static const char digits[] =
		"ABCDEFGHIJKLMNOPQRSTUVWXYZabcdefghijklmnopqrstuvwxyz0123456789+/";
	char *to = buffer_reserve(out, bytes.size / 3 * 4 + 4);
	unsigned bits = 0, bit_count = 0;

	for (size_t i = 0; i < bytes.size; i++) {
		bits = bits << 8 | bytes.data[i];
		for (bit_count += 8; bit_count >= 6; bit_count -= 6)
			*to++ = digits[bits >> (bit_count - 6) & 63];
	}
	if (bit_count)
		*to++ = digits[bits << (6 - bit_count) & 63];
	buffer_commit(out, to);
}

struct error *payload_embed(const struct buffer *payload, struct buffer *out)
{
	AUTO_BUFFER packed = { 0 };

	TRY(compress_whole(COMPRESSION_ZLIB, GZIP_LEVEL, buffer_as_bytes(payload), &packed));
	buffer_string(out, page_before_payload);
	append_base64(out, buffer_as_bytes(&packed));
	buffer_string(out, page_after_payload);
	return NULL;
}
