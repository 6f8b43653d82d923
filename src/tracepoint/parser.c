#include "tracepoint/parser.h"

#include <ctype.h>

#include "base/text.h"

// Before Linux 4.10 a ktime_t was a union of this one integer.
#define KTIME_MEMBER "tv64"

struct variable {
	struct text name;
	const struct term *value;
	const struct variable *outer;
};

static const struct term record = { .kind = TERM_RECORD, .type = { .size = 4 } };

// Before Linux 4.1 formats named enumerators without their values. These never changed.
static const struct {
	const char *name;
	uint8_t value;
} constants[] = {
	{ "false", 0 },
	{ "true", 1 },
	{ "NULL", 0 },
	{ "HI_SOFTIRQ", 0 },
	{ "TIMER_SOFTIRQ", 1 },
	{ "NET_TX_SOFTIRQ", 2 },
	{ "NET_RX_SOFTIRQ", 3 },
	{ "BLOCK_SOFTIRQ", 4 },
	{ "BLOCK_IOPOLL_SOFTIRQ", 5 },
	{ "IRQ_POLL_SOFTIRQ", 5 },
	{ "TASKLET_SOFTIRQ", 6 },
	{ "SCHED_SOFTIRQ", 7 },
	{ "HRTIMER_SOFTIRQ", 8 },
	{ "RCU_SOFTIRQ", 9 },
	{ "HRTIMER_NORESTART", 0 },
	{ "HRTIMER_RESTART", 1 },
};

// Comparisons and logic are spelled with few kinds of term: a >= b is !(a < b).
static const struct binary_operator {
	const char *mark;
	unsigned precedence;
	enum term_kind kind;
	bool swaps, negates;
} binary_operators[] = {
	{ "||", 1, TERM_CHOICE, true, false },       { "&&", 2, TERM_CHOICE, false, false },
	{ "|", 3, TERM_OR, false, false },           { "^", 4, TERM_XOR, false, false },
	{ "&", 5, TERM_AND, false, false },          { "==", 6, TERM_EQUAL, false, false },
	{ "!=", 6, TERM_EQUAL, false, true },        { "<", 7, TERM_LESS, false, false },
	{ ">", 7, TERM_LESS, true, false },          { "<=", 7, TERM_LESS, true, true },
	{ ">=", 7, TERM_LESS, false, true },         { "<<", 8, TERM_SHIFT_LEFT, false, false },
	{ ">>", 8, TERM_SHIFT_RIGHT, false, false }, { "+", 9, TERM_ADD, false, false },
	{ "-", 9, TERM_SUBTRACT, false, false },     { "*", 10, TERM_MULTIPLY, false, false },
	{ "/", 10, TERM_DIVIDE, false, false },      { "%", 10, TERM_REMAINDER, false, false },
};

static const struct term *parse_unary(struct parser *parser, struct tokens *tokens);
static const struct term *parse_conditional(struct parser *parser, struct tokens *tokens);

// Every cycle of the recursion passes through here.
static const struct term *descend(struct parser *parser, struct tokens *tokens,
				  const struct term *(*parse)(struct parser *, struct tokens *))
{
	if (parser->depth == MAX_EXPRESSION_DEPTH) {
		parser->builder.passed_limit = "MAX_EXPRESSION_DEPTH";
		tokens->next = tokens->end;
		return &term_unknown;
	}
	parser->depth++;
	const struct term *term = parse(parser, tokens);

	parser->depth--;
	return term;
}

static const struct term *parse_number(struct parser *parser, struct text text)
{
	bool is_decimal = text.data[0] != '0';
	struct c_type type = INT_TYPE;
	unsigned longs = 0;
	uint64_t value;

	if (!text_consume_unsigned(&text, 0, &value))
		return &term_unknown;
	for (size_t i = 0; i < text.length; i++) {
		longs += tolower((unsigned char)text.data[i]) == 'l';
		type.is_signed &= tolower((unsigned char)text.data[i]) != 'u';
	}
	if (longs)
		type.size = longs == 1 ? parser->builder.word_size : 8;
	if (value > (is_decimal && type.is_signed ? INT32_MAX : UINT32_MAX))
		type.size = 8;
	type.is_signed &= !(value >> (type.size * 8 - 1));
	return term_constant(&parser->builder, type, value);
}

static const struct term *look_up(struct parser *parser, struct text name)
{
	if (text_is(name, "REC"))
		return &record;
	for (const struct variable *variable = parser->variables; variable;
	     variable = variable->outer)
		if (text_equal(variable->name, name))
			return variable->value;
	for (size_t i = 0; i < ARRAY_LENGTH(constants); i++)
		if (text_is(name, constants[i].name))
			return term_constant(&parser->builder, INT_TYPE, constants[i].value);
	return &term_unknown;
}

// False unless the tokens are names and then stars, or typeof(...).
static bool parse_type(struct parser *parser, struct tokens tokens, struct c_type *ret)
{
	struct tokens rest = tokens, inside;

	tokens_accept(&rest, "const");
	if ((tokens_accept(&rest, "typeof") || tokens_accept(&rest, "__typeof__")) &&
	    tokens_accept_group(&rest, "(", &inside)) {
		const struct term *model = descend(parser, &inside, parse_conditional);

		*ret = model->yields == YIELDS_NUMBER ? model->type : (struct c_type){ 0 };
		return tokens_at_end(&rest);
	}
	if (!tokens_next_is(&rest, TOKEN_NAME) || look_up(parser, rest.next->text)->kind)
		return false;
	while (tokens_next_is(&rest, TOKEN_NAME))
		rest.next++;
	while (tokens_accept(&rest, "*") || tokens_accept(&rest, "const"))
		continue;
	if (!tokens_at_end(&rest))
		return false;
	*ret = c_type_of(tokens_text(tokens), parser->builder.word_size);
	return true;
}

// "TYPE NAME = VALUE". Nothing assigns twice, so a variable is a name for its term.
static bool parse_declaration(struct parser *parser, struct tokens statement)
{
	struct tokens left;
	struct c_type type;

	if (!tokens_split(&statement, "=", &left) || left.end - left.next < 2)
		return false;
	const struct token *name = --left.end;

	if (name->kind != TOKEN_NAME || !parse_type(parser, left, &type))
		return false;
	struct variable variable = {
		name->text, term_cast(&parser->builder, type, parse_expression(parser, statement)),
		parser->variables
	};

	parser->variables = arena_copy(parser->builder.arena, &variable, sizeof(variable));
	return true;
}

// The forms in which the kernel's macros make their checks at compile time.
static bool is_assertion(struct tokens statement)
{
	struct text text = tokens_text(statement), mark = TEXT("__compiletime_assert");
	struct tokens inside;

	if (tokens_accept_group(&statement, "(", &inside))
		return tokens_accept(&inside, "void");
	return tokens_at_end(&statement) || tokens_accept(&statement, "_Static_assert") ||
	       (tokens_accept(&statement, "do") &&
		memmem(text.data, text.length, mark.data, mark.length));
}

// The inside of "({ ...; })", which min() and its like expand to.
static const struct term *parse_statements(struct parser *parser, struct tokens body)
{
	const struct variable *outer = parser->variables;
	const struct term *value = &term_unknown;
	struct tokens statement;

	for (unsigned count = 0; tokens_split(&body, ";", &statement); count++) {
		if (count == MAX_EXPRESSION_DEPTH) {
			parser->builder.passed_limit = "MAX_EXPRESSION_DEPTH";
			break;
		}
		if (tokens_at_end(&body))
			value = parse_expression(parser, statement);
		else if (!is_assertion(statement) && !parse_declaration(parser, statement))
			break;
	}
	parser->variables = outer;
	return value;
}

static const struct term *parse_primary(struct parser *parser, struct tokens *tokens)
{
	AUTO_BUFFER literal = { 0 };
	struct tokens inside, body;

	if (tokens_accept_group(tokens, "(", &inside))
		return tokens_accept_group(&inside, "{", &body) ? parse_statements(parser, body)
								: parse_expression(parser, inside);
	if (tokens_accept_group(tokens, "{", &inside))
		return tokens_accept(&inside, ".") && tokens_accept(&inside, KTIME_MEMBER) &&
				       tokens_accept(&inside, "=")
			       ? parse_expression(parser, inside)
			       : &term_unknown;
	if (tokens_accept_string(tokens, &literal))
		return term_string(&parser->builder, buffer_as_text(&literal));
	if (tokens_at_end(tokens) || tokens_next_is(tokens, TOKEN_MARK))
		return &term_unknown;
	const struct token *token = tokens->next++;

	if (token->kind == TOKEN_NUMBER)
		return parse_number(parser, token->text);
	if (token->kind == TOKEN_CHARACTER) {
		buffer_unescaped(&literal, token->text);
		return term_constant(&parser->builder, INT_TYPE,
				     (uint8_t)*buffer_terminate(&literal));
	}
	if (tokens_accept_group(tokens, "(", &inside))
		return parse_call(parser, token->text, inside);
	return look_up(parser, token->text);
}

static const struct term *parse_member(struct parser *parser, struct tokens *tokens,
				       const struct term *whole)
{
	// The kernel's own name for the common fields is ent.pid and so on.
	struct tokens rest = *tokens;
	bool is_common = tokens_accept(&rest, "ent") && tokens_accept(&rest, ".");

	if (is_common)
		*tokens = rest;
	if (!tokens_next_is(tokens, TOKEN_NAME))
		return &term_unknown;
	struct text name = tokens->next++->text;

	if (whole != &record)
		return text_is(name, KTIME_MEMBER) ? whole : &term_unknown;
	if (is_common)
		name = text_of(
			arena_printf(parser->builder.arena, "common_%.*s", TEXT_ARGUMENTS(name)));
	return term_field(&parser->builder, tracepoint_field(parser->tracepoint, name));
}

static const struct term *parse_postfix(struct parser *parser, struct tokens *tokens)
{
	struct term_builder *builder = &parser->builder;
	const struct term *term = parse_primary(parser, tokens);

	for (struct tokens index;;) {
		if (tokens_accept_group(tokens, "[", &index)) {
			term = term_dereference(builder,
						term_binary(builder, TERM_ADD, term,
							    parse_expression(parser, index)));
		} else if (tokens_accept(tokens, "->") || tokens_accept(tokens, ".")) {
			term = parse_member(parser, tokens, term);
		} else {
			return term;
		}
	}
}

static const struct term *parse_sizeof(struct parser *parser, struct tokens *tokens)
{
	struct c_type type, size_type = { .size = parser->builder.word_size };
	struct tokens rest = *tokens, inside;
	uint64_t size = 0;

	if (tokens_accept_group(&rest, "(", &inside) && parse_type(parser, inside, &type)) {
		*tokens = rest;
		size = type.size;
	} else {
		const struct term *operand = descend(parser, tokens, parse_unary);

		if (operand->yields == YIELDS_NUMBER)
			size = operand->type.size;
		else if (operand->kind == TERM_BYTES && operand->field->placement == PLACED_FIXED)
			size = operand->field->size;
	}
	return size ? term_constant(&parser->builder, size_type, size) : &term_unknown;
}

// A name in brackets is taken for a type if an operand follows: were it an enumerator, the
// result would be unknown anyway.
static bool accept_cast(struct parser *parser, struct tokens *tokens, struct c_type *ret)
{
	struct tokens rest = *tokens, inside;

	if (!tokens_accept_group(&rest, "(", &inside) || tokens_at_end(&rest) ||
	    !parse_type(parser, inside, ret))
		return false;
	if (tokens_next_is(&rest, TOKEN_MARK) && !text_is(rest.next->text, "(") &&
	    !text_is(rest.next->text, "~") && !text_is(rest.next->text, "!") && !ret->size)
		return false;
	*tokens = rest;
	return true;
}

static const struct term *parse_unary(struct parser *parser, struct tokens *tokens)
{
	struct term_builder *builder = &parser->builder;
	struct c_type type;

	if (accept_cast(parser, tokens, &type))
		return term_cast(builder, type, descend(parser, tokens, parse_unary));
	if (tokens_accept(tokens, "sizeof"))
		return parse_sizeof(parser, tokens);
	if (tokens_accept(tokens, "!"))
		return term_not(builder, descend(parser, tokens, parse_unary));
	if (tokens_accept(tokens, "~"))
		return term_binary(builder, TERM_XOR, descend(parser, tokens, parse_unary),
				   term_constant(builder, INT_TYPE, UINT64_MAX));
	if (tokens_accept(tokens, "-"))
		return term_binary(builder, TERM_SUBTRACT, term_constant(builder, INT_TYPE, 0),
				   descend(parser, tokens, parse_unary));
	if (tokens_accept(tokens, "+"))
		return descend(parser, tokens, parse_unary);
	if (tokens_accept(tokens, "&"))
		return term_address(builder, descend(parser, tokens, parse_unary));
	if (tokens_accept(tokens, "*"))
		return term_dereference(builder, descend(parser, tokens, parse_unary));
	return parse_postfix(parser, tokens);
}

static const struct term *apply(struct term_builder *builder, const struct binary_operator *binary,
				const struct term *left, const struct term *right)
{
	if (binary->kind == TERM_CHOICE) {
		const struct term *truth = term_not(builder, term_not(builder, right));
		const struct term *shortcut = term_constant(builder, INT_TYPE, binary->swaps);

		return binary->swaps ? term_choice(builder, left, shortcut, truth)
				     : term_choice(builder, left, truth, shortcut);
	}
	const struct term *result = binary->swaps ? term_binary(builder, binary->kind, right, left)
						  : term_binary(builder, binary->kind, left, right);

	return binary->negates ? term_not(builder, result) : result;
}

static const struct binary_operator *accept_operator(struct tokens *tokens, unsigned precedence)
{
	for (size_t i = 0; i < ARRAY_LENGTH(binary_operators); i++)
		if (binary_operators[i].precedence >= precedence &&
		    tokens_accept(tokens, binary_operators[i].mark))
			return &binary_operators[i];
	return NULL;
}

static const struct term *parse_binary(struct parser *parser, struct tokens *tokens,
				       unsigned precedence)
{
	const struct term *left = parse_unary(parser, tokens);
	const struct binary_operator *binary;

	while ((binary = accept_operator(tokens, precedence)))
		left = apply(&parser->builder, binary, left,
			     parse_binary(parser, tokens, binary->precedence + 1));
	return left;
}

static const struct term *parse_conditional(struct parser *parser, struct tokens *tokens)
{
	const struct term *condition = parse_binary(parser, tokens, 0), *then = condition;

	if (!tokens_accept(tokens, "?"))
		return condition;
	if (!tokens_accept(tokens, ":")) {
		then = descend(parser, tokens, parse_conditional);
		if (!tokens_accept(tokens, ":"))
			return &term_unknown;
	}
	return term_choice(&parser->builder, condition, then,
			   descend(parser, tokens, parse_conditional));
}

const struct term *parse_expression(struct parser *parser, struct tokens tokens)
{
	const struct term *term = descend(parser, &tokens, parse_conditional);

	return tokens_at_end(&tokens) ? term : &term_unknown;
}
