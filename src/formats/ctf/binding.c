// Unfolds types into nodes and fields, and follows the paths to lengths and selectors.
#include "formats/ctf/binding.h"

#include "base/table.h"
#include "formats/ctf/roles.h"

// The fields that a path leads to: one, or one in each option of a variant.
struct targets {
	struct ctf_node **items;
	size_t count, capacity;
};

struct error *ctf_count_fields(struct ctf_binder *binder, size_t count)
{
	binder->field_count += count;
	if (binder->field_count > CTF_MAX_FIELDS)
		return error_failed(
			"the types unfold to more than %d fields, which is the limit (CTF_MAX_FIELDS)",
			CTF_MAX_FIELDS);
	return NULL;
}

static void add_tap(struct ctf_binder *binder, struct ctf_node *node, uint16_t slot)
{
	node->taps = arena_copy(&binder->nodes, &(struct ctf_tap){ slot, node->taps },
				sizeof(struct ctf_tap));
}

void ctf_give_role(struct ctf_binder *binder, struct ctf_binding *binding, struct ctf_node *node,
		   enum ctf_role role)
{
	binding->roles[role] = node;
	node->role = role;
	add_tap(binder, node, (uint16_t)role);
}

// ---- Paths

struct ctf_node *ctf_member(const struct ctf_node *node, const char *name)
{
	for (size_t i = node ? node->child_count : 0; i--;)
		if (!strcmp(node->children[i].field->name, name))
			return &node->children[i];
	return NULL;
}

static struct ctf_node *enclosing_struct(const struct ctf_node *node)
{
	struct ctf_node *outer = node->parent;

	while (outer && outer->type->kind != CTF_STRUCT)
		outer = outer->parent;
	return outer;
}

// A path may enter an array or an optional only if it holds the field that asks, since otherwise
// the target may never have been read.
static bool follow(struct ctf_node *node, const char **names, size_t count, struct targets *found)
{
	if (!node)
		return false;
	if (node->type->kind == CTF_STRUCT && count)
		return follow(*names ? ctf_member(node, *names) : enclosing_struct(node), names + 1,
			      count - 1, found);
	if (!node->is_whole && node->child_count && node->type->kind != CTF_STRUCT) {
		struct ctf_node *inner = &node->children[node->child_count - 1];
		bool names_option = count && *names && !strcmp(*names, inner->field->name);

		// Only CTF 1.8 names the option.
		return follow(inner, names, count, found) ||
		       (names_option && follow(inner, names + 1, count - 1, found));
	}
	if (node->type->kind == CTF_VARIANT && node->is_whole && !node->type->is_optional) {
		for (size_t i = 0; i < node->child_count; i++)
			if (!follow(&node->children[i], names, count, found))
				return false;
		return node->child_count;
	}
	if (count || !ctf_is_integer(node))
		return false;
	vector_push(found, node);
	return true;
}

static bool follow_from(struct ctf_node *start, const struct ctf_path *path, struct targets *found)
{
	found->count = 0;
	return follow(start, path->names, path->name_count, found);
}

// A relative path is tried from each enclosing structure, and then in each earlier scope.
static bool find_targets(const struct ctf_binding *binding, const struct ctf_node *node,
			 struct targets *found)
{
	const struct ctf_path *path = node->type->link;

	if (path->is_absolute)
		return follow_from(binding->roots[path->scope], path, found);
	for (struct ctf_node *outer = enclosing_struct(node); outer;
	     outer = enclosing_struct(outer))
		if (follow_from(outer, path, found))
			return true;
	for (size_t scope = node->scope; scope--;)
		if (follow_from(binding->roots[scope], path, found))
			return true;
	return false;
}

static struct error *take_slot(uint16_t *count, int first, int end, uint16_t *ret)
{
	if (first + *count == end)
		return error_failed(
			"more than %d lengths and selectors here, which is the limit (CTF_MAX_SLOTS)",
			end - first);
	*ret = (uint16_t)(first + (*count)++);
	return NULL;
}

static struct error *new_slot(struct ctf_binder *binder, enum ctf_scope scope, uint16_t *ret)
{
	if (scope == CTF_PACKET_HEADER)
		return take_slot(&binder->trace_slot_count, CTF_TRACE_SLOTS, CTF_STREAM_SLOTS, ret);
	if (scope <= CTF_STREAM_CONTEXT)
		return take_slot(&binder->stream_slot_count, CTF_STREAM_SLOTS, CTF_EVENT_SLOTS,
				 ret);
	return take_slot(&binder->event_slot_count, CTF_EVENT_SLOTS, CTF_MAX_SLOTS, ret);
}

static struct error *connect(struct ctf_binder *binder, struct ctf_node *node,
			     const struct targets *targets)
{
	struct ctf_node *first = targets->items[0];

	if (targets->count == 1 && first->own_slot) {
		node->source = first->own_slot;
		return NULL;
	}
	TRY(new_slot(binder, first->scope, &node->source));
	if (targets->count == 1)
		first->own_slot = node->source;
	vector_each(target, targets) {
		add_tap(binder, *target, node->source);
		(*target)->is_referred_to = true;
	}
	return ctf_count_fields(binder, targets->count - 1);
}

static bool is_declared_as(const void *option, const void *label)
{
	return !strcmp(((const struct ctf_member *)option)->declared_name, label);
}

static bool is_named(const void *option, const void *label)
{
	return !strcmp(((const struct ctf_member *)option)->name, label);
}

static uint64_t hash_name(const char *name)
{
	return hash_text(text_of(name + strspn(name, "_")));
}

// In CTF 1.8 a label chooses the option of its name, with or without the option's underscore.
static struct error *choose_by_labels(struct ctf_binder *binder, struct ctf_node *node,
				      const struct field *selector)
{
	const struct ctf_member *members = node->type->members;
	struct table options = { 0 };

	if (!selector->label_count)
		return error_failed("its selector '%s' is not an enumeration", selector->name);
	TRY(ctf_count_fields(binder, selector->label_count));
	struct ctf_choice *choices =
		ARENA_ARRAY(&binder->metadata->arena, struct ctf_choice, selector->label_count);

	for (size_t i = 0; i < node->type->member_count; i++)
		table_add(&options, hash_name(members[i].name), (void *)&members[i]);
	for (size_t i = 0; i < selector->label_count; i++) {
		const struct label *label = &selector->labels[i];
		uint64_t hash = hash_name(label->name);
		const struct ctf_member *option =
			table_find(&options, hash, is_declared_as, label->name);

		if (!option)
			option = table_find(&options, hash, is_named, label->name);
		if (option)
			choices[node->choice_count++] =
				(struct ctf_choice){ label->first, label->last,
						     (size_t)(option - members) };
	}
	node->choices = choices;
	table_deinit(&options);
	return NULL;
}

static struct error *link_to_targets(struct ctf_binder *binder, struct ctf_binding *binding,
				     struct ctf_node *node, struct targets *targets)
{
	const struct ctf_path *path = node->type->link;

	if (!find_targets(binding, node, targets)) {
		const char *last = path->name_count ? path->names[path->name_count - 1] : NULL;

		return error_failed("it depends on '%s', which is no integer that comes before it",
				    last ? last : "");
	}
	const struct ctf_node *target = targets->items[0];

	binding->reads_outer_slots |=
		node->scope >= CTF_STREAM_CONTEXT && target->scope < CTF_STREAM_CONTEXT;
	if (node->type->kind == CTF_VARIANT && binder->metadata->version == 1)
		TRY(choose_by_labels(binder, node, target->field));
	return connect(binder, node, targets);
}

static struct error *link_node(struct ctf_binder *binder, struct ctf_binding *binding,
			       struct ctf_node *node)
{
	if (!node->type->link)
		return node->type->kind == CTF_VARIANT ? error_failed("it has no selector") : NULL;
	struct targets targets = { 0 };
	struct error *error = link_to_targets(binder, binding, node, &targets);

	vector_deinit(&targets);
	return error;
}

// ---- Unfolding

static struct field describe(const struct ctf_type *type, const char *name)
{
	static const enum field_kind kinds[] = {
		[CTF_STRING] = FIELD_STRING,   [CTF_TEXT] = FIELD_STRING,
		[CTF_ARRAY] = FIELD_ARRAY,     [CTF_STRUCT] = FIELD_STRUCT,
		[CTF_VARIANT] = FIELD_VARIANT,
	};
	struct field field = type->number;

	field.name = name;
	if (type->kind > CTF_VARINT)
		field.kind = kinds[type->kind];
	if (type->kind == CTF_ARRAY && type->length <= UINT32_MAX)
		field.length = (uint32_t)type->length;
	return field;
}

static struct error *unfold(struct ctf_binder *binder, struct ctf_binding *binding,
			    struct ctf_node *node, unsigned depth)
{
	const struct ctf_type *type = node->type;

	if (depth > CTF_MAX_NESTING)
		return error_failed(CTF_TOO_DEEP, CTF_MAX_NESTING);
	TRY(ctf_count_fields(binder, type->member_count));
	struct field *fields =
		ARENA_ARRAY(&binder->metadata->arena, struct field, type->member_count);

	node->choices = type->choices;
	node->choice_count = type->choice_count;
	TRY(error_within(link_node(binder, binding, node), "field '%s'", node->field->name));
	node->children = ARENA_ARRAY(&binder->nodes, struct ctf_node, type->member_count);
	node->field->children = fields;
	node->field->child_count = type->member_count;
	for (size_t i = 0; i < type->member_count; i++) {
		fields[i] = describe(type->members[i].type, type->members[i].name);
		node->children[node->child_count++] = (struct ctf_node){
			.type = type->members[i].type,
			.field = &fields[i],
			.scope = node->scope,
			.parent = node,
		};
		TRY(unfold(binder, binding, &node->children[i], depth + 1));
	}
	node->is_whole = true;
	ctf_find_format_roles(binder, binding, node);
	return NULL;
}

struct error *ctf_bind(struct ctf_binder *binder, struct ctf_binding *binding, enum ctf_scope scope,
		       const struct ctf_type *type)
{
	if (!type)
		return NULL;
	struct ctf_node *root = ARENA_NEW(&binder->nodes, struct ctf_node);

	*root = (struct ctf_node){ type, ARENA_NEW(&binder->nodes, struct field), .scope = scope };
	*root->field = describe(type, "");
	binding->roots[scope] = root;
	return unfold(binder, binding, root, 0);
}
