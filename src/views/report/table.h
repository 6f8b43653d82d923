// Prints one section of a report.
#pragma once

#include "views/report/call_graph.h"

#define LEAST_SHARED_ROWS 2000 // that are worth a second thread

// Uses `out` as its buffer, and may leave some of the text in it.
struct error *print_section(const struct rows *rows, struct graph_printer *graphs,
			    unsigned thread_count, struct buffer *out, struct output *output);
