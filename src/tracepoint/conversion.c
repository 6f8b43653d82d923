#include "tracepoint/conversion.h"

#include <ctype.h>

#include "base/escape.h"
#include "base/text.h"
#include "base/vector.h"

struct text literal_create(struct arena *arena, struct text raw)
{
	AUTO_BUFFER line = { 0 }, plain = { 0 };

	for (size_t i = 0; i < raw.length; i++)
		buffer_char(&line, (char)(isspace((unsigned char)raw.data[i]) ? ' ' : raw.data[i]));
	buffer_plain(&plain, buffer_as_text(&line));
	return padded_text(arena, buffer_as_text(&plain));
}

static struct text without_final_newline(struct text text)
{
	return (struct text){ text.data, text.length - text_ends_with(text, TEXT("\n")) };
}

void buffer_message(struct buffer *out, struct text message)
{
	buffer_plain(out, without_final_newline(message));
}

static void consume_flags(struct text *rest, struct conversion *conversion)
{
	for (;;) {
		if (text_consume(rest, TEXT("-")))
			conversion->left = true;
		else if (text_consume(rest, TEXT("0")))
			conversion->zeros = true;
		else if (text_consume(rest, TEXT("#")))
			conversion->alternate = true;
		else if (text_consume(rest, TEXT("+")))
			conversion->plus = true;
		else if (text_consume(rest, TEXT(" ")))
			conversion->space = true;
		else
			return;
	}
}

static int consume_count(struct text *rest, bool *is_argument)
{
	uint64_t count = 0;

	*is_argument = text_consume(rest, TEXT("*"));
	text_consume_unsigned(rest, 10, &count);
	return (int)MIN(count, INT32_MAX);
}

static uint8_t consume_size(struct text *rest, uint8_t word_size)
{
	if (text_consume(rest, TEXT("ll")) || text_consume(rest, TEXT("L")))
		return 8;
	if (text_consume(rest, TEXT("l")) || text_consume(rest, TEXT("z")) ||
	    text_consume(rest, TEXT("Z")) || text_consume(rest, TEXT("t")))
		return word_size;
	if (text_consume(rest, TEXT("hh")))
		return 1;
	return text_consume(rest, TEXT("h")) ? 2 : 4;
}

// Takes what follows a '%'.
static bool consume_conversion(struct text *rest, uint8_t word_size, struct conversion *ret)
{
	consume_flags(rest, ret);
	ret->width = consume_count(rest, &ret->takes_width);
	ret->precision = text_consume(rest, TEXT(".")) ? consume_count(rest, &ret->takes_precision)
						       : NO_PRECISION;
	ret->type.size = consume_size(rest, word_size);
	if (!rest->length || !rest->data[0] || !strchr("diuxXocsp", rest->data[0]))
		return false;
	ret->letter = rest->data[0];
	*rest = text_after(*rest, 1);

	ret->type.is_signed = ret->letter == 'd' || ret->letter == 'i';
	ret->is_simple = strchr("diux", ret->letter) && !ret->takes_width &&
			 ret->precision == NO_PRECISION && !ret->alternate && !ret->plus &&
			 !ret->space &&
			 (!ret->width || (ret->zeros && !ret->left && ret->width <= 16));
	if (ret->letter == 'c')
		ret->type.size = 1;
	if (ret->letter == 'p') {
		ret->type.size = word_size;
		for (ret->extension.data = rest->data;
		     rest->length && isalnum((unsigned char)*rest->data); ret->extension.length++)
			*rest = text_after(*rest, 1);
	}
	return true;
}

const struct piece *pieces_of(struct text format, uint8_t word_size, struct arena *arena)
{
	VECTOR(struct piece) pieces = { 0 };
	AUTO_BUFFER literal = { 0 };
	struct text rest = without_final_newline(format), words;
	bool is_valid = true;

	while (is_valid && text_split(&rest, '%', &words)) {
		struct piece piece = { 0 };

		buffer_text(&literal, words);
		if (text_consume(&rest, TEXT("%"))) {
			buffer_char(&literal, '%');
		} else if (rest.length) {
			is_valid = consume_conversion(&rest, word_size, &piece.conversion);
			piece.literal = literal_create(arena, buffer_as_text(&literal));
			vector_push(&pieces, piece);
			literal.length = 0;
		}
	}
	vector_push(&pieces,
		    (struct piece){ .literal = literal_create(arena, buffer_as_text(&literal)) });
	const struct piece *result =
		is_valid ? arena_copy(arena, pieces.items, pieces.count * sizeof(*pieces.items))
			 : NULL;

	vector_deinit(&pieces);
	return result;
}

void conversion_set_width(struct conversion *conversion, int32_t width)
{
	conversion->left |= width < 0;
	conversion->width = width < 0 ? -MAX(width, -INT32_MAX) : width;
}

static ptrdiff_t room_left(int width, size_t used)
{
	return MIN(width, MAX_PRINT_WIDTH) - (ptrdiff_t)used;
}

void pad_to_width(struct buffer *out, size_t start, const struct conversion *conversion)
{
	size_t length = out->length - start;
	ptrdiff_t padding = room_left(conversion->width, length);

	buffer_repeat(out, ' ', padding);
	if (padding > 0 && !conversion->left) {
		memmove(out->data + start + padding, out->data + start, length);
		memset(out->data + start, ' ', (size_t)padding);
	}
}

static char *put_magnitude(char *to, char letter, uint64_t value)
{
	if (letter == 'o') {
		for (int shift = (63 - __builtin_clzll(value | 1)) / 3 * 3; shift >= 0; shift -= 3)
			*to++ = (char)('0' + (value >> shift & 7));
		return to;
	}
	char *end = letter == 'x' || letter == 'X' ? put_hex(to, value) : put_unsigned(to, value);

	for (; letter == 'X' && to < end; to++)
		*to = (char)toupper((unsigned char)*to);
	return end;
}

static const char *prefix_of(const struct conversion *conversion, uint64_t value)
{
	if (conversion->type.is_signed)
		return (int64_t)value < 0  ? "-"
		       : conversion->plus  ? "+"
		       : conversion->space ? " "
					   : "";
	if (!conversion->alternate || !value || conversion->letter == 'u')
		return "";
	return conversion->letter == 'x' ? "0x" : conversion->letter == 'X' ? "0X" : "0";
}

static void print_integer(struct buffer *out, const struct conversion *conversion, uint64_t value)
{
	char digits[SIMPLE_INTEGER_ROOM + PUT_SLACK];
	const char *prefix = prefix_of(conversion, value);
	size_t length = (size_t)(put_magnitude(digits, conversion->letter,
					       *prefix == '-' ? -value : value) -
				 digits);

	buffer_string(out, prefix);
	if (conversion->precision >= 0)
		buffer_repeat(out, '0', room_left(conversion->precision, length));
	else if (conversion->zeros && !conversion->left)
		buffer_repeat(out, '0', room_left(conversion->width, strlen(prefix) + length));
	buffer_text(out, (struct text){ digits, length });
}

enum pointer_use pointer_use_of(const struct conversion *conversion)
{
	struct text extension = conversion->extension;

	if (!extension.length || strchr("xKe", extension.data[0]))
		return POINTER_VALUE;
	if (strchr("sSfFB", extension.data[0]) && !text_starts_with(extension, TEXT("fw")))
		return POINTER_SYMBOL;
	return strchr("iImMUhbaE", extension.data[0]) ? POINTER_MEMORY : POINTER_KERNEL_OBJECT;
}

static bool print_symbol(const struct printing *printing, char form, uint64_t address)
{
	const struct print_context *context = printing->context;
	struct address_name name;

	if (!context->name_address ||
	    !context->name_address(context->namer, printing->event, address, &name))
		return false;
	buffer_text(printing->out, name.symbol);
	if (isupper((unsigned char)form)) {
		buffer_string(printing->out, "+0x");
		buffer_hex(printing->out, name.offset);
	}
	return true;
}

static void print_pointer(const struct printing *printing, const struct conversion *conversion,
			  uint64_t address)
{
	const int64_t max_errno = 4095;
	int64_t error = sign_extend(address, conversion->type.size * 8U);
	bool is_symbol = pointer_use_of(conversion) == POINTER_SYMBOL;

	if (is_symbol && print_symbol(printing, conversion->extension.data[0], address))
		return;
	if (text_is(conversion->extension, "e") && error < 0 && error >= -max_errno) {
		buffer_signed(printing->out, error);
	} else if (address || is_symbol) {
		buffer_string(printing->out, "0x");
		buffer_hex(printing->out, address);
	} else {
		buffer_string(printing->out, "(nil)");
	}
}

void print_number(const struct printing *printing, const struct conversion *conversion,
		  uint64_t value)
{
	size_t start = printing->out->length;
	char character = (char)value;

	value = c_type_fit(conversion->type, value);
	if (conversion->letter == 'p')
		print_pointer(printing, conversion, value);
	else if (conversion->letter == 'c')
		buffer_plain(printing->out, (struct text){ &character, character != '\0' });
	else
		print_integer(printing->out, conversion, value);
	pad_to_width(printing->out, start, conversion);
}
