// The functions and macros that print formats call.
#include "base/text.h"
#include "tracepoint/conversion.h"
#include "tracepoint/parser.h"

struct call {
	struct parser *parser;
	struct term_builder *builder;
	struct tokens arguments; // those not yet taken
};

static struct tokens next_tokens(struct call *call)
{
	struct tokens argument = { 0 };

	tokens_split(&call->arguments, ",", &argument);
	return argument;
}

static const struct term *next_any(struct call *call)
{
	return parse_expression(call->parser, next_tokens(call));
}

static const struct term *next_yielding(struct call *call, enum term_yield yields)
{
	const struct term *term = next_any(call);

	return term->yields == yields ? term : &term_unknown;
}

static const struct term *next_unsigned(struct call *call, unsigned size)
{
	struct c_type type = { .size = size ? (uint8_t)size : call->builder->word_size };

	return term_cast(call->builder, type, next_any(call));
}

// The __get_ macros take a field's bare name.
static const struct term *get_array(struct call *call, unsigned unused UNUSED)
{
	const struct field *field =
		tracepoint_field(call->parser->tracepoint, tokens_text(next_tokens(call)));

	return term_address(call->builder, term_field(call->builder, field));
}

static const struct term *length_of(struct call *call, const struct term *memory)
{
	return term_create(call->builder, (struct term){ .kind = TERM_LENGTH,
							 .type = { .size = 4 },
							 .operands = { memory } });
}

static const struct term *get_length(struct call *call, unsigned unused)
{
	return length_of(call, get_array(call, unused));
}

static const struct term *get_bitmap(struct call *call, unsigned kind)
{
	return term_create(call->builder,
			   (struct term){ .kind = kind, .operands = { get_array(call, 0) } });
}

// Reads { VALUE, "name" } pairs. One whose value the file does not give can never be shown.
static const struct term *with_names(struct call *call, struct term term)
{
	VECTOR(struct named_value) names = { 0 };

	while (!tokens_at_end(&call->arguments)) {
		struct tokens argument = next_tokens(call);
		struct call pair = { call->parser, call->builder, { 0 } };

		tokens_accept_group(&argument, "{", &pair.arguments);
		const struct term *value = next_unsigned(&pair, term.operands[0]->type.size);
		const struct term *name = next_any(&pair);

		if (name->kind == TERM_CONSTANT) // NULL ends the table
			break;
		if (value->kind == TERM_CONSTANT && name->kind == TERM_STRING)
			vector_push(&names, (struct named_value){ value->number, name->text });
	}
	term.names =
		arena_copy(call->builder->arena, names.items, names.count * sizeof(*names.items));
	term.name_count = names.count;
	vector_deinit(&names);
	return term_create(call->builder, term);
}

static const struct term *print_flags(struct call *call, unsigned size)
{
	const struct term *flags = next_unsigned(call, size), *separator = next_any(call);

	return with_names(call,
			  (struct term){ .kind = TERM_FLAGS,
					 .operands = { flags },
					 .text = separator->kind == TERM_STRING ? separator->text
										: TEXT("") });
}

static const struct term *print_symbolic(struct call *call, unsigned size)
{
	return with_names(call, (struct term){ .kind = TERM_SYMBOL,
					       .operands = { next_unsigned(call, size) } });
}

static const struct term *print_hex(struct call *call, unsigned has_spaces)
{
	const struct term *memory = next_yielding(call, YIELDS_MEMORY);

	return term_create(call->builder,
			   (struct term){ .kind = TERM_HEX,
					  .operands = { memory, next_unsigned(call, 4) },
					  .text = has_spaces ? TEXT(" ") : TEXT("") });
}

// Its first arguments lay the bytes out in rows, and an event has one line.
static const struct term *print_hex_dump(struct call *call, unsigned skipped)
{
	while (skipped--)
		next_tokens(call);
	return print_hex(call, true);
}

static const struct term *print_array(struct call *call, unsigned is_dynamic)
{
	const struct term *memory =
		is_dynamic ? get_array(call, 0) : next_yielding(call, YIELDS_MEMORY);
	const struct term *count = is_dynamic ? length_of(call, memory) : next_unsigned(call, 4);
	const struct term *size = next_any(call);

	if (size->kind != TERM_CONSTANT || !is_integer_size(size->number))
		return &term_unknown;
	return term_create(call->builder, (struct term){ .kind = TERM_ARRAY,
							 .operands = { memory, count, size } });
}

static const struct term *split_seconds(struct call *call, unsigned kind)
{
	return term_binary(call->builder, kind, next_unsigned(call, 8),
			   term_constant(call->builder, INT_TYPE, NS_PER_SECOND));
}

static const struct term *swap_bytes(struct call *call, unsigned size)
{
	return term_create(call->builder,
			   (struct term){ .kind = TERM_BYTE_SWAP,
					  .type = { .size = (uint8_t)size },
					  .operands = { next_unsigned(call, size) } });
}

static const struct term *pass_argument(struct call *call, unsigned index)
{
	while (index--)
		next_tokens(call);
	return next_any(call);
}

static const struct term *is_constant(struct call *call, unsigned unused UNUSED)
{
	return term_constant(call->builder, INT_TYPE, next_any(call)->kind == TERM_CONSTANT);
}

// Macros choose between two spellings of one value, by tests that only a compiler can make.
static const struct term *choose(struct call *call, unsigned unused UNUSED)
{
	const struct term *condition = next_any(call), *then = next_any(call);

	return condition->kind == TERM_CONSTANT && condition->number ? then : next_any(call);
}

static const struct {
	const char *name;
	const struct term *(*build)(struct call *call, unsigned variant);
	unsigned variant;
} functions[] = {
	{ "__get_str", get_array, 0 },
	{ "__get_rel_str", get_array, 0 },
	{ "__get_dynamic_array", get_array, 0 },
	{ "__get_rel_dynamic_array", get_array, 0 },
	{ "__get_sockaddr", get_array, 0 },
	{ "__get_rel_sockaddr", get_array, 0 },
	{ "__get_dynamic_array_len", get_length, 0 },
	{ "__get_rel_dynamic_array_len", get_length, 0 },
	{ "__get_bitmask", get_bitmap, TERM_BIT_MASK },
	{ "__get_rel_bitmask", get_bitmap, TERM_BIT_MASK },
	{ "__get_cpumask", get_bitmap, TERM_BIT_LIST },
	{ "__get_rel_cpumask", get_bitmap, TERM_BIT_LIST },
	{ "__print_flags", print_flags, 0 },
	{ "__print_flags_u64", print_flags, 8 },
	{ "__print_symbolic", print_symbolic, 0 },
	{ "__print_symbolic_u64", print_symbolic, 8 },
	{ "__print_hex", print_hex, true },
	{ "__print_hex_str", print_hex, false },
	{ "__print_hex_dump", print_hex_dump, 4 },
	{ "__print_array", print_array, false },
	{ "__print_dynamic_array", print_array, true },
	{ "__print_ns_to_secs", split_seconds, TERM_DIVIDE },
	{ "__print_ns_without_secs", split_seconds, TERM_REMAINDER },
	{ "__trace_print_untrusted_str", pass_argument, 1 },
	{ "__fswab16", swap_bytes, 2 },
	{ "__fswab32", swap_bytes, 4 },
	{ "__fswab64", swap_bytes, 8 },
	{ "__builtin_bswap16", swap_bytes, 2 },
	{ "__builtin_bswap32", swap_bytes, 4 },
	{ "__builtin_bswap64", swap_bytes, 8 },
	{ "__builtin_expect", pass_argument, 0 },
	{ "__builtin_constant_p", is_constant, 0 },
	{ "__builtin_choose_expr", choose, 0 },
};

const struct term *parse_call(struct parser *parser, struct text name, struct tokens arguments)
{
	struct call call = { parser, &parser->builder, arguments };

	for (size_t i = 0; i < ARRAY_LENGTH(functions); i++)
		if (text_is(name, functions[i].name))
			return functions[i].build(&call, functions[i].variant);
	return &term_unknown;
}
