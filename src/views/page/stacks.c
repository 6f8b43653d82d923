// Stacks are sorted, outermost function first, so that each is written as how much it shares with
// the one before, and the rest.
#include "views/page/stacks.h"

#include "base/escape.h"
#include "views/page/payload.h"
#include "views/profile/profile.h"

#define LEFT_OUT_FUNCTION 0 // stands for the callers of a stack that was shortened

struct function {
	const struct name *name;
	const struct module *module;
	const struct symbol *symbol; // tells static functions of one name apart; NULL if inlined
	uint32_t number;
};

struct path {
	const struct numbered_stack *stack;
	uint64_t samples;
	bool is_shortened;
};

static bool function_matches(const void *first, const void *second)
{
	const struct function *a = first, *b = second;

	return a->name == b->name && a->module == b->module && a->symbol == b->symbol;
}

static void describe_function(struct buffer *payload, const struct name *name,
			      const struct frame *frame)
{
	const char *kind = !frame->symbol ? "unnamed" : frame->is_kernel ? "kernel" : "user";

	buffer_string(payload, ",{\"name\":");
	buffer_json_string(payload, name->plain);
	buffer_string(payload, ",\"binary\":");
	buffer_json_string(payload, frame->module ? frame->module->short_name.plain : TEXT(""));
	buffer_printf(payload, ",\"kind\":\"%s\"}", kind);
}

// Returns each frame's function. A module's frames without a name are one function.
static uint32_t *describe_functions(struct buffer *payload, const struct stack_table *table)
{
	uint32_t *numbers = allocate(table->frames.count, sizeof(*numbers));
	CLEANUP(names_deinit) struct names names = { 0 };
	CLEANUP(table_deinit) struct table known = { 0 };
	AUTO_BUFFER text = { 0 };

	payload_begin_list(payload, "functions");
	buffer_string(payload, "{\"name\":\"[rare stacks]\",\"binary\":\"\",\"kind\":\"unnamed\"}");
	for (size_t i = 0; i < table->frames.count; i++) {
		const struct frame *frame = table->frames.items[i].frame;

		text.length = 0;
		frame_function_name(&text, frame);
		struct function key = { names_intern(&names, buffer_as_text(&text)), frame->module,
					frame->is_inlined ? NULL : frame->symbol,
					(uint32_t)known.count + 1 };
		uint64_t hash = hash_combine((uintptr_t)key.name, (uintptr_t)key.module);
		struct function *function = table_find(&known, hash, function_matches, &key);

		if (!function) {
			function = arena_copy(&names.arena, &key, sizeof(key));
			table_add(&known, hash, function);
			describe_function(payload, key.name, frame);
		}
		numbers[i] = function->number;
	}
	payload_end_list(payload);
	return numbers;
}

static uint32_t depth_of(const struct path *path)
{
	return path->is_shortened ? 2 : path->stack->depth;
}

static uint32_t function_at(const struct path *path, uint32_t level, const uint32_t *functions)
{
	return path->is_shortened && !level
		       ? LEFT_OUT_FUNCTION
		       : functions[path->stack->frames[depth_of(path) - 1 - level]];
}

static uint32_t shared_depth(const struct path *a, const struct path *b, const uint32_t *functions)
{
	uint32_t level = 0, most = MIN(depth_of(a), depth_of(b));

	while (level < most && function_at(a, level, functions) == function_at(b, level, functions))
		level++;
	return level;
}

static int compare_functions(const void *a, const void *b, void *functions)
{
	uint32_t level = shared_depth(a, b, functions);

	if (level == depth_of(a) || level == depth_of(b))
		return COMPARE(depth_of(a), depth_of(b));
	return COMPARE(function_at(a, level, functions), function_at(b, level, functions));
}

// Ties are scattered, so that no part of the recording loses more stacks than another.
static int compare_samples(const void *first, const void *second)
{
	const struct path *a = first, *b = second;

	return a->samples != b->samples
		       ? COMPARE(b->samples, a->samples)
		       : COMPARE(hash_integer(a->stack->number), hash_integer(b->stack->number));
}

static void shorten_rare_paths(struct path *paths, size_t count, const struct bins *samples)
{
	uint64_t frame_count = 0;

	vector_each(row, &samples->rows)
		paths[(uint32_t)row->series->key].samples += row->count;
	qsort(paths, count, sizeof(*paths), compare_samples);
	for (size_t i = 0; i < count; i++) {
		frame_count += paths[i].stack->depth;
		paths[i].is_shortened = paths[i].stack->depth > 2 &&
					(i >= PAGE_MAX_STACKS || frame_count > PAGE_MAX_FRAMES);
	}
}

void describe_stacks(struct buffer *payload, const struct stack_table *table, struct bins *samples)
{
	size_t count = table->stacks.count;
	AUTO_FREE uint32_t *functions = describe_functions(payload, table);
	AUTO_FREE uint32_t *numbers = allocate(count, sizeof(*numbers));
	AUTO_FREE struct path *paths = allocate(count, sizeof(*paths));
	column shared = { 0 }, added = { 0 }, steps = { 0 };

	for (size_t i = 0; i < count; i++)
		paths[i].stack = table->stacks.items[i];
	shorten_rare_paths(paths, count, samples);
	qsort_r(paths, count, sizeof(*paths), compare_functions, functions);
	for (const struct path *path = paths; path < paths + count; path++) {
		uint32_t level = path > paths ? shared_depth(path - 1, path, functions) : 0;

		if (path == paths || level < depth_of(path)) {
			vector_push(&shared, level);
			vector_push(&added, depth_of(path) - level);
		}
		for (; level < depth_of(path); level++)
			vector_push(&steps, function_at(path, level, functions));
		numbers[path->stack->number] = (uint32_t)shared.count - 1;
	}
	payload_add_column(payload, "stacks.shared", &shared);
	payload_add_column(payload, "stacks.added", &added);
	payload_add_column(payload, "stacks.functions", &steps);
	bins_renumber(samples, numbers);
}
