// `script`: one line, or one paragraph, for each event. There is a sink for each text layout.
#pragma once

#include "event/sink.h"
#include "event/trace.h"
#include "unwind/stack.h"

struct field_choice;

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
