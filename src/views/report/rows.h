// The rows of a report, in sections of one event or one group each.
#pragma once

#include "views/report/tally.h"

struct sums {
	uint64_t of[SUM_COUNT];
};

// A tally's stack, without as many of its frames as come before the row's own.
struct row_stack {
	uint32_t tally, skipped;
};

struct row {
	struct cell *cells;              // one for each of the layout's keys
	VECTOR(struct row_stack) stacks; // of the section's first event
	uint32_t deepest_stack;
	uint32_t last_tally; // that was charged to it, counting from 1
	struct sums sums[];  // one for each of the section's events
};

struct section_event {
	const struct event_class *cls;
	VECTOR(uint32_t) tallies;
	uint64_t samples, period; // of which percentages are taken
	uint64_t whole_period;    // with the samples that are not shown
};

struct section {
	VECTOR(struct section_event) events;
	bool is_group, is_forced_group;
	VECTOR(struct row *) rows; // sorted
	struct arena arena;
};

struct sections {
	struct section *items;
	size_t count, capacity;
};

// Leaves the rows to section_make_rows, so that only one section at a time need have them.
struct sections sections_create(const struct tallies *tallies, const struct catalog *catalog);
void sections_destroy(struct sections *sections);
void section_make_rows(struct section *section, const struct tallies *tallies,
		       struct resolver *resolver);
void section_drop_rows(struct section *section);
