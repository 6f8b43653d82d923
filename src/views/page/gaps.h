// The stretches of time in which events were lost. Formats date a loss by either end of its
// stretch, so a gap runs from the CPU's last event before the loss to its first event after it.
#pragma once

#include "event/batch.h"
#include "views/page/bins.h"

// One CPU of one input, or all of its events that name none.
struct gap_place {
	const struct trace *trace;
	int32_t cpu; // -1 if unknown
	uint32_t number;
	// Of its latest event and of the one before. At first, the time of the input's first.
	uint64_t last_time, earlier_time;
	uint64_t last_offset;
	bool is_open; // there was a loss since then
	uint64_t loss_time;
};

// A zeroed one is empty, once `rows.weighs_time` is set.
struct gaps {
	VECTOR(struct gap_place *) places;
	struct bins rows; // by place, in the high half of a key

	uint64_t origin;              // of the rows' times
	VECTOR(uint64_t) first_times; // by input; 0 before its first event
	struct table places_by_key;
	struct arena arena;
};

void gaps_deinit(struct gaps *gaps);
// Takes each batch in turn, unfiltered.
void gaps_add(struct gaps *gaps, const struct batch *batch);
// Ends the gaps that are open at their losses, and makes the rows' times count from `origin`.
void gaps_finish(struct gaps *gaps, uint64_t origin);
