// Looks at each record on its way to the disk: counts samples and losses, and notes binaries.
#pragma once

#include "record/binaries.h"
#include "record/plan.h"

struct ledger {
	struct binaries *binaries; // NULL if build ids are not wanted
	struct event_list *events;
	struct table events_by_id;
	int32_t last_pid;

	uint64_t sample_count, first_time, last_time;
	uint64_t lost_records; // for want of room in a ring
	uint64_t lost_samples; // by the hardware
	uint64_t throttle_count, aux_gap_count;
};

// The events are open.
void ledger_init(struct ledger *ledger, struct event_list *events, struct binaries *binaries);
void ledger_deinit(struct ledger *ledger);
// Takes whole records in the host's byte order, and puts build ids into their mappings.
void ledger_enter(struct ledger *ledger, struct buffer *records);
