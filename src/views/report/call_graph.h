// The stacks under a row, in each of perf's -g styles.
#pragma once

#include "views/report/rows.h"

struct graph_printer;

struct graph_printer *graph_printer_create(const struct tallies *tallies,
					   struct resolver *resolver);
void graph_printer_destroy(struct graph_printer *printer);
// The row must have a graph.
void print_call_graph(struct graph_printer *printer, const struct rows *rows, const struct row *row,
		      struct buffer *out);
