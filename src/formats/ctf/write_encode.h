// Turns events into the bytes that their layouts describe. Each worker has an encoder.
#pragma once

#include "event/sink.h"
#include "formats/ctf/write_layout.h"

// How many bytes may be read from the start of any encoded event.
#define ENCODED_EVENT_SLACK 64

struct encoded_event {
	struct event_layout *layout; // NULL if the event is no sample
	size_t offset, size;         // in `bytes`
};

// A batch is encoded a class at a time, which makes every branch on the layout predictable.
struct class_group {
	struct event_layout *layout; // the regular one that was used last
	uint32_t first;              // 1 + the index of one of its events in the batch, or 0
};

// A zeroed encoder is ready, and little-endian.
struct ctf_encoder {
	bool big_endian;
	struct buffer bytes; // of the last batch, without event headers
	struct encoded_event events[BATCH_CAPACITY];

	VECTOR(struct class_group) groups;      // by class
	uint32_t next_in_group[BATCH_CAPACITY]; // as `first`
	struct table layouts;
	const struct trace *nameless_trace; // found to have no symbols
	struct arena arena;
};

void ctf_encoder_deinit(struct ctf_encoder *encoder);
void ctf_encode_batch(struct ctf_encoder *encoder, struct worker *worker,
		      const struct batch *batch);

// For a table of layouts.
uint64_t layout_key_hash(const struct layout_key *key);
bool layout_has_key(const void *layout, const void *key);
