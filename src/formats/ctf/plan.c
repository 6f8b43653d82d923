// Turns bound nodes into plans.
#include "formats/ctf/plan.h"

static struct ctf_plan plan_members(struct ctf_metadata *metadata, const struct ctf_node *members,
				    size_t count, uint32_t alignment);

bool ctf_is_big_endian(const struct ctf_metadata *metadata, const struct ctf_type *type)
{
	return type->order == CTF_TRACE_ORDER ? metadata->big_endian
					      : type->order == CTF_BIG_ENDIAN;
}

static struct ctf_number plan_number(const struct ctf_metadata *metadata,
				     const struct ctf_type *type)
{
	enum field_kind kind = type->number.kind;

	return (struct ctf_number){
		.bits = type->number.bits,
		.big_endian = ctf_is_big_endian(metadata, type),
		.is_signed = kind == FIELD_SIGNED,
		.is_reversed = type->is_reversed,
		.needs_conversion = kind == FIELD_REAL || kind == FIELD_BOOLEAN,
	};
}

// Copies the numbers that are tapped for roles, or those that are tapped for links.
static void add_saved(struct ctf_step *step, struct ctf_number *saved, const struct ctf_node *nodes,
		      bool for_roles)
{
	for (uint32_t i = 0; i < step->number_count; i++) {
		for (const struct ctf_tap *tap = nodes[i].taps; tap; tap = tap->next) {
			if ((tap->slot < CTF_ROLE_COUNT) != for_roles)
				continue;
			saved[step->saved_count] = step->numbers[i];
			saved[step->saved_count++].slot = tap->slot;
		}
	}
}

// Gives the step its numbers, the first of which is `nodes[0]`.
static void add_numbers(struct ctf_metadata *metadata, struct ctf_step *step,
			const struct ctf_node *nodes, uint32_t count)
{
	struct ctf_number *numbers = ARENA_ARRAY(&metadata->arena, struct ctf_number, count);
	size_t tap_count = 0;

	for (uint32_t i = 0; i < count; i++) {
		numbers[i] = plan_number(metadata, nodes[i].type);
		numbers[i].offset = align_up(step->length, nodes[i].type->alignment);
		step->length = numbers[i].offset + numbers[i].bits;
		for (const struct ctf_tap *tap = nodes[i].taps; tap; tap = tap->next)
			tap_count++;
	}
	struct ctf_number *saved = ARENA_ARRAY(&metadata->arena, struct ctf_number, tap_count);

	step->numbers = numbers;
	step->number_count = count;
	step->saved = saved;
	add_saved(step, saved, nodes, false);
	step->link_count = step->saved_count;
	add_saved(step, saved, nodes, true);
}

// The padding before a number is known only if the run's start is at least as aligned.
static uint32_t run_length(const struct ctf_node *nodes, size_t count, uint32_t alignment)
{
	uint32_t length = 0;

	while (length < count && nodes[length].type->kind == CTF_NUMBER &&
	       nodes[length].type->alignment <= alignment)
		length++;
	return length;
}

static void plan_array_of_numbers(struct ctf_metadata *metadata, struct ctf_step *step,
				  const struct ctf_type *element)
{
	struct ctf_number number = plan_number(metadata, element);

	step->operation = CTF_READ_NUMBERS;
	step->numbers = arena_copy(&metadata->arena, &number, sizeof(number));
	step->stride = (uint32_t)align_up(number.bits, element->alignment);
}

static void plan_children(struct ctf_metadata *metadata, struct ctf_step *step,
			  const struct ctf_node *node)
{
	bool is_struct = node->type->kind == CTF_STRUCT;
	size_t count = is_struct ? 1 : node->child_count;
	struct ctf_plan *plans = ARENA_ARRAY(&metadata->arena, struct ctf_plan, count);

	for (size_t i = 0; i < count; i++)
		plans[i] = is_struct ? ctf_plan_scope(metadata, node)
				     : plan_members(metadata, &node->children[i], 1, 1);
	step->plans = plans;
}

// For anything but a fixed number.
static void plan_member(struct ctf_metadata *metadata, struct ctf_step *step,
			const struct ctf_node *node)
{
	static const enum ctf_operation operations[] = {
		[CTF_VARINT] = CTF_READ_VARINT, [CTF_STRING] = CTF_READ_STRING,
		[CTF_TEXT] = CTF_READ_TEXT,     [CTF_ARRAY] = CTF_READ_ARRAY,
		[CTF_STRUCT] = CTF_READ_STRUCT, [CTF_VARIANT] = CTF_READ_VARIANT,
	};
	const struct ctf_type *type = node->type;

	step->operation = operations[type->kind];
	step->source = node->source;
	step->role = (uint8_t)node->role;
	step->length = type->length;
	step->unit_size = type->unit_size;
	step->big_endian = ctf_is_big_endian(metadata, type);
	step->is_optional = type->is_optional;
	step->choices = node->choices;
	step->choice_count = node->choice_count;
	if (type->kind == CTF_VARINT)
		add_numbers(metadata, step, node, 1);
	else if (type->kind == CTF_ARRAY && node->children->type->kind == CTF_NUMBER)
		plan_array_of_numbers(metadata, step, node->children->type);
	else if (type->kind >= CTF_ARRAY)
		plan_children(metadata, step, node);
}

static struct ctf_plan plan_members(struct ctf_metadata *metadata, const struct ctf_node *members,
				    size_t count, uint32_t alignment)
{
	VECTOR(struct ctf_step) steps = { 0 };

	// An empty structure is an empty run, which still aligns.
	if (!count)
		vector_push(&steps, (struct ctf_step){ CTF_READ_RUN, .alignment = alignment });
	for (uint32_t i = 0; i < count;) {
		struct ctf_step step = { CTF_READ_RUN, .member = i,
					 .alignment = MAX(i ? 1 : alignment,
							  members[i].type->alignment) };
		uint32_t length = run_length(&members[i], count - i, step.alignment);

		if (length)
			add_numbers(metadata, &step, &members[i], length);
		else
			plan_member(metadata, &step, &members[i]);
		i += MAX(length, 1);
		vector_push(&steps, step);
	}
	struct ctf_plan plan = { arena_copy(&metadata->arena, steps.items,
					    steps.count * sizeof(struct ctf_step)),
				 (uint32_t)steps.count, (uint32_t)count };

	vector_deinit(&steps);
	return plan;
}

struct ctf_plan ctf_plan_scope(struct ctf_metadata *metadata, const struct ctf_node *root)
{
	return root ? plan_members(metadata, root->children, root->child_count,
				   root->type->alignment)
		    : (struct ctf_plan){ 0 };
}
