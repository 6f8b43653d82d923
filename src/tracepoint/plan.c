#include "tracepoint/plan.h"

#include "base/text.h"
#include "tracepoint/parser.h"
#include "tracepoint/printk.h"

enum mention {
	MENTION_SHOWN = 1 << 0,
	MENTION_HIDDEN = 1 << 1,
};

struct compiler {
	struct tracepoint *tracepoint;
	struct arena *arena;
	struct parser parser;
	struct tokens arguments;
	uint8_t *mentions; // enum mention, for each field
	size_t unknown_count;
	VECTOR(struct step) formatted, by_name;
};

static enum action string_action(const struct step *step)
{
	const struct field *field = step->value->field;
	bool is_short = step->value->kind == TERM_BYTES && field->placement == PLACED_FIXED &&
			field->size % 8 == 0 && field->size <= MAX_SHORT_STRING;

	return is_short && !step->conversion.width && !step->width &&
			       step->conversion.precision == NO_PRECISION
		       ? ACTION_SHORT_STRING
		       : ACTION_STRING;
}

static enum action action_of(const struct step *step)
{
	const struct conversion *conversion = &step->conversion;
	enum term_yield yields = step->value->yields;

	if (!yields || (step->width && step->width->yields != YIELDS_NUMBER) ||
	    (step->precision && step->precision->yields != YIELDS_NUMBER))
		return ACTION_UNKNOWN;
	if (conversion->letter == 's')
		return string_action(step);
	if (conversion->letter == 'p' && pointer_use_of(conversion) == POINTER_MEMORY &&
	    yields == YIELDS_MEMORY)
		return ACTION_MEMORY;
	if (yields != YIELDS_NUMBER)
		return ACTION_UNKNOWN;
	return conversion->is_simple ? ACTION_SIMPLE_INTEGER : ACTION_NUMBER;
}

static const struct term *next_argument(struct compiler *compiler)
{
	struct tokens argument = { 0 };

	tokens_split(&compiler->arguments, ",", &argument);
	return parse_expression(&compiler->parser, argument);
}

static void note_mentions(struct compiler *compiler, const struct token *first,
			  enum mention mention)
{
	for (const struct token *token = first; token < compiler->arguments.next; token++) {
		const struct field *field =
			token->kind == TOKEN_NAME
				? tracepoint_field(compiler->tracepoint, token->text)
				: NULL;

		if (field)
			compiler->mentions[field - compiler->tracepoint->fields] |=
				(uint8_t)mention;
	}
}

// The field that a step prints as it is, casts aside.
static const struct field *field_printed_by(const struct step *step)
{
	const struct term *value = step->value;

	while (value && value->kind == TERM_CAST)
		value = value->operands[0];
	return value && value->kind == TERM_FIELD ? value->field : NULL;
}

static void add_step(struct compiler *compiler, const struct piece *piece)
{
	struct step step = { .literal = piece->literal, .conversion = piece->conversion };
	const struct token *first = compiler->arguments.next;

	step.width = step.conversion.takes_width ? next_argument(compiler) : NULL;
	step.precision = step.conversion.takes_precision ? next_argument(compiler) : NULL;
	step.value = next_argument(compiler);
	step.action = action_of(&step);
	compiler->unknown_count += step.action == ACTION_UNKNOWN;
	note_mentions(compiler, first,
		      step.action == ACTION_UNKNOWN ? MENTION_HIDDEN : MENTION_SHOWN);

	const struct field *field = field_printed_by(&step);

	if (field && step.conversion.letter == 'p' &&
	    pointer_use_of(&step.conversion) == POINTER_SYMBOL)
		compiler->tracepoint->fields[field - compiler->tracepoint->fields].is_code_address =
			true;
	vector_push(&compiler->formatted, step);
}

static bool give_up_at(struct compiler *compiler, const char *limit_name)
{
	compiler->parser.builder.passed_limit = limit_name;
	return false;
}

// False if the event has to print its fields by name.
static bool add_formatted_steps(struct compiler *compiler, struct text source,
				struct arena *scratch)
{
	AUTO_BUFFER format = { 0 };

	if (source.length > MAX_PRINT_FORMAT_SIZE)
		return give_up_at(compiler, "MAX_PRINT_FORMAT_SIZE");
	if (compiler->tracepoint->field_count > MAX_FORMATTED_FIELDS)
		return give_up_at(compiler, "MAX_FORMATTED_FIELDS");
	compiler->arguments = tokens_of(source, scratch);
	if (!tokens_accept_string(&compiler->arguments, &format) ||
	    !(tokens_at_end(&compiler->arguments) || tokens_accept(&compiler->arguments, ",")))
		return false;
	struct text kept = { arena_copy(compiler->arena, format.data, format.length),
			     format.length };
	const struct piece *piece =
		pieces_of(kept, compiler->parser.builder.word_size, compiler->arena);

	if (!piece)
		return false;
	for (; piece->conversion.letter; piece++)
		add_step(compiler, piece);
	vector_push(&compiler->formatted,
		    (struct step){ .action = ACTION_END, .literal = piece->literal });
	return !memchr(compiler->mentions, MENTION_HIDDEN, compiler->tracepoint->field_count);
}

// The format file of trace_printk's event says only where the real format is. Its older
// versions print the caller with "%08lx fmt:%p".
static bool add_printk_steps(struct compiler *compiler, const struct field *arguments,
			     struct arena *scratch)
{
	if (!add_formatted_steps(compiler, TEXT("\"%ps: %p\", REC->ip, REC->fmt"), scratch) ||
	    compiler->unknown_count)
		return false;
	compiler->formatted.items[1].action = ACTION_PACKED;
	compiler->formatted.items[1].field = arguments;
	kernel_strings_prepare_formats(compiler->tracepoint->data);
	return true;
}

static struct step raw_step(struct compiler *compiler, const struct field *field,
			    const char **prefix)
{
	struct text type = compiler->tracepoint->field_types[field - compiler->tracepoint->fields];
	bool is_signed = field->kind == FIELD_SIGNED;
	bool is_hex = field->base == 16 || (memmem(type.data, type.length, "long", 4) &&
					    (!is_signed || field->size == 4));

	if (!field_is_integer(field))
		return (struct step){ .action = ACTION_RAW_ARRAY, .field = field };
	*prefix = is_hex ? "0x" : "";
	return (struct step){
		.action = ACTION_SIMPLE_INTEGER,
		.value = term_field(&compiler->parser.builder, field),
		.conversion = { .letter = is_hex ? 'x' : 'd',
				.type = { .size = (uint8_t)field->size,
					  .is_signed = is_signed && !is_hex } },
	};
}

// trace-cmd borrows the conversion that prints a field. It searches round from the last one it
// took, and takes no more once that was the end of the format.
static const struct step *find_conversion(const struct compiler *compiler,
					  const struct field *field, size_t *position)
{
	const struct step *steps = compiler->formatted.items;
	size_t count = compiler->formatted.count;

	if (!count || (*position == count - 1 && !steps[*position].literal.length))
		return NULL;
	for (size_t tried = 0; tried < count; tried++) {
		size_t i = (*position + tried) % count;

		if (field_printed_by(&steps[i]) == field && steps[i].action != ACTION_UNKNOWN &&
		    steps[i].action != ACTION_PACKED) {
			*position = i + 1;
			return &steps[i];
		}
	}
	return NULL;
}

static void add_steps_by_name(struct compiler *compiler)
{
	AUTO_BUFFER label = { 0 };
	size_t position = 0;

	for (size_t i = 0; i < compiler->tracepoint->field_count; i++) {
		const struct field *field = &compiler->tracepoint->fields[i];

		if (field->is_context)
			continue;
		const struct step *found = find_conversion(compiler, field, &position);
		const char *prefix =
			found && text_ends_with(found->literal, TEXT("0x")) ? "0x" : "";
		struct step step = found ? *found : raw_step(compiler, field, &prefix);

		label.length = 0;
		buffer_printf(&label, "%s%s=%s", compiler->by_name.count ? " " : "", field->name,
			      prefix);
		step.literal = literal_create(compiler->arena, buffer_as_text(&label));
		vector_push(&compiler->by_name, step);
	}
	vector_push(&compiler->by_name, (struct step){ .action = ACTION_END });
}

static struct steps finish_steps(const struct compiler *compiler, const struct step *items,
				 size_t count)
{
	struct steps steps = { arena_copy(compiler->arena, items, count * sizeof(*items)),
			       compiler->parser.builder.payload_size, 0 };

	for (size_t i = 0; i < count; i++) {
		steps.room += items[i].literal.length + SIMPLE_INTEGER_ROOM;
		if (items[i].action == ACTION_SHORT_STRING) {
			const struct field *field = items[i].value->field;

			steps.room += field->size;
			steps.payload_size =
				MAX(steps.payload_size, (size_t)field->offset + field->size);
		}
	}
	return steps;
}

const struct plan *plan_compile(struct tracepoint *tracepoint)
{
	struct tracing_data *data = tracepoint->data;
	AUTO_ARENA scratch = { 0 };
	struct compiler compiler = {
		.tracepoint = tracepoint,
		.arena = &data->arena,
		.parser = { .builder = { .arena = &data->arena, .word_size = data->word_size },
			    .tracepoint = tracepoint },
		.mentions = arena_zeroed(&scratch, tracepoint->field_count),
	};
	const struct field *packed = tracepoint_packed_arguments(tracepoint);
	struct plan *plan = ARENA_NEW(&data->arena, struct plan);

	kernel_strings_load(data);
	if (packed ? add_printk_steps(&compiler, packed, &scratch)
		   : add_formatted_steps(&compiler, tracepoint->print_format, &scratch))
		plan->formatted =
			finish_steps(&compiler, compiler.formatted.items, compiler.formatted.count);
	else
		compiler.formatted.count = 0;
	add_steps_by_name(&compiler);
	plan->by_name = finish_steps(&compiler, compiler.by_name.items, compiler.by_name.count);
	plan->unknown_count = compiler.unknown_count;
	plan->passed_limit = compiler.parser.builder.passed_limit;
	vector_deinit(&compiler.formatted);
	vector_deinit(&compiler.by_name);
	return plan;
}
