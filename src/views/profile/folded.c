// Folded stacks: "thread;caller;callee PERIOD", sorted, with names tidied as flame graph tools
// expect them.
#include "base/text.h"
#include "views/profile/named_tree.h"

#define FLUSH_SIZE ((size_t)128 << 10)

struct folder {
	const struct named_tree *tree;
	struct output *output;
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

static struct error *print_stacks(struct folder *folder, const struct call_node *node)
{
	size_t start = folder->stack.length;

	for (size_t i = 0; i < node->step_count; i++)
		buffer_text(&folder->stack, folder->tree->steps.items[node->steps[i]].name);
	if (node->own_samples) {
		buffer_text(&folder->out, buffer_as_text(&folder->stack));
		buffer_char(&folder->out, ' ');
		buffer_unsigned(&folder->out, node->own_period);
		buffer_char(&folder->out, '\n');
		if (folder->out.length >= FLUSH_SIZE)
			TRY(output_flush(folder->output, &folder->out));
	}
	for (size_t i = 0; i < node->child_count; i++)
		TRY(print_stacks(folder, &node->children[i]));
	folder->stack.length = start;
	return NULL;
}

static struct error *write_folded(const struct profile_output *to)
{
	static const struct naming naming = { tidy_thread, tidy_function_name, .separator = ";" };
	AUTO_NAMED_TREE tree = { 0 };

	TRY(named_tree_build(&tree, to, &naming));
	struct folder folder = { .tree = &tree, .output = to->output };
	struct error *error = print_stacks(&folder, &tree.root);

	if (!error)
		error = output_flush(to->output, &folder.out);
	buffer_deinit(&folder.stack);
	buffer_deinit(&folder.out);
	return error;
}

const struct profile_writer folded_writer = { FRAMES_BY_FUNCTION, write_folded };
