// Charges each tally to its own row and, with --children, once to the row of each caller.
#include "views/report/rows.h"

#include "base/text.h"

// Tallies with the same words differ only in their frames, so they share their callers' rows.
struct context {
	const struct tally *example;
	struct table rows_by_frame;
};

struct row_maker {
	struct section *section;
	const struct tallies *tallies;
	const struct layout *layout;
	struct resolver *resolver;
	struct table rows, contexts;
	struct cell *cells;   // of the row that is being looked for
	struct buffer *texts; // one for each of those
	const struct tally *tally;
};

static const struct frame no_frame;

static struct stack_entry numbered_frame(const struct row_maker *maker, uint32_t number)
{
	return number == NO_FRAME ? (struct stack_entry){ 0, &no_frame }
				  : maker->tallies->table.frames.items[number];
}

static int compare_cells(const struct cell *a, const struct cell *b)
{
	if (a->rank != b->rank)
		return COMPARE(a->rank, b->rank);
	int order = a->text.data == b->text.data ? COMPARE(a->text.length, b->text.length)
						 : text_compare(a->text, b->text);

	return order ? order : COMPARE(a->variant, b->variant);
}

static bool row_matches(const void *item, const void *key)
{
	const struct row *row = item;
	const struct row_maker *maker = key;

	for (size_t i = 0; i < maker->layout->keys.count; i++)
		if (compare_cells(&row->cells[i], &maker->cells[i]))
			return false;
	return true;
}

// Fills the maker's cells, and returns their hash.
static uint64_t describe_row(struct row_maker *maker, struct stack_entry own, char level)
{
	const struct tally *tally = maker->tally;
	struct subject subject = {
		.options = maker->layout->options,
		.trace = tally->cls->trace,
		.resolver = maker->resolver,
		.level = level,
		.last_comm = tally->thread->last_comm,
	};
	uint64_t hash = 0;

	for (size_t i = 0; i < maker->layout->keys.count; i++) {
		const struct column *column = maker->layout->keys.items[i];
		struct cell *cell = &maker->cells[i];

		subject.column = column;
		subject.word = column->key->read ? tally->words[column->word] : (union word){ 0 };
		subject.entry = column->key->traits & KEY_OTHER_FRAME
					? numbered_frame(maker, tally->other_frame)
					: own;
		subject.is_recorded = subject.entry.frame != &no_frame;
		*cell = (struct cell){ 0 };
		maker->texts[i].length = 0;
		column->key->describe(&subject, cell, &maker->texts[i]);
		if (!cell->text.data)
			cell->text = buffer_as_text(&maker->texts[i]);
		hash = hash_combine(hash + cell->rank + cell->variant,
				    hash_bytes(bytes_of_text(cell->text)));
	}
	return hash;
}

static struct row *find_row(struct row_maker *maker, struct stack_entry own, char level)
{
	struct section *section = maker->section;
	size_t cell_count = maker->layout->keys.count;
	uint64_t hash = describe_row(maker, own, level);
	struct row *row = table_find(&maker->rows, hash, row_matches, maker);

	if (row)
		return row;
	row = arena_zeroed(&section->arena,
			   sizeof(*row) + section->events.count * sizeof(struct sums));
	row->cells = arena_copy(&section->arena, maker->cells, cell_count * sizeof(struct cell));
	for (size_t i = 0; i < cell_count; i++)
		if (row->cells[i].text.data == maker->texts[i].data)
			row->cells[i].text.data = arena_string(&section->arena, row->cells[i].text);
	table_add(&maker->rows, hash, row);
	vector_push(&section->rows, row);
	return row;
}

static bool context_matches(const void *item, const void *key)
{
	const struct tally *example = ((const struct context *)item)->example;
	const struct row_maker *maker = key;

	return example->cls == maker->tally->cls &&
	       !memcmp(example->words, maker->tally->words,
		       maker->layout->readers.count * sizeof(union word));
}

static struct context *find_context(struct row_maker *maker)
{
	uint64_t hash =
		hash_bytes((struct bytes){ (const uint8_t *)maker->tally->words,
					   maker->layout->readers.count * sizeof(union word) });
	struct context *context = table_find(&maker->contexts, hash, context_matches, maker);

	if (!context) {
		context = ARENA_NEW(&maker->section->arena, struct context);
		context->example = maker->tally;
		table_add(&maker->contexts, hash, context);
	}
	return context;
}

static void add_stack(struct row *row, uint32_t tally, uint32_t skipped, uint32_t depth)
{
	vector_push(&row->stacks, (struct row_stack){ tally, skipped });
	row->deepest_stack = MAX(row->deepest_stack, depth - skipped);
}

static void charge_callers(struct row_maker *maker, uint32_t index, size_t event, char level)
{
	const struct layout *layout = maker->layout;
	const struct numbered_stack *stack =
		maker->tallies->table.stacks.items[maker->tally->stack];
	struct context *context = find_context(maker);

	for (uint32_t i = 0; i < stack->depth; i++) {
		uint32_t number = stack->frames[layout->callers_first ? stack->depth - 1 - i : i];
		struct stack_entry entry = numbered_frame(maker, number);
		struct row *row = table_get(&context->rows_by_frame, number);

		// An address outside every mapping takes the level of the one before it.
		if (entry.frame->module)
			level = entry.frame->is_kernel ? 'k' : '.';
		if (!row) {
			row = find_row(maker, entry, level);
			table_add(&context->rows_by_frame, hash_integer(number), row);
		}
		if (row->last_tally == index + 1)
			continue;
		row->last_tally = index + 1;
		row->sums[event].of[SUM_WITH_CHILDREN] += maker->tally->period;
		if (layout->with_graph && !event)
			add_stack(row, index, i, stack->depth);
	}
}

static void charge_tally(struct row_maker *maker, uint32_t index, size_t event)
{
	static const struct {
		char level;
		enum sum sum;
	} modes[] = {
		[MODE_UNKNOWN] = { 'H', SUM_NONE },
		[MODE_KERNEL] = { 'k', SUM_KERNEL },
		[MODE_USER] = { '.', SUM_USER },
		[MODE_HYPERVISOR] = { 'H', SUM_NONE },
		[MODE_GUEST_KERNEL] = { 'g', SUM_GUEST_KERNEL },
		[MODE_GUEST_USER] = { 'u', SUM_GUEST_USER },
	};
	const struct tally *tally = maker->tally = maker->tallies->list.items[index];
	size_t mode = tally->mode < ARRAY_LENGTH(modes) ? tally->mode : MODE_UNKNOWN;
	struct stack_entry own = numbered_frame(maker, tally->own_frame);
	uint32_t depth = maker->tallies->table.stacks.items[tally->stack]->depth;

	// perf shows a sample's own address within its module, and a caller's as it was recorded.
	if (maker->layout->mode != REPORT_BRANCHES)
		own.address = own.frame->address;
	struct row *row = find_row(maker, own, modes[mode].level);
	uint64_t *sums = row->sums[event].of;

	sums[SUM_SAMPLES] += tally->samples;
	sums[SUM_PERIOD] += tally->period;
	sums[SUM_WITH_CHILDREN] += tally->period;
	sums[modes[mode].sum] += tally->period;
	row->last_tally = index + 1;
	if (depth && maker->layout->with_graph && !event)
		add_stack(row, index, 0, depth);
	if (depth && maker->layout->with_children)
		charge_callers(maker, index, event, modes[mode].level);
}

// The greater first. The events of a group break each other's ties.
static int compare_sums(const struct row_maker *maker, const struct row *a, const struct row *b,
			enum sum sum)
{
	size_t count = maker->section->events.count;
	uint64_t first = maker->layout->options->group_sort_index;
	int order = first < count ? COMPARE(b->sums[first].of[sum], a->sums[first].of[sum]) : 0;

	for (size_t i = 0; i < count && !order; i++)
		order = COMPARE(b->sums[i].of[sum], a->sums[i].of[sum]);
	if (order || sum != SUM_WITH_CHILDREN)
		return order;
	// A caller goes above a callee that has all of its samples.
	order = COMPARE(a->deepest_stack, b->deepest_stack);
	return maker->layout->callers_first ? -order : order;
}

static int compare_rows(const void *first, const void *second, void *context)
{
	const struct row *a = *(struct row *const *)first, *b = *(struct row *const *)second;
	const struct row_maker *maker = context;

	vector_each(item, &maker->layout->precedence) {
		const struct sort_key *key = (*item)->key;
		size_t cell = (*item)->cell;
		int order = key->sum ? compare_sums(maker, a, b, key->sum)
				     : compare_cells(&a->cells[cell], &b->cells[cell]);

		if (order)
			return key->traits & KEY_DESCENDING ? -order : order;
	}
	return 0;
}

void section_make_rows(struct section *section, const struct tallies *tallies,
		       struct resolver *resolver)
{
	size_t cell_count = tallies->layout->keys.count;
	struct row_maker maker = {
		.section = section,
		.tallies = tallies,
		.layout = tallies->layout,
		.resolver = resolver,
		.cells = ARENA_ARRAY(&section->arena, struct cell, cell_count),
		.texts = ARENA_ARRAY(&section->arena, struct buffer, cell_count),
	};

	for (size_t event = 0; event < section->events.count; event++)
		vector_each(index, &section->events.items[event].tallies)
			charge_tally(&maker, *index, event);
	table_each(struct context, context, &maker.contexts)
		table_deinit(&context->rows_by_frame);
	table_deinit(&maker.contexts);
	table_deinit(&maker.rows);
	for (size_t i = 0; i < cell_count; i++)
		buffer_deinit(&maker.texts[i]);
	if (section->rows.count)
		qsort_r(section->rows.items, section->rows.count, sizeof(struct row *),
			compare_rows, &maker);
}

void section_drop_rows(struct section *section)
{
	vector_each(row, &section->rows)
		vector_deinit(&(*row)->stacks);
	vector_deinit(&section->rows);
	arena_deinit(&section->arena);
	section->rows.items = NULL;
	section->rows.count = section->rows.capacity = 0;
}
