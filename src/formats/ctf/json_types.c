// The field classes of CTF 2.
#include "formats/ctf/json.h"

#if HAVE_JSON
#include "base/text.h"

static const struct ctf_type blob_byte = {
	.kind = CTF_NUMBER,
	.alignment = 8,
	.number = { .kind = FIELD_UNSIGNED, .bits = 8, .base = 16 },
};

// The index of `name`, which must be among `names`.
static size_t choose(struct fragment_parser *parser, const char *what, const char *name,
		     const char *const *names, size_t count)
{
	for (size_t i = 0; name && i < count; i++)
		if (names[i] && !strcmp(names[i], name))
			return i;
	fragment_fail(parser, "'%s' is no known %s", name ? name : "", what);
	return 0;
}

#define CHOOSE(parser, what, name, names) choose(parser, what, name, names, ARRAY_LENGTH(names))

static uint32_t read_alignment(struct fragment_parser *parser, struct json_object *object,
			       const char *key)
{
	uint64_t bits = fragment_unsigned(parser, object, key, 1);

	if (ctf_is_alignment(bits))
		return (uint32_t)bits;
	fragment_fail(parser, "'%s' must be a power of two up to %u (CTF_MAX_ALIGNMENT)", key,
		      CTF_MAX_ALIGNMENT);
	return 1;
}

static uint32_t read_roles(struct fragment_parser *parser, struct json_object *object)
{
	static const char *const names[] = {
		[CTF_MAGIC] = "packet-magic-number",
		[CTF_STREAM_CLASS_ID] = "data-stream-class-id",
		[CTF_STREAM_ID] = "data-stream-id",
		[CTF_PACKET_SIZE] = "packet-total-length",
		[CTF_CONTENT_SIZE] = "packet-content-length",
		[CTF_PACKET_NUMBER] = "packet-sequence-number",
		[CTF_DISCARDED] = "discarded-event-record-counter-snapshot",
		[CTF_CLOCK] = "default-clock-timestamp",
		[CTF_END_CLOCK] = "packet-end-default-clock-timestamp",
		[CTF_EVENT_ID] = "event-record-class-id",
		[CTF_UUID] = "metadata-stream-uuid",
	};
	struct json_object *list = fragment_optional(parser, object, "roles", json_type_array);
	uint32_t roles = 0;

	for (size_t i = 0; i < fragment_length(list); i++)
		roles |= 1U << CHOOSE(parser, "role",
				      json_object_get_string(json_object_array_get_idx(list, i)),
				      names);
	return roles;
}

static struct label read_range(struct fragment_parser *parser, struct json_object *ranges,
			       size_t index, const char *name)
{
	struct json_object *range = json_object_array_get_idx(ranges, index);

	if (fragment_length(range) != 2) {
		fragment_fail(parser, "a range of '%s' is not a pair of integers", name);
		return (struct label){ .name = name };
	}
	return (struct label){ name, fragment_integer(parser, json_object_array_get_idx(range, 0)),
			       fragment_integer(parser, json_object_array_get_idx(range, 1)) };
}

// A JSON object has no order, so its names are given one.
static int compare_labels(const void *a, const void *b)
{
	const struct label *first = a, *second = b;
	int order = strcmp(first->name, second->name);

	return order ? order : COMPARE(first->first, second->first);
}

static void read_labels(struct fragment_parser *parser, struct json_object *object,
			struct field *number)
{
	struct json_object *mappings = fragment_optional(
		parser, object, number->is_bit_map ? "flags" : "mappings", json_type_object);
	VECTOR(struct label) labels = { 0 };
	struct json_object_iter mapping;

	if (!mappings)
		return;
	json_object_object_foreachC(mappings, mapping)
	{
		const char *name = arena_string(parser->arena, text_of(mapping.key));

		for (size_t i = 0; i < fragment_length(mapping.val); i++)
			vector_push(&labels, read_range(parser, mapping.val, i, name));
	}
	vector_sort(&labels, compare_labels);
	number->labels =
		arena_copy(parser->arena, labels.items, labels.count * sizeof(struct label));
	number->label_count = labels.count;
	vector_deinit(&labels);
}

static const struct ctf_path *read_path(struct fragment_parser *parser, struct json_object *object,
					const char *key)
{
	static const char *const origins[CTF_SCOPE_COUNT] = {
		"packet-header",
		"packet-context",
		"event-record-header",
		"event-record-common-context",
		"event-record-specific-context",
		"event-record-payload",
	};
	struct json_object *location = fragment_required(parser, object, key, json_type_object);
	struct json_object *names = fragment_required(parser, location, "path", json_type_array);
	const char *origin = fragment_string(parser, location, "origin", NULL);
	struct ctf_path *path = ARENA_NEW(parser->arena, struct ctf_path);

	path->is_absolute = origin;
	if (origin)
		path->scope = (enum ctf_scope)CHOOSE(parser, "origin", origin, origins);
	path->name_count = fragment_length(names);
	path->names = ARENA_ARRAY(parser->arena, const char *, path->name_count);
	for (size_t i = 0; i < path->name_count; i++)
		path->names[i] = fragment_copy(parser, json_object_array_get_idx(names, i), NULL);
	return path;
}

// ---- One function for each family of field classes. `rest` ends the name of its type.

static void read_meaning(struct fragment_parser *parser, struct json_object *object,
			 struct text rest, struct field *number)
{
	static const char *const names[] = {
		"unsigned-integer",      "signed-integer", "boolean",
		"floating-point-number", "bit-array",      "bit-map",
	};
	static const struct field meanings[ARRAY_LENGTH(names)] = {
		{ .kind = FIELD_UNSIGNED },
		{ .kind = FIELD_SIGNED },
		{ .kind = FIELD_BOOLEAN },
		{ .kind = FIELD_REAL },
		{ .kind = FIELD_UNSIGNED, .base = 16 },
		{ .kind = FIELD_UNSIGNED, .base = 16, .is_bit_map = true },
	};

	*number = meanings[CHOOSE(parser, "kind of number", rest.data, names)];
	uint64_t base = fragment_unsigned(parser, object, "preferred-display-base", 0);

	// Only a preference, so one that CTF does not have is passed over.
	if (base == 2 || base == 8 || base == 10 || base == 16)
		number->base = (uint8_t)base;
	number->bits = 64;
	read_labels(parser, object, number);
}

static uint64_t read_length(struct fragment_parser *parser, struct json_object *object)
{
	fragment_required(parser, object, "length", json_type_int);
	return fragment_unsigned(parser, object, "length", 0);
}

static struct ctf_type *read_fixed_number(struct fragment_parser *parser,
					  struct json_object *object, struct text rest)
{
	static const char *const byte_orders[] = { "little-endian", "big-endian" };
	static const char *const bit_orders[] = { "first-to-last", "last-to-first" };
	struct ctf_type *type = ctf_type_create(parser->arena, CTF_NUMBER,
						read_alignment(parser, object, "alignment"));
	uint64_t bits = read_length(parser, object);
	size_t big_endian = CHOOSE(parser, "byte order",
				   fragment_string(parser, object, "byte-order", ""), byte_orders);
	const char *bit_order =
		fragment_string(parser, object, "bit-order", bit_orders[big_endian]);

	read_meaning(parser, object, rest, &type->number);
	if (type->number.kind == FIELD_REAL && bits != 16 && bits != 32 && bits != 64)
		fragment_fail(parser, "a real must have 16, 32 or 64 bits");
	if (!bits || bits > 64)
		fragment_fail(parser, "an integer must have 1 to 64 bits");
	type->number.bits = (uint8_t)bits;
	type->order = big_endian ? CTF_BIG_ENDIAN : CTF_LITTLE_ENDIAN;
	type->is_reversed = CHOOSE(parser, "bit order", bit_order, bit_orders) != big_endian;
	*(big_endian ? &parser->big_endian_bits : &parser->little_endian_bits) += bits;
	return type;
}

static struct ctf_type *read_varint(struct fragment_parser *parser, struct json_object *object,
				    struct text rest)
{
	struct ctf_type *type = ctf_type_create(parser->arena, CTF_VARINT, 8);

	read_meaning(parser, object, rest, &type->number);
	if (type->number.kind > FIELD_SIGNED)
		fragment_fail(parser, "only integers may have a variable length");
	return type;
}

static struct ctf_type *read_text(struct fragment_parser *parser, struct json_object *object,
				  enum ctf_kind kind)
{
	static const char *const names[] = { "utf-8", "utf-16le", "utf-16be", "utf-32le",
					     "utf-32be" };
	static const uint8_t unit_sizes[ARRAY_LENGTH(names)] = { 1, 2, 2, 4, 4 };
	const char *name = fragment_string(parser, object, "encoding", names[0]);
	struct ctf_type *type = ctf_type_create(parser->arena, kind, 8);

	type->unit_size = unit_sizes[CHOOSE(parser, "encoding", name, names)];
	type->order =
		text_ends_with(text_of(name), TEXT("be")) ? CTF_BIG_ENDIAN : CTF_LITTLE_ENDIAN;
	return type;
}

// A string, a BLOB or an array, without its length.
static struct ctf_type *read_sequence(struct fragment_parser *parser, struct json_object *object,
				      struct text rest)
{
	if (text_is(rest, "string"))
		return read_text(parser, object, CTF_TEXT);
	struct ctf_type *type = ctf_type_create(
		parser->arena, CTF_ARRAY, read_alignment(parser, object, "minimum-alignment"));
	struct ctf_member element = { .name = "", .type = &blob_byte };

	if (text_is(rest, "array"))
		element.type = fragment_type(parser, object, "element-field-class");
	else if (!text_is(rest, "blob"))
		fragment_fail(parser, "'%s' is no known kind of sequence", rest.data);
	ctf_type_set_members(parser->arena, type, &element, 1);
	return type;
}

static void read_members(struct fragment_parser *parser, struct json_object *list,
			 struct ctf_type *type)
{
	size_t count = fragment_length(list);
	AUTO_FREE struct ctf_member *members = allocate(count, sizeof(*members));

	for (size_t i = 0; i < count; i++) {
		struct json_object *member = json_object_array_get_idx(list, i);
		bool had_failed = parser->error;

		members[i].name = fragment_string(parser, member, "name", "");
		members[i].type = fragment_type(parser, member, "field-class");
		if (!had_failed)
			parser->error = error_within(parser->error, "'%s'", members[i].name);
	}
	ctf_type_set_members(parser->arena, type, members, count);
}

static struct ctf_type *read_structure(struct fragment_parser *parser, struct json_object *object)
{
	struct ctf_type *type = ctf_type_create(
		parser->arena, CTF_STRUCT, read_alignment(parser, object, "minimum-alignment"));

	read_members(parser, fragment_optional(parser, object, "member-classes", json_type_array),
		     type);
	return type;
}

static struct ctf_type *read_variant(struct fragment_parser *parser, struct json_object *object,
				     struct json_object *options)
{
	struct ctf_type *type = ctf_type_create(parser->arena, CTF_VARIANT, 1);
	VECTOR(struct ctf_choice) choices = { 0 };

	type->link = read_path(parser, object, "selector-field-location");
	read_members(parser, options, type);
	for (size_t option = 0; option < type->member_count; option++) {
		struct json_object *ranges =
			fragment_optional(parser, json_object_array_get_idx(options, option),
					  "selector-field-ranges", json_type_array);

		for (size_t i = 0; i < fragment_length(ranges); i++) {
			struct label range = read_range(parser, ranges, i, "selector-field-ranges");

			vector_push(&choices,
				    (struct ctf_choice){ range.first, range.last, option });
		}
	}
	type->choices =
		arena_copy(parser->arena, choices.items, choices.count * sizeof(struct ctf_choice));
	type->choice_count = choices.count;
	vector_deinit(&choices);
	return type;
}

// An optional is a variant that is its own only option.
static struct ctf_type *read_optional(struct fragment_parser *parser, struct json_object *object)
{
	static const struct ctf_choice when_true = { 1, UINT64_MAX, 0 };
	struct json_object *options = json_object_new_array();

	json_object_array_add(options, json_object_get(object));
	struct ctf_type *type = read_variant(parser, object, options);

	json_object_put(options);
	type->is_optional = true;
	if (!type->choice_count) {
		type->choices = &when_true;
		type->choice_count = 1;
	}
	return type;
}

// NULL if the name is unknown.
static struct ctf_type *read_type(struct fragment_parser *parser, struct json_object *object,
				  struct text name)
{
	struct ctf_type *type = NULL;

	if (text_consume(&name, TEXT("fixed-length-"))) {
		type = read_fixed_number(parser, object, name);
	} else if (text_consume(&name, TEXT("variable-length-"))) {
		type = read_varint(parser, object, name);
	} else if (text_consume(&name, TEXT("static-length-"))) {
		type = read_sequence(parser, object, name);
		type->length = read_length(parser, object);
	} else if (text_consume(&name, TEXT("dynamic-length-"))) {
		type = read_sequence(parser, object, name);
		type->link = read_path(parser, object, "length-field-location");
	} else if (text_is(name, "null-terminated-string")) {
		type = read_text(parser, object, CTF_STRING);
	} else if (text_is(name, "structure")) {
		type = read_structure(parser, object);
	} else if (text_is(name, "variant")) {
		type = read_variant(parser, object,
				    fragment_required(parser, object, "options", json_type_array));
	} else if (text_is(name, "optional")) {
		type = read_optional(parser, object);
	}
	return type;
}

const struct ctf_type *fragment_type(struct fragment_parser *parser, struct json_object *object,
				     const char *key)
{
	struct json_object *value = json_object_object_get(object, key), *index;

	if (json_object_is_type(value, json_type_string)) {
		if (json_object_object_get_ex(parser->aliases, json_object_get_string(value),
					      &index))
			return parser->aliased_types.items[json_object_get_uint64(index)];
		fragment_fail(parser, "the alias '%s' has not been declared",
			      json_object_get_string(value));
	}
	value = fragment_required(parser, object, key, json_type_object);
	const char *name = fragment_string(parser, value, "type", "");
	struct ctf_type *type = read_type(parser, value, text_of(name));

	if (!type) {
		fragment_fail(parser, "'%s' is no known type of field", name);
		return &blob_byte;
	}
	type->roles = read_roles(parser, value);
	return type;
}
#endif
