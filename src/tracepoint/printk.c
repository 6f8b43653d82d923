#include "tracepoint/printk.h"

#include <ctype.h>

#include "base/text.h"
#include "tracepoint/conversion.h"
#include "tracepoint/tokens.h"

struct kernel_string {
	struct text text;
	const struct piece *pieces; // NULL if it is no valid format
};

// Each line is: 0xffffffff82825f24 : "text, with C's escapes"
void kernel_strings_load(struct tracing_data *data)
{
	AUTO_BUFFER text = { 0 };
	struct text rest = data->printk_formats, line;
	uint64_t address;

	if (data->strings.count)
		return;
	while (text_next_line(&rest, &line)) {
		if (!text_consume_unsigned(&line, 16, &address) ||
		    !text_consume(&line, TEXT(" : ")))
			continue;
		if (text_consume(&line, TEXT("\"")) && text_ends_with(line, TEXT("\"")))
			line.length--;
		struct kernel_string *string = ARENA_NEW(&data->arena, struct kernel_string);

		text.length = 0;
		buffer_unescaped(&text, line);
		string->text = text_of(arena_string(&data->arena, buffer_as_text(&text)));
		table_put(&data->strings, address, string);
	}
}

void print_kernel_string(const struct printing *printing, uint64_t address)
{
	const struct kernel_string *string = table_get(&printing->data->strings, address);

	if (string)
		buffer_message(printing->out, string->text);
	else
		buffer_hex(printing->out, address);
}

void kernel_strings_prepare_formats(struct tracing_data *data)
{
	table_each(struct kernel_string, string, &data->strings)
		if (!string->pieces)
			string->pieces = pieces_of(string->text, data->word_size, &data->arena);
}

struct unpacker {
	struct cursor cursor;
	size_t size;
	bool swaps; // each number, once it is read
};

// A number is aligned to its size, but to no more than 4.
static uint64_t unpack_number(struct unpacker *unpacker, size_t size)
{
	size_t position = unpacker->size - unpacker->cursor.left;

	cursor_skip(&unpacker->cursor, align_up(position, MIN(size, 4)) - position);
	uint8_t *place = (uint8_t *)unpacker->cursor.position;
	uint64_t value = cursor_uint(&unpacker->cursor, size);

	if (unpacker->swaps && !unpacker->cursor.overrun)
		store_uint(place, value, size, !unpacker->cursor.big_endian);
	return value;
}

// Since Linux 4.17 a pointer that printing would follow is packed as its finished text.
static bool is_packed_as_text(const struct conversion *conversion, const struct cursor *cursor)
{
	return conversion->letter == 's' ||
	       (conversion->letter == 'p' && pointer_use_of(conversion) >= POINTER_MEMORY &&
		cursor->left && isprint(*cursor->position));
}

struct argument {
	struct conversion conversion;
	struct text text; // no data if it is a number
	uint64_t number;
};

static struct argument unpack(struct unpacker *unpacker, const struct conversion *conversion)
{
	struct argument argument = { .conversion = *conversion };

	if (conversion->takes_width)
		conversion_set_width(&argument.conversion, (int32_t)unpack_number(unpacker, 4));
	if (conversion->takes_precision)
		argument.conversion.precision = (int32_t)unpack_number(unpacker, 4);
	if (is_packed_as_text(conversion, &unpacker->cursor))
		argument.text = cursor_string(&unpacker->cursor);
	else
		argument.number = unpack_number(unpacker, conversion->type.size);
	return argument;
}

static void print_argument(const struct printing *printing, struct argument argument)
{
	size_t start = printing->out->length;

	if (!argument.text.data) {
		print_number(printing, &argument.conversion, argument.number);
		return;
	}
	if (argument.conversion.precision >= 0)
		argument.text.length =
			MIN(argument.text.length, (size_t)argument.conversion.precision);
	buffer_message(printing->out, argument.text);
	if (argument.conversion.letter == 's')
		pad_to_width(printing->out, start, &argument.conversion);
}

static const struct piece *format_at(const struct tracing_data *data, uint64_t address)
{
	const struct kernel_string *string = table_get(&data->strings, address);

	return string ? string->pieces : NULL;
}

void print_packed(const struct printing *printing, uint64_t format_address, struct bytes arguments)
{
	struct unpacker unpacker = { cursor_over(arguments, printing->big_endian), arguments.size,
				     false };
	const struct piece *piece = format_at(printing->data, format_address);

	if (!piece) {
		buffer_string(printing->out, "(NO FORMAT FOUND at ");
		buffer_hex(printing->out, format_address);
		buffer_char(printing->out, ')');
		return;
	}
	for (; piece->conversion.letter; piece++) {
		struct argument argument = unpack(&unpacker, &piece->conversion);

		buffer_padded(printing->out, piece->literal);
		if (unpacker.cursor.overrun)
			buffer_char(printing->out, '?');
		else
			print_argument(printing, argument);
	}
	buffer_padded(printing->out, piece->literal);
}

void swap_packed(const struct tracing_data *data, uint64_t format_address, struct bytes arguments)
{
	struct unpacker unpacker = { cursor_over(arguments, data->big_endian), arguments.size,
				     true };

	for (const struct piece *piece = format_at(data, format_address);
	     piece && piece->conversion.letter; piece++)
		unpack(&unpacker, &piece->conversion);
}
