// What the options come to for these inputs: the mode, the columns and their order.
#pragma once

#include "views/report/sort_keys.h"

struct layout {
	const struct report_options *options;
	enum report_mode mode;
	bool with_children, with_graph, callers_first;
	const char *sort_keys; // as typed, or the default ones

	VECTOR(struct column *) columns;    // from left to right
	VECTOR(struct column *) precedence; // the same ones, as they order the rows
	VECTOR(struct column *) readers;    // those with a word in each tally
	VECTOR(struct column *) keys;       // those with a cell in each row
	unsigned traits;                    // of all the columns together
	struct arena arena;
};

// The layout is to be deinitialised even after an error.
struct error *layout_init(struct layout *layout, const struct report_options *options,
			  const struct catalog *catalog);
void layout_deinit(struct layout *layout);

// The filter's value, if it allows the column only one; else NULL.
const char *layout_only_value(const struct layout *layout, const struct column *column);
