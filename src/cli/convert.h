// The output formats of `convert`. Each is a row in convert.c's table.
#pragma once

#include "cli/inputs.h"
#include "cli/outcome.h"
#include "cli/terminal.h"

struct conversion {
	struct session *session;
	struct output *output;
	bool big_endian; // by --byte-order, or else as the first input is
};

struct convert_target {
	const char *name;     // after --to
	const char *suffixes; // of output names that imply it, separated by spaces; may be NULL
	const char *hallmark; // if it writes a folder, the file that every such folder has
	bool is_text;         // and so may go to a terminal
	bool takes_byte_order;
	const struct option_spec *options; // its own; may be NULL
	struct error *(*create_sink)(const struct conversion *conversion, struct sink **ret);
};

extern const struct convert_target perf_target, ctf_target, tracedat_target, folded_target,
	svg_target, pprof_target, trace_event_target, sqlite_target, csv_target;
