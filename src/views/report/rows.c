// Charges each tally to its own row and, with --children, once to the row of each caller.
#include "views/report/rows.h"

#define PREFETCHED_FRAMES 32

struct numbered_cell {
	struct cell cell;
	uint32_t number;
	struct row *first_row; // that ends with it, which is then in no table
};

// The row that a frame was last charged to as a caller.
struct caller {
	struct row *row;
	uint32_t context;
};

struct row_maker {
	struct rows *rows;
	const struct tallies *tallies;
	const struct layout *layout;
	struct resolver *resolver;
	struct table by_cells;
	struct row *only_row; // if there are no keys
	struct key_cells contexts;
	struct caller *callers;  // by frame
	struct row **next_visit; // in the list of all that the first event charges, or NULL
	size_t prefetched;       // frames
	struct buffer text;
	uint32_t *frame_cells; // by frame, role and key: the cell's number plus one, once known

	const struct tally *tally; // that is being charged
	const struct numbered_stack *stack;
	size_t first_sum; // of its event
	uint32_t *cells;  // the numbers of those of the row that is being looked for
	uint32_t visit;   // differs from one tally to the next
};

// Which of the current tally's frames a row is about: a position in its stack, or this one,
// which comes before position 0.
#define OWN_FRAME UINT32_MAX

static const struct {
	char level;
	enum sum sum;
} modes[] = {
	[MODE_UNKNOWN] = { 'H', SUM_ELSEWHERE },
	[MODE_KERNEL] = { 'k', SUM_KERNEL },
	[MODE_USER] = { '.', SUM_USER },
	[MODE_HYPERVISOR] = { 'H', SUM_ELSEWHERE },
	[MODE_GUEST_KERNEL] = { 'g', SUM_GUEST_KERNEL },
	[MODE_GUEST_USER] = { 'u', SUM_GUEST_USER },
};

static const struct frame no_frame;

static struct stack_entry numbered_frame(const struct row_maker *maker, uint32_t number)
{
	return number == NO_FRAME ? (struct stack_entry){ 0, &no_frame }
				  : maker->tallies->table.frames.items[number];
}

static uint32_t frame_at(const struct row_maker *maker, uint32_t position)
{
	const struct numbered_stack *stack = maker->stack;

	if (position == OWN_FRAME)
		return maker->tally->own_frame;
	return stack->frames[maker->layout->callers_first ? stack->depth - 1 - position : position];
}

// perf shows a sample's own address within its module, and any other as it was recorded.
static struct stack_entry entry_at(const struct row_maker *maker, uint32_t position)
{
	struct stack_entry entry = numbered_frame(maker, frame_at(maker, position));

	if (position == OWN_FRAME && maker->layout->mode != REPORT_BRANCHES)
		entry.address = entry.frame->address;
	return entry;
}

// A caller outside every mapping takes the level of the frame before it.
static char level_at(const struct row_maker *maker, uint32_t position)
{
	for (; position != OWN_FRAME; position--) {
		const struct frame *frame = entry_at(maker, position).frame;

		if (frame->module)
			return frame->is_kernel ? 'k' : '.';
	}
	return modes[maker->tally->mode].level;
}

// The cell's text lasts until the next call.
static struct cell describe(struct row_maker *maker, const struct column *column, uint32_t position)
{
	const struct tally *tally = maker->tally;
	struct subject subject = {
		.options = maker->layout->options,
		.column = column,
		.trace = tally->cls->trace,
		.resolver = maker->resolver,
		.word = column->key->read ? tally->words[column->word] : (union word){ 0 },
		.entry = column->key->traits & KEY_OTHER_FRAME
				 ? numbered_frame(maker, tally->other_frame)
				 : entry_at(maker, position),

		.last_comm = tally->thread->last_comm,
	};
	struct cell cell = { 0 };

	subject.is_recorded = subject.entry.frame != &no_frame;
	maker->text.length = 0;
	column->key->describe(&subject, &cell, &maker->text);
	if (!cell.text.data)
		cell.text = buffer_as_text(&maker->text);
	return cell;
}

static bool cell_matches(const void *first, const void *second)
{
	const struct cell *a = first, *b = second;

	return a->rank == b->rank && a->variant == b->variant && text_equal(a->text, b->text);
}

static uint32_t number_cell(struct row_maker *maker, struct key_cells *key, const struct cell *cell)
{
	uint64_t hash = hash_combine(hash_combine(cell->rank, cell->variant),
				     hash_bytes(bytes_of_text(cell->text)));
	struct numbered_cell *known = table_find(&key->by_value, hash, cell_matches, cell);

	if (!known) {
		known = arena_take(&maker->rows->arena, sizeof(*known));
		*known = (struct numbered_cell){ *cell, .number = (uint32_t)key->cells.count };
		if (cell->text.data == maker->text.data)
			known->cell.text.data = arena_string(&maker->rows->arena, cell->text);
		table_add(&key->by_value, hash, known);
		vector_push(&key->cells, &known->cell);
	}
	return known->number;
}

static bool row_matches(const void *row, const void *key)
{
	const struct row_maker *maker = key;
	const uint32_t *cells = row_cell_numbers(maker->rows, row);

	for (size_t i = 0; i < maker->layout->keys.count; i++)
		if (cells[i] != maker->cells[i])
			return false;
	return true;
}

static bool has_wanted_symbol(const struct rows *rows, const struct row *row)
{
	const char *part = rows->layout->options->symbol_part;

	vector_each(column, &rows->layout->keys) {
		const struct cell *cell = row_cell(rows, row, *column);

		if (cell->shows_level &&
		    memmem(cell->text.data, cell->text.length, part, strlen(part)))
			return true;
	}
	return false;
}

static struct row *add_row(struct row_maker *maker, uint32_t position)
{
	struct rows *rows = maker->rows;
	size_t cells_size = maker->layout->keys.count * sizeof(uint32_t);
	struct row *row = arena_zeroed(
		&rows->arena, sizeof(*row) + rows->sum_count * sizeof(uint64_t) + cells_size);

	memcpy(row_cell_numbers(rows, row), maker->cells, cells_size);
	row->level = level_at(maker, position);
	if (maker->layout->options->symbol_part && !has_wanted_symbol(rows, row))
		return row;
	vector_push(&rows->shown, row);
	// Equal cells may ask for different widths, and perf goes by the first sample of each row.
	vector_each(column, &maker->layout->keys) {
		struct cell cell = describe(maker, *column, position);
		size_t natural = cell.text.length + (cell.shows_level ? LEVEL_WIDTH : 0);
		size_t *width = &rows->keys[(*column)->cell].width;

		*width = MAX(*width, cell.width ? cell.width : natural);
	}
	return row;
}

static uint32_t find_cell(struct row_maker *maker, size_t key, uint32_t position)
{
	struct cell cell = describe(maker, maker->layout->keys.items[key], position);

	return number_cell(maker, &maker->rows->keys[key], &cell);
}

// A caller's row differs from the tally's own only in the keys that look at the frame, and those
// look at nothing else.
static uint64_t find_cells(struct row_maker *maker, uint32_t position)
{
	size_t count = maker->layout->keys.count;
	size_t frame = (uint32_t)(frame_at(maker, position) + 1); // 0 for NO_FRAME
	uint32_t *known = &maker->frame_cells[(2 * frame + (position == OWN_FRAME)) * count];
	uint64_t hash = 0;

	for (size_t i = 0; i < count; i++) {
		if (maker->layout->keys.items[i]->key->traits & KEY_OWN_FRAME) {
			if (unlikely(!known[i]))
				known[i] = find_cell(maker, i, position) + 1;
			maker->cells[i] = known[i] - 1;
		} else if (position == OWN_FRAME) {
			maker->cells[i] = find_cell(maker, i, position);
		}
		hash = hash * UINT64_C(0x100000001b3) + maker->cells[i];
	}
	return hash_integer(hash);
}

// The last key usually has a cell for each row, which spares most rows a place in the table.
static struct row **first_row_like(struct row_maker *maker)
{
	size_t count = maker->layout->keys.count;

	if (!count)
		return &maker->only_row;
	const struct cell *last = maker->rows->keys[count - 1].cells.items[maker->cells[count - 1]];

	return &CONTAINER_OF(last, struct numbered_cell, cell)->first_row;
}

static struct row *find_row(struct row_maker *maker, uint32_t position)
{
	uint64_t hash = find_cells(maker, position);
	struct row **first = first_row_like(maker);

	if (!*first)
		return *first = add_row(maker, position);
	struct row *row = row_matches(*first, maker)
				  ? *first
				  : table_find(&maker->by_cells, hash, row_matches, maker);

	if (!row)
		table_add(&maker->by_cells, hash, row = add_row(maker, position));
	return row;
}

// Numbers what the current tally's rows have in common: the cells that are about no frame.
static uint32_t find_context(struct row_maker *maker)
{
	maker->text.length = 0;
	for (size_t i = 0; i < maker->layout->keys.count; i++)
		if (!(maker->layout->keys.items[i]->key->traits & KEY_OWN_FRAME))
			buffer_uint(&maker->text, maker->cells[i], sizeof(uint32_t), false);
	return number_cell(maker, &maker->contexts,
			   &(struct cell){ .text = buffer_as_text(&maker->text) });
}

// Charges a row once for each tally, however often the stack passes through it.
ALWAYS_INLINE void charge_row(struct row_maker *maker, struct row *row, uint32_t skipped)
{
	bool is_first_visit = row->last_visit != maker->visit;

	row->last_visit = maker->visit;
	row->sums[maker->first_sum + SUM_WITH_CHILDREN] +=
		is_first_visit ? maker->tally->period : 0;
	if (maker->next_visit) {
		*maker->next_visit++ = is_first_visit ? row : NULL;
		row->deepest_stack =
			MAX(row->deepest_stack, (uint16_t)(maker->stack->depth - skipped));
	}
}

static void charge_callers(struct row_maker *maker)
{
	const struct numbered_stack *stack = maker->stack;
	uint32_t context = find_context(maker);

	for (uint32_t i = 0; i < stack->depth; i++)
		__builtin_prefetch(maker->callers[stack->frames[i]].row);
	for (uint32_t i = 0; i < stack->depth; i++) {
		struct caller *caller = &maker->callers[frame_at(maker, i)];

		if (!caller->row || caller->context != context)
			*caller = (struct caller){ find_row(maker, i), context };
		charge_row(maker, caller->row, i);
	}
}

static const struct numbered_stack *stack_of(const struct tallies *tallies, uint32_t index)
{
	return tallies->table.stacks.items[tallies->list.items[index]->stack];
}

static void charge_tally(struct row_maker *maker, uint32_t index)
{
	const struct tally *tally = maker->tally = maker->tallies->list.items[index];
	const struct stack_table *table = &maker->tallies->table;

	// Frames are numbered as tallies first meet them, so those that come next are known.
	while (maker->prefetched < table->frames.count &&
	       maker->prefetched < (size_t)tally->own_frame + PREFETCHED_FRAMES &&
	       tally->own_frame != NO_FRAME)
		__builtin_prefetch(table->frames.items[maker->prefetched++].frame);
	maker->stack = stack_of(maker->tallies, index);
	maker->visit++;
	struct row *row = find_row(maker, OWN_FRAME);
	uint64_t *sums = &row->sums[maker->first_sum];

	sums[SUM_SAMPLES] += tally->samples;
	sums[SUM_PERIOD] += tally->period;
	if (maker->layout->traits & KEY_BY_MODE)
		sums[modes[tally->mode].sum] += tally->period;
	charge_row(maker, row, 0);
	if (maker->layout->with_children && maker->stack->depth)
		charge_callers(maker);
}

// How many times charge_row is called for the tally.
static uint32_t visit_count(const struct tallies *tallies, uint32_t index)
{
	return 1 + (tallies->layout->with_children ? stack_of(tallies, index)->depth : 0);
}

// Only once all is charged is it known which rows are heavy enough to need their stacks.
static void gather_stacks(struct rows *rows, const struct tallies *tallies, struct row **visit)
{
	uint64_t minimum = graph_minimum(rows);

	vector_each(row, &rows->shown)
		if ((*row)->deepest_stack && row_sum(rows, *row, 0, SUM_WITH_CHILDREN) >= minimum)
			(*row)->stacks = ARENA_NEW(&rows->arena, struct row_stacks);
	vector_each(index, &rows->section->events.items[0].tallies)
		for (uint32_t i = 0, count = visit_count(tallies, *index); i < count; i++, visit++)
			if (*visit && (*visit)->stacks)
				vector_push((*visit)->stacks,
					    (struct row_stack){ *index, i ? i - 1 : 0 });
}

static void charge_section(struct row_maker *maker)
{
	const struct section *section = maker->rows->section;
	AUTO_FREE struct row **visits = NULL;

	if (maker->layout->with_graph) {
		size_t count = 0;

		vector_each(index, &section->events.items[0].tallies)
			count += visit_count(maker->tallies, *index);
		maker->next_visit = visits = allocate(count, sizeof(*visits));
	}
	vector_each(event, &section->events) {
		vector_each(index, &event->tallies)
			charge_tally(maker, *index);
		maker->first_sum += maker->rows->sums_per_event;
		maker->next_visit = NULL;
	}
	if (visits)
		gather_stacks(maker->rows, maker->tallies, visits);
}

void rows_init(struct rows *rows, const struct section *section, const struct tallies *tallies,
	       struct resolver *resolver)
{
	const struct layout *layout = tallies->layout;
	size_t frame_count = tallies->table.frames.count;
	struct row_maker maker = { rows, tallies, layout, .resolver = resolver };

	*rows = (struct rows){ .section = section, .layout = layout };
	rows->sums_per_event = layout->traits & KEY_BY_MODE ? SUM_COUNT : SUM_KERNEL;
	rows->sum_count = rows->sums_per_event * section->events.count;
	rows->keys = ARENA_ARRAY(&rows->arena, struct key_cells, layout->keys.count);
	maker.cells = ARENA_ARRAY(&rows->arena, uint32_t, layout->keys.count);
	maker.frame_cells = allocate(2 * (frame_count + 1), layout->keys.count * sizeof(uint32_t));
	maker.callers = allocate(frame_count, sizeof(struct caller));
	charge_section(&maker);
	table_deinit(&maker.contexts.by_value);
	vector_deinit(&maker.contexts.cells);
	free(maker.callers);
	for (size_t i = 0; i < layout->keys.count; i++)
		table_deinit(&rows->keys[i].by_value);
	table_deinit(&maker.by_cells);
	buffer_deinit(&maker.text);
	free(maker.frame_cells);
}

void rows_deinit(struct rows *rows)
{
	vector_each(row, &rows->shown)
		if ((*row)->stacks)
			vector_deinit((*row)->stacks);
	for (size_t i = 0; i < rows->layout->keys.count; i++)
		vector_deinit(&rows->keys[i].cells);
	vector_deinit(&rows->shown);
	arena_deinit(&rows->arena);
}
