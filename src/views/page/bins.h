// Amounts over time, for any number of keys. Times are exact until there are too many rows; then
// the rows of a key that fall in one bin are merged, in ever wider bins. A zeroed table is empty.
#pragma once

#include "base/arena.h"
#include "base/table.h"
#include "base/vector.h"

// Past this many rows, bins widen for as long as there are more than a screen can tell apart.
#define BINS_FINE_ROWS 250000
#define BINS_PER_SCREEN 4096

struct series {
	uint64_t key;
	size_t last_row;
};

struct bin_row {
	struct series *series;
	int64_t time; // of the first that was merged into it
	uint64_t count, weight;
};

struct bins {
	bool weighs_time; // a weight is a duration, and a row that outlasts its bin is kept apart
	unsigned shift;   // a bin is 2^shift wide
	int64_t first, last;
	VECTOR(struct bin_row) rows;

	struct table series;
	struct arena arena;
};

void bins_deinit(struct bins *bins);
// Times are best given in order, and counted from the first.
void bins_add(struct bins *bins, uint64_t key, int64_t time, uint64_t weight);
// Replaces the low half of each key by its item in `numbers`, and merges the rows that become
// alike.
void bins_renumber(struct bins *bins, const uint32_t *numbers);
// Widens the bins until there are at most this many rows, or just one bin.
void bins_limit_rows(struct bins *bins, size_t most);
