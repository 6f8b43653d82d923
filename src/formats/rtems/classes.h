// The event classes of an RTEMS trace, and the payloads that go with them, in the host's order.
#pragma once

#include "formats/rtems/stream.h"

#define RTEMS_COMM_SIZE 16 // as in Linux's sched_switch

// One payload serves all classes but sched_switch, so that making it takes no branch.
struct rtems_item_payload {
	union {
		uint64_t data;
		int32_t data_halves[2];
	};
	uint32_t event;
	int32_t interrupt_result;
};

struct rtems_switch_side {
	char comm[RTEMS_COMM_SIZE]; // terminated only if it is shorter
	int32_t tid, priority;
};

struct rtems_switch_payload {
	struct rtems_switch_side previous;
	int64_t previous_state;
	struct rtems_switch_side next;
};

struct rtems_classes {
	struct trace *trace;
	bool is_raw;
	const struct event_class *mapping, *comm, *half_switch, *lost;
	// By version and event: the class of the sample that the item gives; NULL if it gives none.
	const struct event_class *samples[RTEMS_NEWEST_VERSION + 1][RTEMS_EVENT_COUNT];
};

void rtems_classes_init(struct rtems_classes *classes, struct trace *trace, bool is_raw);
// Adds a class for each event that occurs in the stream.
void rtems_classes_add(struct rtems_classes *classes, const struct rtems_stream *stream);
