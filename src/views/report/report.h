// `report`: where the samples fell, as a table for each event, in perf's layout.
//
//   tally.c        counts distinct samples while the input is read
//   rows.c         charges those to rows, which row_finder.c makes and row_order.c sorts
//   table.c        prints the rows, and call_graph.c the stacks under each
//   layout.c       chooses the columns, from those that sort_keys.c defines
#pragma once

#include "event/sink.h"
#include "pipeline/filter.h"
#include "unwind/stack.h"

enum report_mode {
	REPORT_SAMPLES,
	REPORT_BRANCHES, // each branch of a sample's branch stack counts once
	REPORT_MEMORY,   // a sample weighs as much as its access cost
};

// For a flag whose default depends on the input.
enum choice {
	CHOICE_AUTOMATIC,
	CHOICE_YES,
	CHOICE_NO
};

enum graph_style {
	GRAPH_ABSOLUTE,
	GRAPH_FLAT,
	GRAPH_FRACTAL,
	GRAPH_FOLDED
};
enum graph_key {
	GRAPH_BY_FUNCTION,
	GRAPH_BY_ADDRESS,
	GRAPH_BY_LINE
};
enum graph_value {
	GRAPH_PERCENT,
	GRAPH_PERIOD,
	GRAPH_COUNT
};

struct graph_options {
	enum choice is_shown, callers_first;
	enum graph_style style;
	enum graph_key key;
	enum graph_value value;
	double threshold; // percent
	uint64_t limit;   // of branches at each fork; 0 for none
};

// Texts are as typed after perf's flags, and may be NULL.
struct report_options {
	const char *sort, *fields, *column_widths, *separator;
	enum choice branches, group;
	bool memory;
	bool children;
	struct graph_options graph;
	struct stack_options stack;

	// Samples that this turns away still count in the totals, unless percentages are relative.
	struct filter_options shown;
	bool relative_percentages;
	const char *symbol_part; // shows only the rows whose symbol contains it
	const char *time_slices; // for the heading; the session does that filtering
	double percent_limit;
	bool hide_unresolved, skip_empty;

	uint32_t group_sort_index;
	uint64_t time_quantum; // nanoseconds
	bool show_samples, show_period, show_cpu_modes;
	bool nanoseconds, full_source_path;
	bool quiet, colour, header_was_printed;
};

#define REPORT_DEFAULTS                                                            \
	{                                                                          \
		.children = true, .graph.threshold = 0.5, .skip_empty = true,      \
		.stack = DEFAULT_STACK_OPTIONS, .time_quantum = NS_PER_SECOND / 10 \
	}

// A number from 0 to 100. The text must be part of a terminated string.
bool parse_percent(struct text text, double *ret);
// The argument of -g, such as "graph,0.5,caller".
struct error *graph_options_parse(const char *argument, struct graph_options *options);

// The options must outlive the sink.
struct error *report_sink_create(const struct report_options *options, struct catalog *catalog,
				 struct output *output, struct sink **ret);
