// The grammar, from the loosest binding to the tightest:
//
//   a : b    both; for "EVENTS: TEST", as trace-cmd has it
//   a , b    either
//   a || b
//   a && b
//   !a   (a)   FIELD COMPARISON VALUE   EVENT
#include "event/expression_tree.h"

#include <ctype.h>

#include "base/pointing.h"
#include "base/text.h"

// In the order of enum comparison, which has each mark before those that start it.
static const char *const comparison_marks[] = { "==", "!=", "<=", ">=", "<", ">", "&", "~" };

struct scanner {
	struct expression_tree *tree;
	struct text rest;
	unsigned depth;
};

struct error *expression_error(const struct expression_tree *tree, size_t position,
			       const char *message)
{
	return error_pointing_at(error_usage("--filter, character %zu: %s", position + 1, message),
				 tree->text, tree->text + position);
}

static size_t position_of(const struct scanner *scanner)
{
	return (size_t)(scanner->rest.data - scanner->tree->text);
}

static struct error *expected(const struct scanner *scanner, const char *what)
{
	return expression_error(scanner->tree, position_of(scanner),
				arena_printf(&scanner->tree->arena, "expected %s", what));
}

static void skip_blanks(struct scanner *scanner)
{
	scanner->rest = text_after(scanner->rest, strspn(scanner->rest.data, " \t\n"));
}

static bool accept_mark(struct scanner *scanner, const char *mark)
{
	bool is_there = text_consume(&scanner->rest, text_of(mark));

	skip_blanks(scanner);
	return is_there;
}

static char *take(struct scanner *scanner, size_t length)
{
	char *word =
		arena_string(&scanner->tree->arena, (struct text){ scanner->rest.data, length });

	scanner->rest = text_after(scanner->rest, length);
	skip_blanks(scanner);
	return word;
}

static struct error *parse_cpus(struct scanner *scanner, struct operand *operand)
{
	struct ranges *cpus = &operand->cpus;

	cpus->items = ARENA_ARRAY(&scanner->tree->arena, struct range, scanner->rest.length + 1);
	do {
		if (!text_consume_range(&scanner->rest, 10, &cpus->items[cpus->count++]))
			return expected(scanner, "a CPU, or a range of them such as 0-3");
		skip_blanks(scanner);
	} while (accept_mark(scanner, ","));
	return accept_mark(scanner, "}") ? NULL : expected(scanner, "\"}\"");
}

static struct error *parse_operand(struct scanner *scanner, struct operand *operand)
{
	char quote[] = { scanner->rest.data[0], '\0' }, *end;

	operand->text = "";
	if (accept_mark(scanner, "CPUS{"))
		return parse_cpus(scanner, operand);
	if (*quote == '"' || *quote == '\'') {
		const char *closing = strchr(scanner->rest.data + 1, *quote);

		if (!closing)
			return expected(scanner, "a quote to match this one");
		scanner->rest = text_after(scanner->rest, 1);
		operand->text = take(scanner, (size_t)(closing - scanner->rest.data));
		accept_mark(scanner, quote);
		return NULL;
	}
	operand->text = take(scanner, strcspn(scanner->rest.data, " \t\n()&|,=<>\"'"));
	struct text digits = text_of(operand->text);

	if (!digits.length)
		return expected(scanner, "a value");
	operand->is_negative = text_consume(&digits, TEXT("-"));
	operand->is_integer = text_to_unsigned(digits, 0, &operand->integer) &&
			      (!operand->is_negative || operand->integer <= BIT(63));
	operand->is_negative &= operand->integer != 0;
	operand->integer = operand->is_negative ? -operand->integer : operand->integer;
	operand->real = strtod(operand->text, &end);
	operand->is_real = !*end && isdigit((unsigned char)end[-1]);
	return NULL;
}

static struct node *node_create(struct scanner *scanner, enum node_kind kind)
{
	struct node *node = ARENA_NEW(&scanner->tree->arena, struct node);

	node->kind = kind;
	return node;
}

static bool accept_comparison(struct scanner *scanner, enum comparison *ret)
{
	if (text_starts_with(scanner->rest, TEXT("&&")))
		return false;
	for (*ret = 0; *ret < ARRAY_LENGTH(comparison_marks); ++*ret)
		if (accept_mark(scanner, comparison_marks[*ret]))
			return true;
	return false;
}

static bool remove_suffix(char *name, struct text suffix)
{
	bool has_it = text_ends_with(text_of(name), suffix);

	if (has_it)
		name[strlen(name) - suffix.length] = '\0';
	return has_it;
}

// A colon belongs to a name, as in "sched:sched_switch", unless a test follows it.
static size_t name_length(const char *text)
{
	const char *const stops = " \t\n()&|,=<>!~:\"'";
	size_t length = strcspn(text, stops);

	while (length && text[length] == ':') {
		size_t second = strcspn(text + length + 1, stops), whole = length + 1 + second;
		const char *after = text + whole + strspn(text + whole, " \t\n");

		if (!second ||
		    !(strchr(":,)|", *after) || text_starts_with(text_of(after), TEXT("&&"))))
			break;
		length = whole;
	}
	return length;
}

static struct error *parse_leaf(struct scanner *scanner, struct node **ret)
{
	struct node *node = *ret = node_create(scanner, NODE_EVENT);

	node->position = position_of(scanner);
	node->number = scanner->tree->leaves.count;
	vector_push(&scanner->tree->leaves, node);
	char *name = take(scanner, name_length(scanner->rest.data));

	node->subject = name;
	if (!*name)
		return expected(scanner, "the name of a field or an event");
	if (!accept_comparison(scanner, &node->comparison))
		return NULL;
	node->kind = NODE_COMPARISON;
	remove_suffix(name, TEXT(".ustring"));
	node->names_function = remove_suffix(name, TEXT(".function"));
	return parse_operand(scanner, &node->operand);
}

static struct error *parse_list(struct scanner *scanner, struct node **ret);

static struct error *parse_unary(struct scanner *scanner, struct node **ret)
{
	struct node *child = NULL;

	if (++scanner->depth > MAX_FILTER_DEPTH)
		return expected(scanner,
				arena_printf(&scanner->tree->arena,
					     "nesting within the limit of %d (MAX_FILTER_DEPTH)",
					     MAX_FILTER_DEPTH));
	if (accept_mark(scanner, "!")) {
		TRY(parse_unary(scanner, &child));
		*ret = node_create(scanner, NODE_NOT);
		(*ret)->first_child = child;
	} else if (accept_mark(scanner, "(")) {
		TRY(parse_list(scanner, ret));
		if (!accept_mark(scanner, ")"))
			return expected(scanner, "\"&&\", \"||\" or \")\"");
	} else {
		TRY(parse_leaf(scanner, ret));
	}
	scanner->depth--;
	return NULL;
}

static const struct {
	const char *mark;
	enum node_kind kind;
} levels[] = { { ":", NODE_ALL }, { ",", NODE_ANY }, { "||", NODE_ANY }, { "&&", NODE_ALL } };

static struct error *parse_level(struct scanner *scanner, size_t level, struct node **ret)
{
	struct node *last = NULL, *next = NULL;

	if (level == ARRAY_LENGTH(levels))
		return parse_unary(scanner, ret);
	TRY(parse_level(scanner, level + 1, &last));
	*ret = last;
	for (bool is_first = true; accept_mark(scanner, levels[level].mark); is_first = false) {
		if (is_first) {
			*ret = node_create(scanner, levels[level].kind);
			(*ret)->first_child = last;
		}
		TRY(parse_level(scanner, level + 1, &next));
		last->next_sibling = next;
		last = next;
	}
	return NULL;
}

static struct error *parse_list(struct scanner *scanner, struct node **ret)
{
	return parse_level(scanner, 0, ret);
}

struct error *expression_tree_parse(struct expression_tree *tree, const char *text)
{
	struct node *root = NULL;

	tree->text = arena_string(&tree->arena, text_of(text));
	struct scanner scanner = { tree, text_of(tree->text), 0 };

	skip_blanks(&scanner);
	TRY(parse_list(&scanner, &root));
	tree->root = root;
	if (text_starts_with(scanner.rest, TEXT("=")))
		return expected(&scanner, "\"==\"");
	return scanner.rest.length ? expected(&scanner, "a comparison, \"&&\" or \"||\"") : NULL;
}

void expression_tree_deinit(struct expression_tree *tree)
{
	vector_deinit(&tree->leaves);
	arena_deinit(&tree->arena);
}
