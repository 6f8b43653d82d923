// The rows of one section.
#pragma once

#include "views/report/sections.h"

// A tally's stack, without as many of its frames as come before the row's own.
struct row_stack {
	uint32_t tally, skipped;
};

struct row_stacks {
	struct row_stack *items;
	size_t count, capacity;
};

// There may be millions, so a row is small. Its sums are followed by the numbers of its cells.
struct row {
	uint32_t
		number; // from 1, in the order in which the shown ones were made; 0 if it is hidden
	uint32_t graph; // its place among the graphs plus one; 0 if it has none
	uint32_t last_visit;
	uint16_t deepest_stack;
	char level; // 'k' for the kernel, '.' for user space, ...
	uint64_t sums[];
};

// The distinct values of one key.
struct key_cells {
	VECTOR(const struct cell *) cells;
	size_t width; // that the shown rows ask for
	struct table by_value;
};

struct rows {
	const struct section *section;
	const struct layout *layout;
	VECTOR(struct row *) shown;
	VECTOR(struct row_stacks) graphs; // of the section's first event
	struct key_cells *keys;           // one for each of the layout's
	size_t sums_per_event, sum_count;
	// Until the stacks are gathered: the rows in the order of their charges, and their `graph`.
	uint32_t *visits, *graph_of;
	struct arena arena;
};

// In no useful order.
void rows_init(struct rows *rows, const struct section *section, const struct tallies *tallies,
	       struct resolver *resolver);
void rows_deinit(struct rows *rows);
// Call both of these. They may run at the same time.
void rows_gather_stacks(struct rows *rows, const struct tallies *tallies);
void rows_sort(struct rows *rows);

static inline uint64_t row_sum(const struct rows *rows, const struct row *row, size_t event,
			       enum sum sum)
{
	return row->sums[event * rows->sums_per_event + sum];
}

static inline uint32_t *row_cell_numbers(const struct rows *rows, const struct row *row)
{
	return (uint32_t *)&row->sums[rows->sum_count];
}

static inline const struct cell *row_cell(const struct rows *rows, const struct row *row,
					  const struct column *column)
{
	return rows->keys[column->cell].cells.items[row_cell_numbers(rows, row)[column->cell]];
}

// The least period of a branch that a call graph shows.
static inline uint64_t graph_minimum(const struct rows *rows)
{
	const struct graph_options *graph = &rows->layout->options->graph;
	double minimum = (double)rows->section->events.items[0].period * (graph->threshold / 100);

	return graph->style == GRAPH_FRACTAL ? 0
	       : minimum < 0x1p64            ? (uint64_t)minimum
					     : UINT64_MAX;
}
