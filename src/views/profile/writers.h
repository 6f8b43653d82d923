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
	unsigned frame_detail; // enum frame_detail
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

struct sink *profile_sink_create(const struct profile_writer *writer,
				 const struct stack_options *stack, const char *event,
				 struct output *output);

// The events with samples that `event` names: those of exactly that name or, if there are none,
// those whose names contain it. All of them if it is NULL. In the order of their first samples.
struct event_choice {
	VECTOR(const struct event_class *) classes;
	VECTOR(uint32_t) places; // by class index: 1 for the first of `classes`, 0 if not chosen
};

struct error *choose_events(const struct profile *profile, const char *event,
			    struct event_choice *ret);
void event_choice_deinit(struct event_choice *choice);
