#include "views/page/bins.h"

// Narrower bins than a span's 2^22nd would merge too little to be worth a pass over the rows.
#define MOST_BINS_TRIED (UINT64_C(1) << 22)

void bins_deinit(struct bins *bins)
{
	vector_deinit(&bins->rows);
	table_deinit(&bins->series);
	arena_deinit(&bins->arena);
}

static struct series *series_of(struct bins *bins, uint64_t key)
{
	struct series *series = table_get(&bins->series, key);

	if (!series) {
		series = ARENA_NEW(&bins->arena, struct series);
		series->key = key;
		table_put(&bins->series, key, series);
	}
	return series;
}

static int64_t end_of(const struct bins *bins, const struct bin_row *row)
{
	return (int64_t)((uint64_t)row->time + (bins->weighs_time ? row->weight : 0));
}

static bool share_bin(const struct bins *bins, const struct bin_row *earlier,
		      const struct bin_row *later)
{
	int64_t bin = earlier->time >> bins->shift;

	return earlier->series == later->series && later->time >> bins->shift == bin &&
	       end_of(bins, later) >> bins->shift == bin;
}

static void place(struct bins *bins, struct bin_row row)
{
	size_t last = row.series->last_row;

	if (last < bins->rows.count && share_bin(bins, &bins->rows.items[last], &row)) {
		bins->rows.items[last].count += row.count;
		bins->rows.items[last].weight += row.weight;
	} else {
		row.series->last_row = bins->rows.count;
		vector_push(&bins->rows, row);
	}
}

// In place, since no row moves to a later position.
static void place_again(struct bins *bins)
{
	size_t count = bins->rows.count;

	bins->rows.count = 0;
	for (size_t i = 0; i < count; i++)
		place(bins, bins->rows.items[i]);
}

static uint64_t bin_count(const struct bins *bins)
{
	return ((uint64_t)bins->last - (uint64_t)bins->first) >> bins->shift;
}

static void widen(struct bins *bins)
{
	do
		bins->shift++;
	while (bin_count(bins) > MOST_BINS_TRIED);
	place_again(bins);
}

void bins_add(struct bins *bins, uint64_t key, int64_t time, uint64_t weight)
{
	struct bin_row row = { series_of(bins, key), time, 1, weight };

	bins->first = MIN(bins->first, time);
	bins->last = MAX(bins->last, end_of(bins, &row));
	place(bins, row);
	while (unlikely(bins->rows.count > BINS_FINE_ROWS && bin_count(bins) > BINS_PER_SCREEN))
		widen(bins);
}

void bins_renumber(struct bins *bins, const uint32_t *numbers)
{
	vector_each(row, &bins->rows) {
		uint64_t key = row->series->key;

		row->series = series_of(bins, key >> 32 << 32 | numbers[(uint32_t)key]);
	}
	place_again(bins);
}

void bins_limit_rows(struct bins *bins, size_t most)
{
	while (bins->rows.count > most && bin_count(bins) && bins->shift < 63)
		widen(bins);
}
