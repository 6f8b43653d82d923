// Makes events of the common model from what a stream has scanned.
#pragma once

#include "event/batch.h"
#include "formats/ctf/record.h"
#include "formats/ctf/stream.h"

// The most that one call below adds to a batch: an event, after three thread names and the kernel's
// mapping.
#define CTF_EVENTS_AT_ONCE 5

struct ctf_event_maker {
	const struct event_class *comm_class, *lost_class, *mapping_class;
	bool has_mapped_kernel;
	struct table thread_names; // by tid
	struct arena arena;
};

void ctf_event_maker_init(struct ctf_event_maker *maker, struct trace *trace);
void ctf_event_maker_deinit(struct ctf_event_maker *maker);
// The stream's packet, as the events of this batch will need it.
const struct ctf_packet *ctf_share_packet(const struct ctf_stream *stream, struct batch *batch);
// Scans the stream's event, and adds it unless it is damaged.
void ctf_add_event(struct ctf_event_maker *maker, struct ctf_stream *stream,
		   const struct ctf_packet *packet, struct batch *batch);
// At the start of the stream's packet. A count of 0 means that it is unknown.
void ctf_add_loss(const struct ctf_event_maker *maker, const struct ctf_stream *stream,
		  uint64_t time, uint64_t count, struct batch *batch);
