// Folded stacks: "thread;caller;callee PERIOD", sorted, with names tidied as flame graph tools
// expect them.
#include "base/text.h"
#include "views/flush.h"
#include "views/profile/named_tree.h"

// Either the line that ends with a node, or all the lines that go on from it.
struct item {
	const struct call_node *node;
	struct text name;  // of the node's first step
	bool is_continued; // whether a semicolon follows that name
	bool is_own_line;
};

struct folder {
	const struct named_tree *tree;
	struct output *output;
	VECTOR(struct item) items; // of each node from the root to the current one
	struct buffer stack, out;
};

static void tidy_thread(struct buffer *name)
{
	for (size_t i = 0; i < name->length; i++)
		if (name->data[i] == ' ' || name->data[i] == ';')
			name->data[i] = name->data[i] == ' ' ? '_' : ':';
}

// Where the parameters start. The parentheses of "net/http.(*Client).Do" hold none.
static size_t length_without_parameters(const char *name)
{
	const char *receiver = strstr(name, ".(");
	const char *parenthesis = name;

	if (receiver && strstr(receiver, ")."))
		return strlen(name);
	while (*(parenthesis = strchrnul(parenthesis, '(')) &&
	       (parenthesis == name ||
		text_starts_with(text_of(parenthesis), TEXT("(anonymous namespace)"))))
		parenthesis++;
	return (size_t)(parenthesis - name);
}

void tidy_function_name(struct buffer *name)
{
	char *text = buffer_terminate(name);
	bool is_java_class = text[0] == 'L' && strchr(text, '/') && strchr(text, ';');
	size_t length = length_without_parameters(text);

	name->length = 0;
	for (size_t i = is_java_class; i < length; i++)
		if (text[i] != '"' && text[i] != '\'')
			text[name->length++] = (char)(text[i] == ';' ? ':' : text[i]);
}

static int byte_after(const struct item *item, size_t length)
{
	if (length < item->name.length)
		return (uint8_t)item->name.data[length];
	return item->is_continued ? ';' : -1;
}

// Lines are sorted as text, in which "f.cold" comes between "f" and "f;g".
static int compare_items(const void *first, const void *second)
{
	const struct item *a = first, *b = second;
	size_t shared = MIN(a->name.length, b->name.length);
	int order = memcmp(a->name.data, b->name.data, shared);

	if (!order)
		order = byte_after(a, shared) - byte_after(b, shared);
	return order ? order : b->is_own_line - a->is_own_line;
}

static void list_items(struct folder *folder, const struct call_node *parent)
{
	size_t first = folder->items.count;

	for (size_t i = 0; i < parent->child_count; i++) {
		const struct call_node *node = &parent->children[i];
		struct text name = named_tree_step(folder->tree, node, 0)->name;

		if (node->own_samples)
			vector_push(&folder->items,
				    (struct item){ node, name, node->step_count > 1, true });
		if (node->child_count)
			vector_push(&folder->items, (struct item){ node, name, true, false });
	}
	if (folder->items.count > first + 1)
		qsort(&folder->items.items[first], folder->items.count - first, sizeof(struct item),
		      compare_items);
}

static struct error *print_line(struct folder *folder, uint64_t period)
{
	buffer_text(&folder->out, buffer_as_text(&folder->stack));
	folder->out.data[folder->out.length - 1] = ' ';
	buffer_unsigned(&folder->out, period);
	buffer_char(&folder->out, '\n');
	return flush_if_full(folder->output, &folder->out);
}

static struct error *print_children(struct folder *folder, const struct call_node *parent)
{
	size_t first = folder->items.count, start = folder->stack.length;

	list_items(folder, parent);
	for (size_t i = first; i < folder->items.count; i++) {
		struct item item = folder->items.items[i];

		for (size_t step = 0; step < item.node->step_count; step++) {
			buffer_text(&folder->stack,
				    named_tree_step(folder->tree, item.node, step)->name);
			buffer_char(&folder->stack, ';');
		}
		TRY(item.is_own_line ? print_line(folder, item.node->own_period)
				     : print_children(folder, item.node));
		folder->stack.length = start;
	}
	folder->items.count = first;
	return NULL;
}

static struct error *write_folded(const struct profile_output *to)
{
	static const struct naming naming = { tidy_thread, tidy_function_name, .least_share = 0 };
	AUTO_NAMED_TREE tree = { 0 };

	TRY(named_tree_build(&tree, to, &naming));
	struct folder folder = { .tree = &tree, .output = to->output };
	struct error *error = print_children(&folder, &tree.root);

	if (!error)
		error = output_flush(to->output, &folder.out);
	vector_deinit(&folder.items);
	buffer_deinit(&folder.stack);
	buffer_deinit(&folder.out);
	return error;
}

const struct profile_writer folded_writer = { FRAMES_BY_FUNCTION, .write = write_folded };
