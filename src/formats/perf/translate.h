// Turns records into events of the common model.
#pragma once

#include "formats/perf/order.h"

struct translator {
	struct perf_file *file;
	// Made when first needed: one for each type of record, and the last for those unknown.
	const struct event_class *classes[RECORD_TYPE_COUNT + 1];
	const struct event_class *total_class; // of LOST_SAMPLES records that are no new loss
	uint64_t lost_in_rings, lost_in_totals;
	struct table deferred; // samples that wait for their call chains, by thread
};

// The record's bytes, in a place that lasts as long as the batch.
ALWAYS_INLINE const uint8_t *record_for_batch(const struct record *record, struct batch *batch)
{
	return record->is_transient
		       ? arena_copy(&batch->arena, record->data, record_size(record->header))
		       : record->data;
}

// Fills the parts of the header that a sample, or a record's trailer, has.
ALWAYS_INLINE void event_set_context(struct event *event, uint64_t parts,
				     const struct sample *sample)
{
	if (parts & SAMPLE_TID) {
		event->pid = sample->pid;
		event->tid = sample->tid;
		event->has |= HAS_PID | HAS_TID;
	}
	if (parts & SAMPLE_TIME) {
		event->time = sample->time;
		event->has |= HAS_TIME;
	}
	if (parts & SAMPLE_CPU) {
		event->cpu = sample->cpu;
		event->has |= HAS_CPU;
	}
}

// Adds the event for a record other than a sample, and returns it. NULL if the record is damaged,
// which is reported. The batch has room for one.
struct event *translate_record(struct translator *translator, const struct record *record,
			       struct batch *batch);
// An event that stands for a record and says no more.
struct event *add_record_event(struct translator *translator, const struct record *record,
			       const struct perf_event *owner, struct batch *batch);
// After the last record: adds an event with no record or time for the losses that only the
// recorder's totals show, if there are any. The batch has room for one.
void add_unplaced_losses(struct translator *translator, struct batch *batch);
