#include "formats/ctf/write_layout.h"

#include <ctype.h>

#define SHORT_STRING_SIZE 64 // up to which it is quicker to copy the whole field

// The members of a struct, or the options of a variant, while they are gathered.
struct members {
	struct arena *arena;
	VECTOR(struct stored_field) fields;
	struct table names;
};

struct planner {
	struct event_layout *layout;
	bool big_endian;
	struct members context, payload;
	VECTOR(struct copy_step) steps;
};

#define IN_EVENT(member) FROM_EVENT, offsetof(struct event, member)
#define IN_SAMPLE(member) FROM_SAMPLE, offsetof(struct sample, member)

// In the order and with the names of `perf data convert`, which lacks the last two.
static const struct header_part {
	const char *name;
	uint64_t condition; // enum event_has for a part of the event, or else enum sample_part
	enum step_origin origin;
	uint32_t offset;
	uint8_t size, base;
} header_parts[] = {
	{ "perf_ip", HAS_IP, IN_EVENT(ip), 8, 16 },
	{ "perf_tid", HAS_TID, IN_EVENT(tid), 4, 10 },
	{ "perf_pid", HAS_PID, IN_EVENT(pid), 4, 10 },
	{ "perf_id", SAMPLE_ID | SAMPLE_IDENTIFIER, IN_SAMPLE(id), 8, 10 },
	{ "perf_stream_id", SAMPLE_STREAM_ID, IN_SAMPLE(stream_id), 8, 10 },
	{ "perf_period", HAS_PERIOD, IN_EVENT(period), 8, 10 },
	{ "perf_weight", SAMPLE_WEIGHT | SAMPLE_WEIGHT_STRUCT, IN_SAMPLE(weight), 8, 10 },
	{ "perf_data_src", SAMPLE_DATA_SRC, IN_SAMPLE(data_source), 8, 10 },
	{ "perf_transaction", SAMPLE_TRANSACTION, IN_SAMPLE(transaction), 8, 10 },
	{ "perf_addr", SAMPLE_ADDR, IN_SAMPLE(address), 8, 16 },
	{ "perf_phys_addr", SAMPLE_PHYS_ADDR, IN_SAMPLE(physical_address), 8, 16 },
};

// ---- members

char *stored_name(const char *name, struct arena *arena)
{
	char *identifier = arena_string(arena, text_of(name && *name ? name : "unnamed"));

	for (char *character = identifier; *character; character++)
		if (!isascii(*character) || !isalnum(*character))
			*character = '_';
	return identifier;
}

struct name_use {
	const char *name;
	unsigned repeat_count;
};

static bool is_use_of(const void *use, const void *name)
{
	return !strcmp(((const struct name_use *)use)->name, name);
}

static const char *unique_name(struct members *members, const char *name)
{
	uint64_t hash = hash_text(text_of(name));
	struct name_use *use = table_find(&members->names, hash, is_use_of, name);

	if (use)
		return unique_name(members, arena_printf(members->arena, "%s_dupl_%u", name,
							 ++use->repeat_count));
	table_add(&members->names, hash,
		  arena_copy(members->arena, &(struct name_use){ .name = name }, sizeof(*use)));
	return name;
}

// Returns the name that it got.
static const char *add_member(struct members *members, const char *name, struct stored_field field)
{
	field.name = unique_name(members, stored_name(name, members->arena));
	vector_push(&members->fields, field);
	return field.name;
}

static struct stored_field close_members(struct members *members, enum stored_kind kind)
{
	struct stored_field field = { .kind = kind, .child_count = members->fields.count };

	field.children = arena_copy(members->arena, members->fields.items,
				    field.child_count * sizeof(*field.children));
	vector_deinit(&members->fields);
	table_deinit(&members->names);
	return field;
}

// ---- from a class's fields to stored ones

static const struct stored_field nothing = { .kind = STORED_STRUCT };

static struct stored_field describe_alone(const struct field *field, struct arena *arena);

static uint8_t size_for_bits(unsigned bits)
{
	return bits > 32 ? 8 : bits > 16 ? 4 : bits > 8 ? 2 : 1;
}

static struct stored_field describe_integer(const struct field *field)
{
	return (struct stored_field){
		.kind = field->kind == FIELD_BOOLEAN ? STORED_BOOLEAN : STORED_INTEGER,
		.size = size_for_bits(MAX(field->bits, 8 * field->size)),
		.base = field->base,
		.is_signed = field->kind == FIELD_SIGNED,
		.labels = field->labels,
		.label_count = field->is_bit_map ? 0 : field->label_count,
	};
}

static struct stored_field describe_array(struct stored_field element, uint32_t length,
					  struct arena *arena)
{
	return (struct stored_field){ .kind = STORED_ARRAY,
				      .length = length,
				      .children = arena_copy(arena, &element, sizeof(element)),
				      .child_count = 1 };
}

static bool needs_selector(const struct stored_field *field)
{
	return field->kind == STORED_VARIANT || (field->kind == STORED_ARRAY && !field->length);
}

static struct stored_field describe_selector(const struct stored_field *selected,
					     struct arena *arena)
{
	struct stored_field selector = { .size = STORED_LENGTH_SIZE,
					 .item = selected->item,
					 .aspect = ASPECT_LENGTH };

	if (selected->kind == STORED_ARRAY)
		return selector;
	struct label *labels = ARENA_ARRAY(arena, struct label, selected->child_count);

	for (size_t i = 0; i < selected->child_count; i++)
		labels[i] = (struct label){ selected->children[i].name, i, i };
	selector.size = selected->child_count <= 256 ? 1 : 4;
	selector.labels = labels;
	selector.label_count = selected->child_count;
	selector.aspect = selected->aspect;
	return selector;
}

static void add_with_selector(struct members *members, const char *name, struct stored_field field,
			      size_t item)
{
	struct arena *arena = members->arena;

	field.item = item;
	if (needs_selector(&field)) {
		const char *suffix = field.kind == STORED_ARRAY ? "size" : "tag";

		field.selector = add_member(
			members, arena_printf(arena, "%s_%s", stored_name(name, arena), suffix),
			describe_selector(&field, arena));
	}
	add_member(members, name, field);
}

// An element or an option has no siblings, so it shares a struct with its selector.
static struct stored_field standing_alone(struct stored_field field, struct arena *arena)
{
	struct members members = { .arena = arena };

	if (!needs_selector(&field))
		return field;
	add_with_selector(&members, "value", field, WHOLE_VALUE);
	return close_members(&members, STORED_STRUCT);
}

static struct stored_field describe_optional(struct stored_field present, struct arena *arena)
{
	struct members options = { .arena = arena };

	add_member(&options, "absent", nothing);
	add_member(&options, "present", standing_alone(present, arena));
	struct stored_field variant = close_members(&options, STORED_VARIANT);

	variant.aspect = ASPECT_PRESENCE;
	return variant;
}

static struct stored_field describe_variant(const struct field *field, struct arena *arena)
{
	struct members options = { .arena = arena };

	for (size_t i = 0; i < field->child_count; i++)
		add_member(&options, field->children[i].name,
			   describe_alone(&field->children[i], arena));
	add_member(&options, "absent", nothing);
	struct stored_field variant = close_members(&options, STORED_VARIANT);

	variant.aspect = ASPECT_CHOICE;
	return variant;
}

static struct stored_field describe_nested(const struct field *field, struct arena *arena);

static struct stored_field describe_struct(const struct field *field, struct arena *arena)
{
	struct members members = { .arena = arena };

	for (size_t i = 0; i < field->child_count; i++)
		add_with_selector(&members, field->children[i].name,
				  describe_nested(&field->children[i], arena), i);
	return close_members(&members, STORED_STRUCT);
}

static struct stored_field describe(const struct field *field, struct arena *arena)
{
	switch (field->kind) {
	case FIELD_REAL:
		return (struct stored_field){ .kind = STORED_REAL,
					      .size = field->bits == 32 ? 4 : 8 };
	case FIELD_STRING:
		return (struct stored_field){ .kind = STORED_STRING };
	case FIELD_ARRAY:
		return describe_array(describe_alone(field->children, arena), field->length, arena);
	case FIELD_STRUCT:
		return describe_struct(field, arena);
	case FIELD_VARIANT:
		return describe_variant(field, arena);
	default:
		return describe_integer(field);
	}
}

// Below the top level, absence has to be stored. At the top, it is part of the layout's key.
static struct stored_field describe_nested(const struct field *field, struct arena *arena)
{
	struct stored_field stored = describe(field, arena);

	return field->is_optional ? describe_optional(stored, arena) : stored;
}

static struct stored_field describe_alone(const struct field *field, struct arena *arena)
{
	return standing_alone(describe_nested(field, arena), arena);
}

// ---- steps

static void add_integers_step(struct planner *planner, struct copy_step step, bool from_big_endian)
{
	struct copy_step *last =
		planner->steps.count ? &planner->steps.items[planner->steps.count - 1] : NULL;

	step.kind =
		step.width > 1 && from_big_endian != planner->big_endian ? STEP_SWAP : STEP_COPY;
	planner->layout->fixed_size += step.size;
	if (last && last->kind == step.kind && last->origin == step.origin &&
	    last->offset + last->size == step.offset &&
	    (step.kind == STEP_COPY || last->width == step.width))
		last->size += step.size;
	else
		vector_push(&planner->steps, step);
}

static void add_field_step(struct planner *planner, const struct field *field,
			   const struct stored_field *stored)
{
	struct event_layout *layout = planner->layout;
	struct copy_step step = {
		.offset = field->offset,
		.size = field->size,
		.width = stored->kind == STORED_ARRAY ? stored->children->size : stored->size,
		.field = field,
	};
	bool is_short_string = field->kind == FIELD_STRING && field->placement == PLACED_FIXED &&
			       field->size <= SHORT_STRING_SIZE;

	if (field_is_integer(field) || stored->length || is_short_string)
		layout->payload_size = MAX(layout->payload_size, (uint64_t)step.offset + step.size);
	if (is_short_string) {
		step.kind = STEP_SHORT_STRING;
		layout->fixed_size += step.size + 1;
	} else if (stored->kind == STORED_STRING) {
		step.kind = stored->aspect == ASPECT_CODE_NAME ? STEP_CODE_NAME : STEP_STRING;
	} else if (needs_selector(stored)) {
		step.kind = STEP_SEQUENCE;
	} else {
		add_integers_step(planner, step, layout->key.cls->big_endian);
		return;
	}
	vector_push(&planner->steps, step);
}

// ---- an event

static void add_header_parts(struct planner *planner)
{
	struct event_layout *layout = planner->layout;
	const struct event_class *cls = layout->key.cls;

	for (size_t i = 0; i < ARRAY_LENGTH(header_parts); i++) {
		const struct header_part *part = &header_parts[i];
		bool is_in_sample = part->origin == FROM_SAMPLE;

		if (!((is_in_sample ? cls->sample_parts : layout->key.has) & part->condition))
			continue;
		layout->needs_sample |= is_in_sample;
		add_member(&planner->payload, part->name,
			   (struct stored_field){ .size = part->size,
						  .base = part->base,
						  .is_signed = part->size == sizeof(int32_t) });
		add_integers_step(planner,
				  (struct copy_step){ .origin = part->origin,
						      .offset = part->offset,
						      .size = part->size,
						      .width = part->size },
				  HOST_BIG_ENDIAN);
	}
	if (layout->key.has & HAS_CHAIN || cls->sample_parts & SAMPLE_STACK_USER) {
		struct stored_field address = { .size = STORED_ADDRESS_SIZE, .base = 16 };

		add_with_selector(&planner->payload, "perf_callchain",
				  describe_array(address, 0, planner->payload.arena), WHOLE_VALUE);
		vector_push(&planner->steps, (struct copy_step){ .kind = STEP_CHAIN });
	}
}

static bool is_placed_whole(const struct field *array)
{
	return array->placement == PLACED_FIXED &&
	       array->size == (uint64_t)array->length * array->children->size;
}

static void add_field(struct planner *planner, size_t index, enum field_shape shape)
{
	const struct event_class *cls = planner->layout->key.cls;
	const struct field *field = &cls->fields[index];

	// Each packet that is written has its own.
	if (field->scope == SCOPE_PACKET && planner->layout->key.has & HAS_CPU &&
	    !strcmp(field->name, "cpu_id"))
		return;
	struct stored_field stored = describe(field, planner->payload.arena);

	if (shape == SHAPE_SHORT ||
	    (stored.length && !cls->methods.decode && !is_placed_whole(field)))
		stored.length = 0;
	if (field->is_code_address && takes_rtems_form(cls->trace))
		stored = (struct stored_field){ .kind = STORED_STRING, .aspect = ASPECT_CODE_NAME };
	add_with_selector(field->scope == SCOPE_PAYLOAD ? &planner->payload : &planner->context,
			  field->name, stored, index);
	if (!planner->layout->needs_values)
		add_field_step(planner, field, &stored);
}

struct event_layout *event_layout_create(struct layout_key key, bool big_endian,
					 struct arena *arena)
{
	const struct event_class *cls = key.cls;
	struct event_layout *layout = ARENA_NEW(arena, struct event_layout);
	struct planner planner = { layout, big_endian, .context.arena = arena,
				   .payload.arena = arena };

	if (key.shapes)
		key.shapes = arena_copy(arena, key.shapes, cls->field_count);
	layout->key = key;
	layout->needs_values = cls->methods.decode || key.shapes;
	if (!cls->has_scopes)
		add_header_parts(&planner);
	layout->stepped_count = planner.payload.fields.count;
	for (size_t i = 0; i < cls->field_count; i++)
		if (!key.shapes || key.shapes[i] != SHAPE_ABSENT)
			add_field(&planner, i, key.shapes ? key.shapes[i] : SHAPE_REGULAR);
	if (!layout->needs_values)
		layout->stepped_count = planner.payload.fields.count;
	layout->context = close_members(&planner.context, STORED_STRUCT);
	layout->payload = close_members(&planner.payload, STORED_STRUCT);
	layout->step_count = planner.steps.count;
	layout->steps =
		arena_copy(arena, planner.steps.items, layout->step_count * sizeof(*layout->steps));
	vector_deinit(&planner.steps);
	return layout;
}
