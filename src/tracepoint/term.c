#include "tracepoint/term.h"

#include "tracepoint/conversion.h"

const struct term term_unknown = { .kind = TERM_UNKNOWN, .type = { .size = 4 } };

static enum term_yield yield_of(enum term_kind kind)
{
	if (kind >= TERM_FLAGS)
		return YIELDS_TEXT;
	return kind >= TERM_STRING ? YIELDS_MEMORY : YIELDS_NUMBER;
}

const struct term *term_create(struct term_builder *builder, struct term term)
{
	bool is_constant = term.operands[0];

	if (term.kind != TERM_CHOICE)
		term.yields = yield_of(term.kind);
	term.weight = 1 + (uint32_t)MIN(term.name_count / 64, MAX_TERM_WEIGHT);
	for (size_t i = 0; i < ARRAY_LENGTH(term.operands) && term.operands[i]; i++) {
		if (!term.operands[i]->yields)
			return &term_unknown;
		is_constant &= term.operands[i]->kind == TERM_CONSTANT;
		term.weight += term.operands[i]->weight;
	}
	if (term.weight > MAX_TERM_WEIGHT) {
		builder->passed_limit = "MAX_TERM_WEIGHT";
		return &term_unknown;
	}
	if (is_constant && term.yields == YIELDS_NUMBER)
		return term_constant(builder, term.type, term_compute(&term, NULL));
	return arena_copy(builder->arena, &term, sizeof(term));
}

const struct term *term_constant(struct term_builder *builder, struct c_type type, uint64_t value)
{
	return term_create(builder, (struct term){ .kind = TERM_CONSTANT,
						   .type = type,
						   .number = c_type_fit(type, value) });
}

static struct c_type pointer_to(const struct term_builder *builder, uint32_t size, bool is_signed)
{
	return (struct c_type){ .size = builder->word_size,
				.is_pointer = true,
				.pointee_size = (uint8_t)size,
				.pointee_is_signed = is_signed };
}

const struct term *term_string(struct term_builder *builder, struct text raw)
{
	return term_create(builder, (struct term){ .kind = TERM_STRING,
						   .type = pointer_to(builder, 1, false),
						   .text = literal_create(builder->arena, raw) });
}

static const struct term *integer_at(struct term_builder *builder, size_t offset,
				     struct c_type type, const struct field *field)
{
	builder->payload_size = MAX(builder->payload_size, offset + type.size);
	return term_create(builder, (struct term){ .kind = TERM_FIELD,
						   .type = type,
						   .offset = offset,
						   .field = field });
}

static const struct term *bytes_of(struct term_builder *builder, const struct field *field)
{
	const struct field *element = field->kind == FIELD_ARRAY ? field->children : field;
	struct c_type type = pointer_to(builder, field_is_integer(element) ? element->size : 1,
					element->kind == FIELD_SIGNED);

	return term_create(builder,
			   (struct term){ .kind = TERM_BYTES, .type = type, .field = field });
}

const struct term *term_field(struct term_builder *builder, const struct field *field)
{
	if (!field)
		return &term_unknown;
	if (!field_is_integer(field))
		return bytes_of(builder, field);
	struct c_type type = { .size = (uint8_t)field->size,
			       .is_signed = field->kind == FIELD_SIGNED };

	return integer_at(builder, field->offset, type, field);
}

static const struct term *retyped(struct term_builder *builder, const struct term *term,
				  struct c_type type)
{
	struct term *copy = arena_copy(builder->arena, term, sizeof(*term));

	copy->type = type;
	return copy;
}

const struct term *term_cast(struct term_builder *builder, struct c_type type,
			     const struct term *operand)
{
	// A typedef that the trace does not define is taken to hold the value.
	if (!type.size || (operand->yields == YIELDS_TEXT && type.is_pointer))
		return operand;
	if (operand->yields == YIELDS_MEMORY && type.is_pointer)
		return retyped(builder, operand, type);
	if (type.is_boolean)
		return term_not(builder, term_not(builder, operand));
	if (operand->yields != YIELDS_NUMBER)
		return &term_unknown;
	if (type.size == operand->type.size && type.is_signed == operand->type.is_signed)
		return type.is_pointer || operand->type.is_pointer ? retyped(builder, operand, type)
								   : operand;
	return term_create(
		builder, (struct term){ .kind = TERM_CAST, .type = type, .operands = { operand } });
}

static struct c_type promoted(struct c_type type)
{
	return type.size < 4 ? INT_TYPE
			     : (struct c_type){ .size = type.size, .is_signed = type.is_signed };
}

static struct c_type common_type(const struct term *left, const struct term *right)
{
	struct c_type a = promoted(left->type), b = promoted(right->type);

	if (a.size != b.size)
		return a.size > b.size ? a : b;
	return a.is_signed ? b : a;
}

static const struct term *advance(struct term_builder *builder, const struct term *pointer,
				  const struct term *count)
{
	struct c_type long_type = { .size = builder->word_size, .is_signed = true };

	if (!pointer->type.pointee_size)
		return &term_unknown;
	const struct term *distance =
		term_binary(builder, TERM_MULTIPLY, count,
			    term_constant(builder, long_type, pointer->type.pointee_size));

	return term_create(
		builder,
		(struct term){ .kind = pointer->yields == YIELDS_MEMORY ? TERM_OFFSET : TERM_ADD,
			       .type = pointer->type,
			       .operands = { pointer, distance } });
}

const struct term *term_binary(struct term_builder *builder, enum term_kind kind,
			       const struct term *left, const struct term *right)
{
	bool compares = kind == TERM_EQUAL || kind == TERM_LESS;

	if (right->yields != YIELDS_NUMBER)
		return &term_unknown;
	if (left->type.is_pointer && !compares)
		return kind == TERM_ADD ? advance(builder, left, right) : &term_unknown;
	if (left->yields != YIELDS_NUMBER)
		return &term_unknown;
	struct c_type type = promoted(left->type);

	if (kind != TERM_SHIFT_LEFT && kind != TERM_SHIFT_RIGHT) {
		type = common_type(left, right);
		right = term_cast(builder, type, right);
	}
	return term_create(builder,
			   (struct term){ .kind = kind,
					  .type = compares ? INT_TYPE : type,
					  .operands = { term_cast(builder, type, left), right } });
}

const struct term *term_not(struct term_builder *builder, const struct term *operand)
{
	const struct term *zero = term_constant(builder, INT_TYPE, 0);

	return operand->yields > YIELDS_NUMBER ? zero
					       : term_binary(builder, TERM_EQUAL, operand, zero);
}

// What "%s" makes of a NULL that stands in for a string.
static const struct term *as_string_if_null(struct term_builder *builder, const struct term *term,
					    const struct term *other)
{
	bool is_null = term->kind == TERM_CONSTANT && !term->number;

	return is_null && other->yields > YIELDS_NUMBER ? term_string(builder, TEXT("(null)"))
							: term;
}

const struct term *term_choice(struct term_builder *builder, const struct term *condition,
			       const struct term *then, const struct term *otherwise)
{
	then = as_string_if_null(builder, then, otherwise);
	otherwise = as_string_if_null(builder, otherwise, then);
	struct term choice = { .kind = TERM_CHOICE, .yields = YIELDS_TEXT, .type = then->type };

	if (then->yields == otherwise->yields)
		choice.yields = then->yields;
	if (choice.yields == YIELDS_NUMBER) {
		choice.type = common_type(then, otherwise);
		then = term_cast(builder, choice.type, then);
		otherwise = term_cast(builder, choice.type, otherwise);
	}
	if (condition->yields > YIELDS_NUMBER)
		return then;
	if (condition->kind == TERM_CONSTANT)
		return condition->number ? then : otherwise;
	choice.operands[0] = condition;
	choice.operands[1] = then;
	choice.operands[2] = otherwise;
	return term_create(builder, choice);
}

const struct term *term_address(struct term_builder *builder, const struct term *operand)
{
	if (operand->kind == TERM_LOAD)
		return operand->operands[0];
	if (operand->kind == TERM_FIELD)
		return operand->operands[0] ? operand->operands[0]
					    : bytes_of(builder, operand->field);
	return operand->yields == YIELDS_MEMORY ? operand : &term_unknown;
}

const struct term *term_dereference(struct term_builder *builder, const struct term *pointer)
{
	struct c_type type = { .size = pointer->type.pointee_size,
			       .is_signed = pointer->type.pointee_is_signed };

	if (pointer->yields != YIELDS_MEMORY || !type.size)
		return &term_unknown;
	struct term load = { .kind = TERM_LOAD, .type = type, .operands = { pointer } };

	// A constant element of a fixed array is as quick to read as a field.
	if (pointer->kind == TERM_OFFSET && pointer->operands[0]->kind == TERM_BYTES &&
	    pointer->operands[1]->kind == TERM_CONSTANT) {
		const struct field *array = pointer->operands[0]->field;
		uint64_t distance = pointer->operands[1]->number;

		if (array->placement == PLACED_FIXED && distance < array->size &&
		    type.size <= array->size - distance) {
			load = *integer_at(builder, array->offset + (size_t)distance, type, NULL);
			load.operands[0] = pointer;
		}
	}
	return term_create(builder, load);
}
