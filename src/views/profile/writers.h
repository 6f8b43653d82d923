// The files that a profile can be written as.
#pragma once

#include "views/profile/profile.h"

struct profile_output {
	const struct profile *profile;
	const char *event; // the name that the user chose, or a part of it; NULL if none
	struct resolver *resolver;
	struct output *output;
};

struct profile_writer {
	unsigned frame_detail;    // enum frame_detail
	bool tells_threads_apart; // even those of one name
	// The profile has at least one entry.
	struct error *(*write)(const struct profile_output *to);
};

// One line for each stack, as stackcollapse-perf.pl prints them.
extern const struct profile_writer folded_writer;
// Rewrites a name as that script does: without parameters, quotes and semicolons.
void tidy_function_name(struct buffer *name);

extern const struct profile_writer flame_graph_writer;
// Google's profile.proto, with gzip.
extern const struct profile_writer pprof_writer;

// Gathers a profile, and hands it to the writer.
struct sink *profile_sink_create(const struct profile_writer *writer,
				 const struct stack_options *stack, const char *event,
				 struct output *output);
