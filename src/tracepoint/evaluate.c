// Evaluates terms against one event. What C leaves undefined, such as x / 0, gives 0.
#include "base/escape.h"
#include "tracepoint/conversion.h"
#include "tracepoint/printk.h"
#include "tracepoint/term.h"
#include "tracepoint/tracing_data.h"

static uint64_t divide(enum term_kind kind, bool is_signed, uint64_t a, uint64_t b)
{
	bool a_is_negative = is_signed && (int64_t)a < 0,
	     b_is_negative = is_signed && (int64_t)b < 0;

	a = a_is_negative ? -a : a;
	b = b_is_negative ? -b : b;
	if (!b)
		return 0;
	if (kind == TERM_DIVIDE)
		return a_is_negative != b_is_negative ? -(a / b) : a / b;
	return a_is_negative ? -(a % b) : a % b;
}

ALWAYS_INLINE uint64_t operate(enum term_kind kind, bool is_signed, uint64_t a, uint64_t b)
{
	switch (kind) {
	case TERM_ADD:
		return a + b;
	case TERM_SUBTRACT:
		return a - b;
	case TERM_MULTIPLY:
		return a * b;
	case TERM_AND:
		return a & b;
	case TERM_OR:
		return a | b;
	case TERM_XOR:
		return a ^ b;
	case TERM_SHIFT_LEFT:
		return b > 63 ? 0 : a << b;
	case TERM_SHIFT_RIGHT:
		return b > 63 ? 0 : is_signed ? (uint64_t)((int64_t)a >> b) : a >> b;
	case TERM_EQUAL:
		return a == b;
	case TERM_LESS:
		return is_signed ? (int64_t)a < (int64_t)b : a < b;
	default:
		return divide(kind, is_signed, a, b);
	}
}

static const struct term *chosen(const struct term *choice, const struct printing *printing)
{
	return choice->operands[term_number(choice->operands[0], printing) ? 1 : 2];
}

static uint64_t load(const struct term *term, const struct printing *printing)
{
	struct bytes memory = term_memory(term->operands[0], printing);

	if (memory.size < term->type.size)
		return 0;
	return load_uint(memory.data, term->type.size, printing->big_endian);
}

uint64_t term_compute(const struct term *term, const struct printing *printing)
{
	const struct term *first = term->operands[0];

	switch (term->kind) {
	case TERM_CHOICE:
		return term_number(chosen(term, printing), printing);
	case TERM_LENGTH:
		return term_memory(first, printing).size;
	case TERM_LOAD:
		return c_type_fit(term->type, load(term, printing));
	case TERM_CAST:
		return c_type_fit(term->type, term_number(first, printing));
	case TERM_BYTE_SWAP:
		return __builtin_bswap64(term_number(first, printing)) >>
		       (64 - 8 * term->type.size);
	default:
		return c_type_fit(term->type, operate(term->kind, first->type.is_signed,
						      term_number(first, printing),
						      term_number(term->operands[1], printing)));
	}
}

struct bytes term_memory(const struct term *term, const struct printing *printing)
{
	switch (term->kind) {
	case TERM_CHOICE:
		return term_memory(chosen(term, printing), printing);
	case TERM_STRING:
		return bytes_of_text(term->text);
	case TERM_BYTES:
		return field_bytes(term->field, printing->payload, printing->big_endian);
	default:
		return bytes_slice(term_memory(term->operands[0], printing),
				   term_number(term->operands[1], printing), SIZE_MAX);
	}
}

static void print_unnamed(struct buffer *out, uint64_t value)
{
	buffer_string(out, "0x");
	buffer_hex(out, value);
}

static void print_flags(const struct term *term, uint64_t flags, struct buffer *out)
{
	struct text separator = { 0 };

	for (size_t i = 0; flags && i < term->name_count; i++) {
		const struct named_value *flag = &term->names[i];

		if ((flags & flag->value) != flag->value)
			continue;
		flags &= ~flag->value;
		buffer_padded(out, separator);
		buffer_padded(out, flag->name);
		separator = term->text;
	}
	if (flags) {
		buffer_padded(out, separator);
		print_unnamed(out, flags);
	}
}

static void print_symbol(const struct term *term, uint64_t value, struct buffer *out)
{
	for (size_t i = 0; i < term->name_count; i++) {
		if (term->names[i].value == value) {
			buffer_padded(out, term->names[i].name);
			return;
		}
	}
	print_unnamed(out, value);
}

static void print_array(const struct term *term, const struct printing *printing)
{
	struct cursor cursor =
		cursor_over(term_memory(term->operands[0], printing), printing->big_endian);
	uint64_t count = term_number(term->operands[1], printing);
	size_t size = (size_t)term->operands[2]->number;

	buffer_char(printing->out, '{');
	for (uint64_t i = 0; i < count && cursor.left >= size; i++) {
		buffer_string(printing->out, i ? "," : "");
		print_unnamed(printing->out, cursor_uint(&cursor, size));
	}
	buffer_char(printing->out, '}');
}

void term_print(const struct term *term, const struct printing *printing, size_t limit)
{
	while (term->kind == TERM_CHOICE)
		term = chosen(term, printing);
	const struct term *first = term->operands[0];
	struct buffer *out = printing->out;

	if (term->kind == TERM_STRING && limit >= term->text.length)
		buffer_padded(out, term->text);
	else if (term->yields == YIELDS_MEMORY)
		buffer_message(out,
			       text_of_bytes(bytes_slice(term_memory(term, printing), 0, limit)));
	else if (term->yields == YIELDS_NUMBER)
		print_kernel_string(printing, term_number(term, printing));
	else if (term->kind == TERM_FLAGS)
		print_flags(term, term_number(first, printing), out);
	else if (term->kind == TERM_SYMBOL)
		print_symbol(term, term_number(first, printing), out);
	else if (term->kind == TERM_HEX)
		print_hex_bytes(out,
				bytes_slice(term_memory(first, printing), 0,
					    term_number(term->operands[1], printing)),
				term->text);
	else if (term->kind == TERM_ARRAY)
		print_array(term, printing);
	else
		print_bitmap(printing, term_memory(first, printing), SIZE_MAX,
			     term->kind == TERM_BIT_LIST);
}
