// A report has a section for each event, or for each group of events.
#pragma once

#include "views/report/tally.h"

struct section_event {
	const struct event_class *cls;
	VECTOR(uint32_t) tallies; // that are shown, by their places in the list
	uint64_t samples, period; // of which percentages are taken
	uint64_t whole_period;    // with the samples that are not shown
};

struct section {
	VECTOR(struct section_event) events;
	bool is_recorded_group;
};

struct sections {
	struct section *items;
	size_t count, capacity;
};

void sections_init(struct sections *sections, const struct tallies *tallies,
		   const struct catalog *catalog);
void sections_deinit(struct sections *sections);
