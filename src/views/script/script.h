// `script`: one line, or one paragraph, for each event. There is a sink for each text layout.
#pragma once

#include "event/sink.h"
#include "event/trace.h"
#include "unwind/stack.h"

struct field_choice;

enum shown_records {
	SHOW_TASK = 1 << 0,
	SHOW_MMAP = 1 << 1,
	SHOW_SWITCH = 1 << 2,
	SHOW_NAMESPACE = 1 << 3,
	SHOW_CGROUP = 1 << 4,
	SHOW_LOST = 1 << 5,
	SHOW_ROUND = 1 << 6,
	SHOW_BPF = 1 << 7,
	SHOW_TEXT_POKE = 1 << 8,
};

struct script_options {
	struct stack_options stack;
	bool hide_stacks;
	bool nanoseconds;
	bool raw_fields; // name=value in place of the print format

	// perf's layout
	const struct field_choice *fields;
	bool relative_time, delta_time;
	bool full_source_path;
	unsigned shown_records; // enum shown_records

	// trace-cmd's layout
	bool latency_format;

	// babeltrace2's layout
	bool clock_gmt, clock_seconds, clock_cycles, no_delta;
};

// The options must outlive the sink.
struct sink *perf_text_sink_create(const struct script_options *options,
				   const struct catalog *catalog, struct output *output);
struct sink *ftrace_text_sink_create(const struct script_options *options,
				     const struct catalog *catalog, struct output *output);
struct sink *babeltrace_text_sink_create(const struct script_options *options,
					 const struct catalog *catalog, struct output *output);
struct sink *json_sink_create(const struct script_options *options, const struct catalog *catalog,
			      struct output *output);

// For a class of another kind than samples: whether it was asked for, and what follows its name.
bool script_shows_class(const struct script_options *options, const struct event_class *cls);
void script_print_bookkeeping(const struct event *event, struct worker *worker);
