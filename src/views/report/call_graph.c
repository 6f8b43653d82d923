// Builds the tree of one row at a time, and prints it.
#include "views/report/call_graph.h"

#include "base/text.h"
#include "views/profile/call_tree.h"
#include "views/report/percent.h"

#define GRAPH_MARGIN TEXT("            ")
#define OPEN_BRANCH TEXT("|          ")
#define CLOSED_BRANCH TEXT("           ")

struct ending {
	const struct call_node *node;
	const struct trail *trail;
	size_t order;
};

// The nodes from one back to the root.
struct trail {
	const struct call_node *node;
	const struct trail *parent;
};

struct graph_printer {
	const struct tallies *tallies;
	const struct report_options *options;
	struct resolver *resolver;
	uint32_t *step_of_frame; // a step is the number of the first frame that is shown alike
	struct call_path *whole_paths; // by tally
	struct call_tree_builder builder;
	VECTOR(struct call_path) paths;
	VECTOR(struct ending) endings;
	struct buffer margin;
	struct buffer *out;
};

static bool print_place(const struct graph_printer *printer, const struct frame *frame,
			struct buffer *out)
{
	if (print_source_line(out, printer->resolver, frame, printer->options->full_source_path))
		return true;
	if (printer->options->graph.key != GRAPH_BY_ADDRESS)
		return false;
	buffer_char(out, '+');
	buffer_unsigned(out, frame->symbol_offset);
	return true;
}

static void print_step(const struct graph_printer *printer, uint32_t step, struct buffer *out)
{
	struct stack_entry entry = printer->tallies->table.frames.items[step];
	const struct frame *frame = entry.frame;

	if (!frame->symbol) {
		buffer_commit(out, put_prefixed_hex(buffer_reserve(out, 32), entry.address));
		return;
	}
	buffer_text(out, frame->symbol->name.plain);
	if (printer->options->graph.key != GRAPH_BY_FUNCTION) {
		buffer_char(out, ' ');
		if (!print_place(printer, frame, out))
			buffer_string(out, "??:0");
	}
	if (frame->is_inlined)
		buffer_string(out, " (inlined)");
}

// The stack table tells frames apart as finely as any column needs, which may be too finely here.
static void merge_frames(struct graph_printer *printer)
{
	const struct stack_table *table = &printer->tallies->table;
	enum graph_key key = printer->options->graph.key;
	struct table first_steps = { 0 };
	struct names labels = { 0 };
	AUTO_BUFFER label = { 0 };

	for (uint32_t i = 0; i < table->frames.count; i++) {
		const struct frame *frame = table->frames.items[i].frame;
		const void *identity = frame->symbol;

		printer->step_of_frame[i] = i;
		if (!frame->symbol || key == GRAPH_BY_ADDRESS)
			continue;
		if (key == GRAPH_BY_LINE || frame->is_inlined) {
			label.length = 0;
			print_step(printer, i, &label);
			identity = names_intern(&labels, buffer_as_text(&label));
		}
		const uint32_t *first = table_get(&first_steps, (uintptr_t)identity);

		if (first)
			printer->step_of_frame[i] = *first;
		else
			table_put(&first_steps, (uintptr_t)identity, &printer->step_of_frame[i]);
	}
	table_deinit(&first_steps);
	names_deinit(&labels);
}

static struct call_path *paths_of_tallies(const struct tallies *tallies)
{
	struct call_path *paths = allocate_dense(tallies->list.count, sizeof(*paths));

	for (size_t i = 0; i < tallies->list.count; i++) {
		const struct tally *tally = tallies->list.items[i];

		paths[i] =
			call_path_of(tallies->table.stacks.items[tally->stack],
				     tallies->layout->callers_first, tally->samples, tally->period);
	}
	return paths;
}

struct graph_printer *graph_printer_create(const struct tallies *tallies, struct resolver *resolver)
{
	struct graph_printer *printer = NEW(struct graph_printer);

	printer->tallies = tallies;
	printer->options = tallies->layout->options;
	printer->resolver = resolver;
	printer->step_of_frame = allocate(tallies->table.frames.count, sizeof(uint32_t));
	printer->builder.step_of_frame = printer->step_of_frame;
	printer->builder.thread_count = tallies->table.worker_count;
	printer->builder.direction = tallies->layout->callers_first ? -1 : 1;
	if (tallies->layout->with_graph) {
		merge_frames(printer);
		printer->whole_paths = paths_of_tallies(tallies);
	}
	return printer;
}

void graph_printer_destroy(struct graph_printer *printer)
{
	free(printer->step_of_frame);
	free(printer->whole_paths);
	call_tree_builder_deinit(&printer->builder);
	vector_deinit(&printer->paths);
	vector_deinit(&printer->endings);
	buffer_deinit(&printer->margin);
	free(printer);
}

static struct call_node build_tree(struct graph_printer *printer, const struct row_stacks *stacks)
{
	printer->paths.count = 0;
	vector_each(stack, stacks) {
		struct call_path path = printer->whole_paths[stack->tally];

		path.next += (ptrdiff_t)stack->skipped * printer->builder.direction;
		path.left -= stack->skipped;
		vector_push(&printer->paths, path);
	}
	arena_reset(&printer->builder.arena);
	return call_tree_build(&printer->builder, printer->paths.items, printer->paths.count);
}

// The higher address first, as perf breaks ties within a module.
static int compare_places(const void *first, const void *second, void *context)
{
	const struct graph_printer *printer = context;
	const struct stack_entry *frames = printer->tallies->table.frames.items;
	uint32_t a = ((const struct call_node *)first)->steps[0];
	uint32_t b = ((const struct call_node *)second)->steps[0];

	return frames[a].address != frames[b].address
		       ? COMPARE(frames[b].address, frames[a].address)
		       : COMPARE(a, b);
}

static int compare_periods(const void *first, const void *second, void *context)
{
	const struct call_node *a = first, *b = second;

	return a->period != b->period ? COMPARE(b->period, a->period)
				      : compare_places(a, b, context);
}

static void sort_children(struct graph_printer *printer, const struct call_node *node,
			  int (*compare)(const void *, const void *, void *))
{
	if (node->child_count > 1)
		qsort_r(node->children, node->child_count, sizeof(*node), compare, printer);
}

static size_t within_limit(const struct graph_printer *printer, size_t count)
{
	uint64_t limit = printer->options->graph.limit;

	return limit && limit < count ? (size_t)limit : count;
}

static void print_value(struct graph_printer *printer, uint64_t samples, uint64_t period,
			uint64_t total)
{
	enum graph_value value = printer->options->graph.value;

	if (value == GRAPH_PERCENT)
		print_percent(printer->out, percent_of(period, total), 0, printer->options->colour);
	else
		buffer_unsigned(printer->out, value == GRAPH_COUNT ? samples : period);
}

static void print_line(struct graph_printer *printer, uint32_t step)
{
	print_step(printer, step, printer->out);
	buffer_char(printer->out, '\n');
}

static void start_branch(struct graph_printer *printer, bool is_last, uint64_t samples,
			 uint64_t period, uint64_t total)
{
	buffer_text(printer->out, buffer_as_text(&printer->margin));
	buffer_string(printer->out, is_last ? " --" : "|--");
	print_value(printer, samples, period, total);
	buffer_string(printer->out, "--");
}

// In a fractal graph `total` is what the children share, and the rest of it is shown as "[...]".
static void print_branches(struct graph_printer *printer, const struct call_node *node,
			   uint64_t total)
{
	bool is_fractal = printer->options->graph.style == GRAPH_FRACTAL;
	uint64_t period_left = total, samples_left = node->samples - node->own_samples;
	size_t indent = printer->margin.length;
	struct buffer *out = printer->out;

	sort_children(printer, node, compare_periods);
	for (size_t i = 0; i < within_limit(printer, node->child_count); i++) {
		const struct call_node *child = &node->children[i];

		period_left -= child->period;
		samples_left -= child->samples;
		bool is_last = i + 1 == node->child_count && !(is_fractal && period_left);

		buffer_text(out, buffer_as_text(&printer->margin));
		buffer_text(out, OPEN_BRANCH);
		buffer_char(out, '\n');
		start_branch(printer, is_last, child->samples, child->period, total);
		buffer_text(&printer->margin, is_last ? CLOSED_BRANCH : OPEN_BRANCH);
		for (uint32_t step = 0; step < child->step_count; step++) {
			if (step)
				buffer_text(out, buffer_as_text(&printer->margin));
			print_line(printer, child->steps[step]);
		}
		print_branches(printer, child,
			       is_fractal ? child->period - child->own_period : total);
		printer->margin.length = indent;
	}
	if (is_fractal && period_left && period_left != total &&
	    (samples_left || printer->options->graph.value != GRAPH_COUNT)) {
		start_branch(printer, true, samples_left, period_left, total);
		buffer_string(out, "[...]\n");
	}
}

// Steps that all of a row's samples share need no percentage.
static void print_trunk(struct graph_printer *printer, const struct call_node *trunk)
{
	const struct report_options *options = printer->options;
	// The first step would only repeat a row that starts with its symbol.
	size_t first = !options->fields && options->sort &&
		       text_starts_with(text_of(options->sort), TEXT("sym"));

	for (size_t i = 0; i < within_limit(printer, trunk->step_count - first); i++) {
		buffer_text(printer->out, buffer_as_text(&printer->margin));
		if (!i) {
			buffer_string(printer->out, "|\n");
			buffer_text(printer->out, GRAPH_MARGIN);
			buffer_string(printer->out, "---");
			buffer_string(&printer->margin, "   ");
		}
		print_line(printer, trunk->steps[first + i]);
	}
}

static void print_tree(struct graph_printer *printer, const struct call_node *root,
		       uint64_t row_period, uint64_t total)
{
	size_t start = printer->out->length;

	printer->margin.length = 0;
	buffer_text(&printer->margin, GRAPH_MARGIN);
	if (root->child_count == 1 && root->children[0].period == row_period) {
		root = &root->children[0];
		print_trunk(printer, root);
	}
	print_branches(printer, root,
		       printer->options->graph.style == GRAPH_FRACTAL ? row_period : total);
	if (printer->out->length > start)
		buffer_char(printer->out, '\n');
}

static void collect_endings(struct graph_printer *printer, const struct call_node *node,
			    const struct trail *parent)
{
	struct trail *trail = ARENA_NEW(&printer->builder.arena, struct trail);

	*trail = (struct trail){ node, parent };
	sort_children(printer, node, compare_places);
	for (size_t i = 0; i < node->child_count; i++)
		collect_endings(printer, &node->children[i], trail);
	if (node->own_period && node->own_period >= printer->builder.minimum_period)
		vector_push(&printer->endings,
			    (struct ending){ node, trail, printer->endings.count });
}

static int compare_endings(const void *first, const void *second)
{
	const struct ending *a = first, *b = second;

	return a->node->own_period != b->node->own_period
		       ? COMPARE(b->node->own_period, a->node->own_period)
		       : COMPARE(a->order, b->order);
}

// Each step follows `separator`, but for the first, which follows `opening`.
static void print_trail(struct graph_printer *printer, const struct trail *trail,
			const char *opening, const char *separator)
{
	if (!trail->parent)
		return;
	print_trail(printer, trail->parent, opening, separator);
	for (size_t i = 0; i < trail->node->step_count; i++) {
		buffer_string(printer->out, i || trail->parent->parent ? separator : opening);
		print_step(printer, trail->node->steps[i], printer->out);
	}
}

// Whole stacks, one after another, the heaviest first.
static void print_list(struct graph_printer *printer, const struct call_node *root, uint64_t total)
{
	const char *separator = printer->options->separator, *flat_line = "\n                ";

	printer->endings.count = 0;
	collect_endings(printer, root, NULL);
	vector_sort(&printer->endings, compare_endings);
	for (size_t i = 0; i < within_limit(printer, printer->endings.count); i++) {
		const struct ending *ending = &printer->endings.items[i];
		const struct call_node *node = ending->node;

		if (printer->options->graph.style == GRAPH_FOLDED) {
			print_value(printer, node->own_samples, node->own_period, total);
			print_trail(printer, ending->trail, " ", separator ? separator : ";");
			buffer_char(printer->out, '\n');
		} else {
			buffer_text(printer->out, CLOSED_BRANCH);
			print_value(printer, node->samples, node->period, total);
			print_trail(printer, ending->trail, flat_line, flat_line);
			buffer_string(printer->out, "\n\n");
		}
	}
}

void print_call_graph(struct graph_printer *printer, const struct rows *rows, const struct row *row,
		      struct buffer *out)
{
	const struct graph_options *options = &printer->options->graph;
	const struct section_event *event = &rows->section->events.items[0];
	uint64_t row_period = row_sum(rows, row, 0, SUM_WITH_CHILDREN);

	printer->builder.minimum_period = graph_minimum(rows);
	printer->builder.minimum_share =
		options->style == GRAPH_FRACTAL ? options->threshold / 100 : 0;
	struct call_node root = build_tree(printer, &rows->graphs.items[row->graph - 1]);

	printer->out = out;
	if (options->style == GRAPH_FLAT || options->style == GRAPH_FOLDED)
		print_list(printer, &root, event->whole_period);
	else
		print_tree(printer, &root, row_period, event->whole_period);
}
