// Each worker binds the expression's names to a class when it first meets the class, so that an
// event costs no look-up by name. A test of a field that an event lacks is false.
#include "event/expression.h"

#include <fnmatch.h>
#include <math.h>

#include "base/text.h"
#include "event/expression_tree.h"

enum subject {
	SUBJECT_ABSENT,
	SUBJECT_PRESENT, // an event's name that matches
	SUBJECT_FIELD,
	SUBJECT_EVENT_NAME,
	SUBJECT_COMM,
	SUBJECT_CPU,
	SUBJECT_PID,
	SUBJECT_TID,
	SUBJECT_TIME,
	SUBJECT_PERIOD,
};

// What any event may be asked, unless it has a field of that name. Where the kernel's filters
// apply, "pid" is only ever a field.
static const struct {
	const char *name;
	enum subject subject;
	bool applies_to_tracepoints;
} header_names[] = {
	{ "event", SUBJECT_EVENT_NAME, true },
	{ "comm", SUBJECT_COMM, true },
	{ "COMM", SUBJECT_COMM, true },
	{ "common_comm", SUBJECT_COMM, true },
	{ "cpu", SUBJECT_CPU, true },
	{ "CPU", SUBJECT_CPU, true },
	{ "common_cpu", SUBJECT_CPU, true },
	{ "common_pid", SUBJECT_TID, true },
	{ "common_timestamp", SUBJECT_TIME, true },
	{ "pid", SUBJECT_PID, false },
	{ "tid", SUBJECT_TID, false },
	{ "period", SUBJECT_PERIOD, false },
};

struct binding {
	enum subject subject;
	const struct field *field;
	size_t *path; // the field's index, then those of members within it
	size_t depth;
};

struct bindings {
	VECTOR(const struct binding *) by_class; // one for each leaf
	struct arena arena;
};

struct expression {
	struct expression_tree tree;
	struct bindings workers[MAX_WORKERS];
};

struct trial {
	struct worker *worker;
	const struct event *event;
	const struct binding *bindings;
	const struct value *values; // decoded when first needed
};

static const struct field *find_member(const struct field *parent, struct text name)
{
	for (size_t i = 0; parent->kind >= FIELD_STRUCT && i < parent->child_count; i++)
		if (text_is(name, parent->children[i].name))
			return &parent->children[i];
	return NULL;
}

// "field" or "field.member.member"
static bool bind_field(const struct event_class *cls, const char *name, struct arena *arena,
		       struct binding *ret)
{
	struct text rest = TEXT(""), word;
	int index = class_find_field(cls, name);

	if (index < 0 && (rest = text_of(name), text_split(&rest, '.', &word)))
		index = class_find_field(cls, arena_string(arena, word));
	if (index < 0)
		return false;
	*ret = (struct binding){ SUBJECT_FIELD, &cls->fields[index],
				 ARENA_ARRAY(arena, size_t, rest.length + 1), 1 };
	ret->path[0] = (size_t)index;
	while (text_split(&rest, '.', &word)) {
		const struct field *member = find_member(ret->field, word);

		if (!member)
			return false;
		ret->path[ret->depth++] = (size_t)(member - ret->field->children);
		ret->field = member;
	}
	return true;
}

// trace-cmd writes "system/event".
static const char *with_colon(const char *pattern, struct arena *arena)
{
	char *copy = arena_string(arena, text_of(pattern)), *slash = strchr(copy, '/');

	if (slash)
		*slash = ':';
	return copy;
}

// A bare name stands for an event of any system, or for all of a system's.
static bool name_matches(const char *pattern, const struct event_class *cls, struct arena *arena)
{
	const char *name = cls->name.raw.data;

	return !fnmatch(pattern, name, 0) || !fnmatch(pattern, class_short_name(cls).data, 0) ||
	       !fnmatch(with_colon(pattern, arena), name, 0) ||
	       !fnmatch(arena_printf(arena, "%s:*", pattern), name, 0);
}

static struct binding bind_leaf(const struct node *leaf, const struct event_class *cls,
				struct arena *arena)
{
	struct binding binding;

	if (leaf->kind == NODE_EVENT)
		return (struct binding){ .subject = name_matches(leaf->subject, cls, arena)
							    ? SUBJECT_PRESENT
							    : SUBJECT_ABSENT };
	if (bind_field(cls, leaf->subject, arena, &binding))
		return binding;
	binding = (struct binding){ .subject = SUBJECT_ABSENT };
	for (size_t i = 0; i < ARRAY_LENGTH(header_names); i++)
		if (!strcmp(leaf->subject, header_names[i].name) &&
		    (header_names[i].applies_to_tracepoints || !cls->tracepoint))
			binding.subject = header_names[i].subject;
	return binding;
}

static bool order_satisfies(enum comparison comparison, int order)
{
	switch (comparison) {
	case COMPARE_EQUAL:
		return order == 0;
	case COMPARE_UNEQUAL:
		return order != 0;
	case COMPARE_AT_MOST:
		return order <= 0;
	case COMPARE_AT_LEAST:
		return order >= 0;
	case COMPARE_LESS:
		return order < 0;
	case COMPARE_GREATER:
		return order > 0;
	default:
		return false;
	}
}

static bool test_text(const struct node *leaf, struct text text, struct arena *scratch)
{
	const char *operand = leaf->operand.text;

	if (leaf->comparison != COMPARE_GLOB)
		return order_satisfies(leaf->comparison, text_compare(text, text_of(operand)));
	// As in the kernel, a leading "!" negates the pattern.
	bool negates = *operand == '!';

	return !fnmatch(operand + negates, arena_string(scratch, text), 0) != negates;
}

static bool is_numeric(const struct operand *operand)
{
	return operand->is_integer || operand->is_real || operand->cpus.count;
}

// As in C, what is not a number is unequal to everything, and neither less nor greater.
static bool test_real(const struct node *leaf, double value)
{
	if (isnan(value))
		return leaf->operand.is_real && leaf->comparison == COMPARE_UNEQUAL;
	return leaf->operand.is_real &&
	       order_satisfies(leaf->comparison, COMPARE(value, leaf->operand.real));
}

static bool test_integer(const struct node *leaf, uint64_t value, bool is_signed, unsigned bits)
{
	const struct operand *operand = &leaf->operand;
	bool is_negative = is_signed && (int64_t)value < 0;

	if (operand->cpus.count)
		return ranges_contain(&operand->cpus, value) !=
		       (leaf->comparison == COMPARE_UNEQUAL);
	if (!operand->is_integer)
		return test_real(leaf, is_negative ? (double)(int64_t)value : (double)value);
	if (leaf->comparison == COMPARE_SHARES_BITS)
		return value & operand->integer;
	// As in the kernel, -1 is an unsigned field's largest value.
	if (!is_signed && operand->is_negative && leaf->comparison <= COMPARE_UNEQUAL)
		return order_satisfies(leaf->comparison, value != low_bits(operand->integer, bits));
	return order_satisfies(leaf->comparison, is_negative != operand->is_negative
							 ? operand->is_negative - is_negative
							 : COMPARE(value, operand->integer));
}

// An array of longs against CPUS{...}
static bool test_cpu_mask(const struct node *leaf, const struct value *mask)
{
	unsigned bits = mask->field->children->bits;
	bool shares = false, differs = false;

	if (!field_is_integer(mask->field->children))
		return false;
	for (size_t cpu = 0; cpu < mask->count * bits; cpu++) {
		bool is_set = mask->items[cpu / bits].number & BIT(cpu % bits);
		bool is_listed = ranges_contain(&leaf->operand.cpus, cpu);

		shares |= is_set && is_listed;
		differs |= is_set != is_listed;
	}
	return leaf->comparison == COMPARE_SHARES_BITS ? shares
						       : order_satisfies(leaf->comparison, differs);
}

static bool test_number(const struct node *leaf, const struct value *value,
			const struct trial *trial)
{
	const struct print_context *context = &trial->worker->print;
	const struct field *field = value->field;
	struct address_name name = { TEXT(""), 0 };

	if (leaf->names_function) {
		context->name_address(context->namer, trial->event, value->number, &name);
		return test_text(leaf, name.symbol, &trial->worker->scratch);
	}
	if (is_numeric(&leaf->operand))
		return test_integer(leaf, value->number, field->kind == FIELD_SIGNED, field->bits);
	const char *label = field->kind == FIELD_BOOLEAN ? (value->number ? "true" : "false")
							 : field_label(field, value->number);

	return test_text(leaf, text_of(label ? label : ""), &trial->worker->scratch);
}

static bool test_value(const struct node *leaf, const struct value *value,
		       const struct trial *trial)
{
	if (!value->field)
		return false;
	if (field_is_integer(value->field))
		return test_number(leaf, value, trial);
	if (value->field->kind == FIELD_STRING)
		return test_text(leaf, value_text(value), &trial->worker->scratch);
	if (value->field->kind == FIELD_REAL)
		return test_real(leaf, value->real);
	if (value->field->kind == FIELD_ARRAY && leaf->operand.cpus.count)
		return test_cpu_mask(leaf, value);
	// An array passes if any element does, and a variant if the option that it holds does.
	for (size_t i = 0; value->field->kind != FIELD_STRUCT && i < value->count; i++)
		if (test_value(leaf, &value->items[i], trial))
			return true;
	return false;
}

static bool test_field(const struct node *leaf, const struct binding *binding, struct trial *trial)
{
	const struct event *event = trial->event;

	if (!event->cls->methods.decode) {
		struct value value = field_read(binding->field, event->payload,
						event->cls->big_endian, &trial->worker->scratch);

		return test_value(leaf, &value, trial);
	}
	if (!trial->values)
		trial->values = event_values(event, &trial->worker->scratch);
	const struct value *value = &trial->values[binding->path[0]];

	for (size_t i = 1; i < binding->depth && value->field; i++) {
		bool is_variant = value->field->kind == FIELD_VARIANT;
		size_t index = is_variant ? 0 : binding->path[i];

		if (index >= value->count ||
		    (is_variant &&
		     value->items->field != &value->field->children[binding->path[i]]))
			return false;
		value = &value->items[index];
	}
	return test_value(leaf, value, trial);
}

static bool test_event_name(const struct node *leaf, const struct trial *trial)
{
	const struct event_class *cls = trial->event->cls;
	bool in_full = test_text(leaf, cls->name.raw, &trial->worker->scratch);
	bool in_short = test_text(leaf, class_short_name(cls), &trial->worker->scratch);
	bool negates = leaf->comparison == COMPARE_UNEQUAL || *leaf->operand.text == '!';

	return negates ? in_full && in_short : in_full || in_short;
}

static bool test_leaf(const struct node *leaf, struct trial *trial)
{
	const struct binding *binding = &trial->bindings[leaf->number];
	const struct event *event = trial->event;

	switch (binding->subject) {
	case SUBJECT_FIELD:
		return test_field(leaf, binding, trial);
	case SUBJECT_EVENT_NAME:
		return test_event_name(leaf, trial);
	case SUBJECT_COMM:
		return event->task->is_named &&
		       test_text(leaf, event->task->comm->raw, &trial->worker->scratch);
	case SUBJECT_CPU:
		return (event->has & HAS_CPU) && test_integer(leaf, (uint64_t)event->cpu, true, 32);
	case SUBJECT_PID:
		return (event->has & HAS_PID) && test_integer(leaf, (uint64_t)event->pid, true, 32);
	case SUBJECT_TID:
		return (event->has & HAS_TID) && test_integer(leaf, (uint64_t)event->tid, true, 32);
	case SUBJECT_TIME:
		return (event->has & HAS_TIME) && test_integer(leaf, event->time, false, 64);
	case SUBJECT_PERIOD:
		return (event->has & HAS_PERIOD) && test_integer(leaf, event->period, false, 64);
	default:
		return binding->subject == SUBJECT_PRESENT;
	}
}

static bool test_node(const struct node *node, struct trial *trial)
{
	if (node->kind == NODE_NOT)
		return !test_node(node->first_child, trial);
	if (node->kind != NODE_ALL && node->kind != NODE_ANY)
		return test_leaf(node, trial);
	for (const struct node *child = node->first_child; child; child = child->next_sibling)
		if (test_node(child, trial) == (node->kind == NODE_ANY))
			return node->kind == NODE_ANY;
	return node->kind == NODE_ALL;
}

bool expression_matches(struct expression *expression, struct worker *worker,
			const struct event *event)
{
	const struct expression_tree *tree = &expression->tree;
	struct bindings *own = &expression->workers[worker->index];
	const struct binding **bindings = vector_slot(&own->by_class, event->cls->index);

	if (unlikely(!*bindings)) {
		struct binding *fresh =
			ARENA_ARRAY(&own->arena, struct binding, tree->leaves.count);

		for (size_t i = 0; i < tree->leaves.count; i++)
			fresh[i] = bind_leaf(tree->leaves.items[i], event->cls, &own->arena);
		*bindings = fresh;
	}
	return test_node(tree->root, &(struct trial){ worker, event, *bindings, NULL });
}

// NULL if the comparison makes sense for what the name is bound to.
static const char *objection_to(const struct node *leaf, const struct binding *binding)
{
	const struct operand *operand = &leaf->operand;
	const struct field *field = binding->field;
	bool is_text = binding->subject == SUBJECT_EVENT_NAME || binding->subject == SUBJECT_COMM ||
		       (field && field->kind == FIELD_STRING) || leaf->names_function;
	bool is_equality = leaf->comparison <= COMPARE_UNEQUAL,
	     is_glob = leaf->comparison == COMPARE_GLOB;

	if (binding->subject == SUBJECT_PRESENT)
		return NULL;
	if (is_text)
		return (is_equality || is_glob) && !operand->cpus.count
			       ? NULL
			       : "is text, so compare it with ==, != or ~";
	if (field && field->kind == FIELD_STRUCT)
		return "is a struct, so name one of its members after a dot";
	// Labels are compared as text, and an array or a variant as whatever it holds.
	if (field &&
	    (field->label_count || field->kind == FIELD_BOOLEAN || field->kind > FIELD_STRING))
		return NULL;
	return is_numeric(operand) && !is_glob
		       ? NULL
		       : "is a number, so compare it with a number and without ~";
}

struct check {
	const struct node *leaf;
	const char *objection; // the latest
};

static bool class_suits(const struct event_class *cls, void *context)
{
	struct check *check = context;
	AUTO_ARENA scratch = { 0 };
	struct binding binding = bind_leaf(check->leaf, cls, &scratch);

	if (cls->kind != EVENT_SAMPLE || !binding.subject)
		return false;
	check->objection = objection_to(check->leaf, &binding);
	return !check->objection;
}

// A test that no event could pass is most likely mistyped.
static struct error *check_leaf(struct expression_tree *tree, const struct node *leaf,
				const struct catalog *catalog)
{
	struct check check = {
		leaf,
		leaf->kind == NODE_EVENT
			? "names no event of the input; `crosstrace info` lists them"
			: "is a field of no event in the input; `script --json` shows the fields"
	};

	vector_each(cls, &catalog->classes)
		if (class_suits(*cls, &check))
			return NULL;
	vector_each(trace, &catalog->traces)
		if ((*trace)->any_future_class &&
		    (*trace)->any_future_class(*trace, class_suits, &check))
			return NULL;
	return expression_error(
		tree, leaf->position,
		arena_printf(&tree->arena, "\"%s\" %s", leaf->subject, check.objection));
}

struct error *expression_parse(const char *text, const struct catalog *catalog,
			       struct expression **ret)
{
	struct expression *expression = NEW(struct expression);
	struct expression_tree *tree = &expression->tree;
	struct error *error = expression_tree_parse(tree, text);

	for (size_t i = 0; !error && i < tree->leaves.count; i++)
		error = check_leaf(tree, tree->leaves.items[i], catalog);
	if (error)
		expression_destroy(expression);
	else
		*ret = expression;
	return error;
}

void expression_destroy(struct expression *expression)
{
	if (!expression)
		return;
	for (size_t i = 0; i < MAX_WORKERS; i++) {
		vector_deinit(&expression->workers[i].by_class);
		arena_deinit(&expression->workers[i].arena);
	}
	expression_tree_deinit(&expression->tree);
	free(expression);
}
