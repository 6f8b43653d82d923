// A row is known by the numbers of its cells, one for each key.
#include "views/report/row_finder.h"

#define UNKNOWN_WIDTH SIZE_MAX

struct numbered_cell {
	struct cell cell;
	uint32_t number;
	struct row *first_row; // that ends with it, which is then in no table
};

static const char level_of_mode[] = {
	[MODE_UNKNOWN] = 'H',    [MODE_KERNEL] = 'k',       [MODE_USER] = '.',
	[MODE_HYPERVISOR] = 'H', [MODE_GUEST_KERNEL] = 'g', [MODE_GUEST_USER] = 'u',
};

static const struct frame no_frame;

static struct stack_entry numbered_frame(const struct row_finder *finder, uint32_t number)
{
	return number == NO_FRAME ? (struct stack_entry){ 0, &no_frame }
				  : finder->tallies->table.frames.items[number];
}

// perf shows a sample's own address within its module, and any other as it was recorded.
static struct stack_entry shown_entry(const struct row_finder *finder, uint32_t frame, bool is_own)
{
	struct stack_entry entry = numbered_frame(finder, frame);

	if (is_own && finder->layout->mode != REPORT_BRANCHES)
		entry.address = entry.frame->address;
	return entry;
}

static struct stack_entry entry_at(const struct row_finder *finder, uint32_t position)
{
	return shown_entry(finder, frame_at(finder, position), position == OWN_FRAME);
}

// A caller outside every mapping takes the level of the frame before it.
static char level_at(const struct row_finder *finder, uint32_t position)
{
	for (; position != OWN_FRAME; position--) {
		const struct frame *frame = entry_at(finder, position).frame;

		if (frame->module)
			return frame->is_kernel ? 'k' : '.';
	}
	return level_of_mode[finder->tally->mode];
}

// The cell's text lasts until the next call.
static struct cell describe(struct row_finder *finder, const struct column *column,
			    const struct tally *tally, struct stack_entry entry)
{
	struct subject subject = {
		.options = finder->layout->options,
		.column = column,
		.trace = tally->cls->trace,
		.resolver = finder->resolver,
		.word = column->key->read ? tally->words[column->word] : (union word){ 0 },
		.entry = column->key->traits & KEY_OTHER_FRAME
				 ? numbered_frame(finder, tally->other_frame)
				 : entry,
		.last_comm = tally->thread->last_comm,
	};
	struct cell cell = { 0 };

	subject.is_recorded = subject.entry.frame != &no_frame;
	finder->text.length = 0;
	column->key->describe(&subject, &cell, &finder->text);
	if (!cell.text.data)
		cell.text = buffer_as_text(&finder->text);
	return cell;
}

static bool cell_matches(const void *first, const void *second)
{
	const struct cell *a = first, *b = second;

	return a->rank == b->rank && a->variant == b->variant && text_equal(a->text, b->text);
}

static uint64_t hash_cell(const struct cell *cell)
{
	return hash_combine(hash_combine(cell->rank, cell->variant), hash_text(cell->text));
}

static uint32_t number_cell(struct row_finder *finder, struct key_cells *key,
			    const struct cell *cell)
{
	uint64_t hash = hash_cell(cell);
	struct numbered_cell *known = table_find(&key->by_value, hash, cell_matches, cell);

	if (!known) {
		known = arena_take(&finder->rows->arena, sizeof(*known));
		*known = (struct numbered_cell){ *cell, .number = (uint32_t)key->cells.count };
		if (cell->text.data == finder->text.data)
			known->cell.text.data = arena_string(&finder->rows->arena, cell->text);
		table_add(&key->by_value, hash, known);
		vector_push(&key->cells, &known->cell);
	}
	return known->number;
}

static bool row_matches(const void *row, const void *key)
{
	const struct row_finder *finder = key;
	const uint32_t *cells = row_cell_numbers(finder->rows, row);

	for (size_t i = 0; i < finder->layout->keys.count; i++)
		if (cells[i] != finder->cells[i])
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

static struct row *empty_row(struct rows *rows)
{
	return arena_zeroed(&rows->arena, sizeof(struct row) + rows->sum_count * sizeof(uint64_t) +
						  rows->layout->keys.count * sizeof(uint32_t));
}

static size_t width_of(struct cell cell)
{
	return cell.width ? cell.width : cell.text.length + (cell.shows_level ? LEVEL_WIDTH : 0);
}

static struct row *add_row(struct row_finder *finder, uint32_t position)
{
	struct rows *rows = finder->rows;
	struct row *row = empty_row(rows);

	memcpy(row_cell_numbers(rows, row), finder->cells,
	       finder->layout->keys.count * sizeof(uint32_t));
	row->level = level_at(finder, position);
	if (finder->layout->options->symbol_part && !has_wanted_symbol(rows, row))
		return row;
	vector_push(&rows->shown, row);
	row->number = (uint32_t)rows->shown.count;
	// Equal cells may ask for different widths, and perf goes by the first sample of each row.
	vector_each(column, &finder->layout->keys) {
		size_t *needed = &finder->widths[column - finder->layout->keys.items];
		size_t *width = &rows->keys[(*column)->cell].width;

		if (*needed == UNKNOWN_WIDTH)
			*needed = width_of(describe(finder, *column, finder->tally,
						    entry_at(finder, position)));
		*width = MAX(*width, *needed);
	}
	return row;
}

static uint32_t find_cell(struct row_finder *finder, size_t key, uint32_t position)
{
	struct cell cell = describe(finder, finder->layout->keys.items[key], finder->tally,
				    entry_at(finder, position));

	finder->widths[key] = width_of(cell);
	return number_cell(finder, &finder->rows->keys[key], &cell);
}

static bool is_about_frame(const struct row_finder *finder, size_t key)
{
	return finder->layout->keys.items[key]->key->traits & KEY_OWN_FRAME;
}

// Whether the cells that are about no frame are sure to be the same for both.
static bool is_same_context(const struct row_finder *finder, const struct tally *a,
			    const struct tally *b)
{
	return a && a->thread == b->thread && a->cls == b->cls &&
	       a->other_frame == b->other_frame &&
	       !memcmp(a->words, b->words, finder->layout->readers.count * sizeof(*a->words));
}

void row_finder_turn_to(struct row_finder *finder, const struct tally *tally)
{
	bool is_same = is_same_context(finder, finder->tally, tally);

	finder->tally = tally;
	finder->stack = finder->tallies->table.stacks.items[tally->stack];
	if (is_same)
		return;
	finder->knows_context = false;
	for (size_t i = 0; i < finder->layout->keys.count; i++)
		if (!is_about_frame(finder, i))
			finder->cells[i] = find_cell(finder, i, OWN_FRAME);
}

uint32_t row_finder_context(struct row_finder *finder)
{
	if (finder->knows_context)
		return finder->context;
	finder->knows_context = true;
	finder->text.length = 0;
	for (size_t i = 0; i < finder->layout->keys.count; i++)
		if (!is_about_frame(finder, i))
			buffer_uint(&finder->text, finder->cells[i], sizeof(uint32_t), false);
	return finder->context =
		       number_cell(finder, &finder->contexts,
				   &(struct cell){ .text = buffer_as_text(&finder->text) });
}

// Finds the cells that are about the frame, and so about nothing else. Returns a hash of all.
static uint64_t find_frame_cells(struct row_finder *finder, uint32_t position)
{
	size_t count = finder->layout->keys.count;
	uint32_t *known = &finder->frame_cells[role_at(finder, position) * count];
	uint64_t hash = 0;

	for (size_t i = 0; i < count; i++) {
		if (is_about_frame(finder, i)) {
			finder->widths[i] = UNKNOWN_WIDTH;
			if (!known[i])
				known[i] = find_cell(finder, i, position) + 1;
			finder->cells[i] = known[i] - 1;
		}
		hash = hash * UINT64_C(0x100000001b3) + finder->cells[i];
	}
	return hash_integer(hash);
}

// The last key usually has a cell for each row, which spares most rows a place in the table.
static struct row **first_row_like(struct row_finder *finder)
{
	size_t count = finder->layout->keys.count;

	if (!count)
		return &finder->only_row;
	const struct cell *last =
		finder->rows->keys[count - 1].cells.items[finder->cells[count - 1]];

	return &CONTAINER_OF(last, struct numbered_cell, cell)->first_row;
}

struct row *row_finder_find(struct row_finder *finder, uint32_t position)
{
	const struct filter *filter = finder->tallies->filter;

	if (filter && position != OWN_FRAME &&
	    !filter_accepts_frame(filter, entry_at(finder, position).frame))
		return finder->hidden_row;
	uint64_t hash = find_frame_cells(finder, position);
	struct row **first = first_row_like(finder);

	if (!*first)
		return *first = add_row(finder, position);
	struct row *row = row_matches(*first, finder)
				  ? *first
				  : table_find(&finder->by_cells, hash, row_matches, finder);

	if (!row)
		table_add(&finder->by_cells, hash, row = add_row(finder, position));
	return row;
}

void row_finder_prefetch(struct row_finder *finder, const struct tally *tally, uint32_t frame,
			 bool is_own)
{
	size_t count = finder->layout->keys.count;

	if (!count)
		return;
	// A new frame usually brings a new cell of the last key. Describing it twice costs less
	// than waiting for its slot.
	struct cell cell = describe(finder, finder->layout->keys.items[count - 1], tally,
				    shown_entry(finder, frame, is_own));

	table_prefetch_slot(&finder->rows->keys[count - 1].by_value, hash_cell(&cell));
	__builtin_prefetch(&finder->frame_cells[role_index(frame, is_own) * count]);
}

void row_finder_init(struct row_finder *finder, struct rows *rows, const struct tallies *tallies,
		     struct resolver *resolver)
{
	size_t key_count = rows->layout->keys.count;

	*finder = (struct row_finder){
		.rows = rows,
		.tallies = tallies,
		.layout = rows->layout,
		.resolver = resolver,
		.cells = ARENA_ARRAY(&rows->arena, uint32_t, key_count),
		.widths = ARENA_ARRAY(&rows->arena, size_t, key_count),
		.frame_cells = allocate_dense(role_count(tallies) * key_count, sizeof(uint32_t)),
	};
	finder->hidden_row = empty_row(rows);
}

void row_finder_deinit(struct row_finder *finder)
{
	for (size_t i = 0; i < finder->layout->keys.count; i++)
		table_deinit(&finder->rows->keys[i].by_value);
	table_deinit(&finder->contexts.by_value);
	vector_deinit(&finder->contexts.cells);
	table_deinit(&finder->by_cells);
	buffer_deinit(&finder->text);
	free(finder->frame_cells);
}
