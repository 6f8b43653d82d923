// Turns events into the bytes that their layouts describe. Each worker has an encoder.
#pragma once

#include "event/sink.h"
#include "formats/ctf/write_layout.h"

struct encoded_event {
	struct event_layout *layout; // NULL if the event is no sample
	size_t end;                  // in `bytes`, where the next one starts
};

// A zeroed encoder is ready, and little-endian.
struct ctf_encoder {
	bool big_endian;
	struct buffer bytes; // of the last batch, without event headers
	struct encoded_event events[BATCH_CAPACITY];

	struct table layouts;
	VECTOR(struct event_layout *) regular_layouts; // by class, the last used
	struct arena arena;
};

void ctf_encoder_deinit(struct ctf_encoder *encoder);
void ctf_encode_batch(struct ctf_encoder *encoder, struct worker *worker,
		      const struct batch *batch);

// For a table of layouts.
uint64_t layout_key_hash(const struct layout_key *key);
bool layout_has_key(const void *layout, const void *key);
