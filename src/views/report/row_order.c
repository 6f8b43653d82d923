// Sorts rows by one number at a time, the least significant first. Most rows tie on most columns,
// which makes comparing them pair by pair several times slower.
#include "base/radix.h"
#include "base/text.h"
#include "views/report/rows.h"

struct keyed_row {
	uint64_t key;
	uint32_t row; // its place among the unsorted rows
};

// Both arrays of keys are in the order of the unsorted rows, which is quicker to read.
struct sorter {
	const struct rows *rows;
	size_t count;
	uint64_t *keys;
	uint64_t *packed; // the bits that vary in the keys not yet sorted by, the latest highest
	unsigned packed_width;
	struct keyed_row *order, *spare;
};

// Keeps the order of rows with equal keys.
static void sort_by_packed_keys(struct sorter *sorter)
{
	struct keyed_row *unsorted = sorter->order;

	for (size_t i = 0; i < sorter->count; i++)
		unsorted[i].key = sorter->packed[unsorted[i].row];
	sorter->order = radix_sort(unsorted, sorter->spare, sorter->count, sizeof(*unsorted));
	if (sorter->order != unsorted)
		sorter->spare = unsorted;
	sorter->packed_width = 0;
}

// Most keys have few bits, so several share one sort.
static void sort_by_keys(struct sorter *sorter, bool descending)
{
	uint64_t varying = 0, flip = descending ? UINT64_MAX : 0;

	for (size_t i = 0; i < sorter->count; i++)
		varying |= sorter->keys[i] ^ sorter->keys[0];
	if (!varying)
		return;
	unsigned shift = (unsigned)__builtin_ctzll(varying);
	unsigned width = 64 - (unsigned)__builtin_clzll(varying) - shift;

	if (sorter->packed_width + width > 64)
		sort_by_packed_keys(sorter);
	unsigned place = sorter->packed_width;

	for (size_t i = 0; i < sorter->count; i++)
		sorter->packed[i] = (place ? sorter->packed[i] : 0) |
				    bits_at(sorter->keys[i] ^ flip, shift, width) << place;
	sorter->packed_width += width;
}

// `key` is an expression in `row`.
#define SORT_BY(sorter, key, descending)                                         \
	do {                                                                     \
		for (size_t i_ = 0; i_ < (sorter)->count; i_++) {                \
			const struct row *row = (sorter)->rows->shown.items[i_]; \
			(sorter)->keys[i_] = (key);                              \
		}                                                                \
		sort_by_keys(sorter, descending);                                \
	} while (0)

struct numbered_text {
	struct text text;
	uint32_t cell;
};

static int compare_texts(const void *a, const void *b)
{
	return text_compare(((const struct numbered_text *)a)->text,
			    ((const struct numbered_text *)b)->text);
}

// By cell number: the place of its text in the alphabet, which is 0 for no text.
static uint32_t *rank_texts(const struct key_cells *key)
{
	uint32_t *ranks = allocate(key->cells.count, sizeof(*ranks)), rank = 0;
	VECTOR(struct numbered_text) texts = { 0 };

	for (uint32_t i = 0; i < key->cells.count; i++)
		if (key->cells.items[i]->text.length)
			vector_push(&texts, (struct numbered_text){ key->cells.items[i]->text, i });
	vector_sort(&texts, compare_texts);
	vector_each(text, &texts) {
		rank += text == texts.items || !text_equal(text[-1].text, text->text);
		ranks[text->cell] = rank;
	}
	vector_deinit(&texts);
	return ranks;
}

static void sort_by_key(struct sorter *sorter, const struct column *column)
{
	const struct rows *rows = sorter->rows;
	const struct key_cells *key = &rows->keys[column->cell];
	AUTO_FREE uint32_t *text_ranks = rank_texts(key);
	bool descending = column->key->traits & KEY_DESCENDING;
	uint64_t ranks = 0, variants = 0;

	vector_each(cell, &key->cells) {
		ranks |= (*cell)->rank;
		variants |= (*cell)->variant;
	}
	if (variants)
		SORT_BY(sorter, row_cell(rows, row, column)->variant, descending);
	SORT_BY(sorter, text_ranks[row_cell_numbers(rows, row)[column->cell]], descending);
	if (ranks)
		SORT_BY(sorter, row_cell(rows, row, column)->rank, descending);
}

// The greater first. The events of a group break each other's ties, but for children.
static void sort_by_sum(struct sorter *sorter, enum sum sum)
{
	const struct rows *rows = sorter->rows;
	uint64_t chosen = rows->layout->options->group_sort_index;
	size_t count = sum == SUM_WITH_CHILDREN ? 1 : rows->section->events.count;

	// A caller goes above a callee that has all of its samples.
	if (sum == SUM_WITH_CHILDREN)
		SORT_BY(sorter, row->deepest_stack, rows->layout->callers_first);
	for (size_t event = count; event-- > 0;)
		SORT_BY(sorter, row_sum(rows, row, event, sum), true);
	if (chosen && chosen < count)
		SORT_BY(sorter, row_sum(rows, row, (size_t)chosen, sum), true);
}

void rows_sort(struct rows *rows)
{
	size_t count = rows->shown.count;
	AUTO_FREE uint64_t *keys = allocate(count, 2 * sizeof(*keys));
	AUTO_FREE struct keyed_row *orders = allocate_dense(count, 2 * sizeof(*orders));
	struct sorter sorter = { rows, count, keys, keys + count, 0, orders, orders + count };
	struct row **sorted = allocate(rows->shown.capacity, sizeof(*sorted));

	for (uint32_t i = 0; i < count; i++)
		orders[i].row = i;
	for (size_t i = rows->layout->precedence.count; i-- > 0;) {
		const struct column *column = rows->layout->precedence.items[i];

		if (column->key->traits & KEY_SUM)
			sort_by_sum(&sorter, column->key->sum);
		else
			sort_by_key(&sorter, column);
	}
	sort_by_packed_keys(&sorter);
	for (size_t i = 0; i < count; i++)
		sorted[i] = rows->shown.items[sorter.order[i].row];
	vector_deinit(&rows->shown);
	rows->shown.items = sorted;
}
