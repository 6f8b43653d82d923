// The forms of "%p" that print what the pointer points to: addresses, UUIDs, bytes and bitmaps.
#include <ctype.h>

#include "base/escape.h"
#include "base/text.h"
#include "tracepoint/conversion.h"
#include "tracepoint/tracing_data.h"

#define LINUX_AF_INET 2
#define LINUX_AF_INET6 10

static bool has_option(struct text extension, char letter)
{
	return extension.length > 1 && memchr(extension.data + 1, letter, extension.length - 1);
}

static void print_fixed_hex(struct buffer *out, uint64_t value, unsigned digits)
{
	buffer_commit(out, put_fixed_hex(buffer_reserve(out, digits), value, digits));
}

void print_hex_bytes(struct buffer *out, struct bytes bytes, struct text separator)
{
	for (size_t i = 0; i < bytes.size; i++) {
		if (i)
			buffer_text(out, separator);
		print_fixed_hex(out, bytes.data[i], 2);
	}
}

static void print_ipv4(struct buffer *out, const uint8_t *address, unsigned digits, bool reversed)
{
	for (size_t i = 0; i < 4; i++) {
		buffer_string(out, i ? "." : "");
		buffer_commit(out, put_unsigned_zeros(buffer_reserve(out, 3),
						      address[reversed ? 3 - i : i], digits));
	}
}

// RFC 5952. An IPv4-mapped or ISATAP address ends in dotted form.
static void print_compressed_ipv6(struct buffer *out, const uint8_t *address)
{
	uint32_t marker = load_u32(address + 8, true);
	bool ends_in_ipv4 = (!load_u64(address, true) && marker == 0xffff) ||
			    (marker | 0x02000000) == 0x02005efe;
	size_t count = ends_in_ipv4 ? 6 : 8, gap_start = count, gap_end = count;

	for (size_t i = 0, run = 0, longest = 1; i < count; i++) {
		run = load_u16(address + 2 * i, true) ? 0 : run + 1;
		if (run > longest) {
			longest = run;
			gap_start = i + 1 - run;
			gap_end = i + 1;
		}
	}
	for (size_t i = 0; i < count; i++) {
		if (i < gap_start || i >= gap_end) {
			buffer_string(out, i && i != gap_end ? ":" : "");
			buffer_hex(out, load_u16(address + 2 * i, true));
		} else if (i == gap_start) {
			buffer_string(out, "::");
		}
	}
	if (ends_in_ipv4) {
		buffer_char(out, ':');
		print_ipv4(out, address + 12, 0, false);
	}
}

// "%pI4", "%pi6", "%pI6c". False if the memory is too short, as for those that follow.
static bool print_ip(const struct printing *printing, struct text extension, bool is_ipv6,
		     struct bytes address)
{
	bool is_bare = extension.data[0] == 'i';

	if (address.size < (is_ipv6 ? 16U : 4U))
		return false;
	if (!is_ipv6) {
		print_ipv4(printing->out, address.data, is_bare ? 3 : 0,
			   has_option(extension, 'l') ||
				   (has_option(extension, 'h') && !printing->big_endian));
	} else if (!is_bare && has_option(extension, 'c')) {
		print_compressed_ipv6(printing->out, address.data);
	} else {
		for (size_t i = 0; i < 16; i += 2) {
			buffer_string(printing->out, i && !is_bare ? ":" : "");
			print_fixed_hex(printing->out, load_u16(address.data + i, true), 4);
		}
	}
	return true;
}

// "%pISpc". Of a family that is not IP, perf prints nothing.
static bool print_socket_address(const struct printing *printing, struct text extension,
				 struct bytes memory)
{
	if (memory.size < 8)
		return false;
	uint16_t family = load_u16(memory.data, printing->big_endian);
	bool is_ipv6 = family == LINUX_AF_INET6, has_port = has_option(extension, 'p');

	if (family != LINUX_AF_INET && !is_ipv6)
		return true;
	if (is_ipv6 && memory.size < 24)
		return false;
	buffer_string(printing->out, is_ipv6 && has_port ? "[" : "");
	print_ip(printing, extension, is_ipv6, bytes_slice(memory, is_ipv6 ? 8 : 4, 16));
	if (has_port) {
		buffer_string(printing->out, is_ipv6 ? "]:" : ":");
		buffer_unsigned(printing->out, load_u16(memory.data + 2, true));
	}
	return true;
}

static bool print_mac(struct buffer *out, struct text extension, struct bytes memory)
{
	const char *separator = extension.data[0] == 'm'     ? ""
				: has_option(extension, 'F') ? "-"
							     : ":";

	for (size_t i = 0; i < 6 && memory.size >= 6; i++) {
		buffer_string(out, i ? separator : "");
		print_fixed_hex(out, memory.data[has_option(extension, 'R') ? 5 - i : i], 2);
	}
	return memory.size >= 6;
}

static bool print_uuid(struct buffer *out, struct text extension, struct bytes memory)
{
	bool big_endian = !has_option(extension, 'l') && !has_option(extension, 'L');
	size_t start = out->length;

	if (memory.size < 16)
		return false;
	print_fixed_hex(out, load_u32(memory.data, big_endian), 8);
	for (size_t at = 4; at < 10; at += 2) {
		buffer_char(out, '-');
		print_fixed_hex(out, load_u16(memory.data + at, big_endian || at == 8), 4);
	}
	buffer_char(out, '-');
	buffer_hex_bytes(out, bytes_slice(memory, 10, 6));
	if (has_option(extension, 'B') || has_option(extension, 'L'))
		for (size_t i = start; i < out->length; i++)
			out->data[i] = (char)toupper((unsigned char)out->data[i]);
	return true;
}

// "%pa", of a variable that is as wide as the target's physical addresses
static bool print_physical_address(const struct printing *printing, struct bytes memory)
{
	size_t size = memory.size == 4 ? 4 : 8;

	if (memory.size < size)
		return false;
	buffer_string(printing->out, "0x");
	print_fixed_hex(printing->out, load_uint(memory.data, size, printing->big_endian),
			(unsigned)size * 2);
	return true;
}

static bool bit_is_set(const struct printing *printing, struct bytes bitmap, size_t bit)
{
	size_t byte = printing->big_endian ? bit / 8 ^ (printing->data->word_size - 1U) : bit / 8;

	return byte < bitmap.size && bitmap.data[byte] >> bit % 8 & 1;
}

static void print_bit_list(const struct printing *printing, struct bytes bitmap, size_t bit_count)
{
	const char *separator = "";

	for (size_t bit = 0; bit < bit_count; bit++) {
		size_t first = bit;

		while (bit < bit_count && bit_is_set(printing, bitmap, bit))
			bit++;
		if (bit == first)
			continue;
		buffer_string(printing->out, separator);
		buffer_unsigned(printing->out, first);
		if (bit - 1 > first) {
			buffer_char(printing->out, '-');
			buffer_unsigned(printing->out, bit - 1);
		}
		separator = ",";
	}
}

void print_bitmap(const struct printing *printing, struct bytes bitmap, size_t bit_count,
		  bool as_list)
{
	bit_count = MIN(bit_count, bitmap.size * 8);
	if (as_list) {
		print_bit_list(printing, bitmap, bit_count);
		return;
	}
	for (size_t bit = bit_count, digit = 0; bit--;) {
		digit = digit * 2 + bit_is_set(printing, bitmap, bit);
		if (bit % 4 == 0) {
			print_fixed_hex(printing->out, digit, 1);
			buffer_string(printing->out, bit && bit % 32 == 0 ? "," : "");
			digit = 0;
		}
	}
}

static bool print_fixed_size(const struct printing *printing, struct text extension,
			     struct bytes memory)
{
	switch (tolower((unsigned char)extension.data[0])) {
	case 'i':
		if (has_option(extension, 'S'))
			return print_socket_address(printing, extension, memory);
		return print_ip(printing, extension, has_option(extension, '6'), memory);
	case 'm':
		return print_mac(printing->out, extension, memory);
	case 'u':
		return print_uuid(printing->out, extension, memory);
	default:
		return print_physical_address(printing, memory);
	}
}

void print_memory(const struct printing *printing, const struct conversion *conversion,
		  struct bytes memory)
{
	struct text extension = conversion->extension;
	struct buffer *out = printing->out;
	size_t start = out->length;

	// For the first three the width is a length.
	size_t length =
		conversion->width || conversion->takes_width ? (size_t)conversion->width : 1;
	struct bytes part = bytes_slice(memory, 0, length);

	if (extension.data[0] == 'b') {
		print_bitmap(printing, memory, length, has_option(extension, 'l'));
	} else if (extension.data[0] == 'h') {
		print_hex_bytes(out, part,
				has_option(extension, 'C')   ? TEXT(":")
				: has_option(extension, 'D') ? TEXT("-")
				: has_option(extension, 'N') ? TEXT("")
							     : TEXT(" "));
	} else if (extension.data[0] == 'E') {
		buffer_plain(out, bytes_as_text(part));
	} else {
		if (!print_fixed_size(printing, extension, memory))
			buffer_char(out, '?');
		pad_to_width(out, start, conversion);
	}
}
