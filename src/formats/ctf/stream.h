// Walks the packets and events of one stream file. It stays one event header ahead, which tells
// the merge when its next event is. Damage is reported here, and passed over.
#pragma once

#include "base/input.h"
#include "formats/ctf/layout.h"

struct ctf_stream {
	const struct input *input;
	struct trace *trace;
	const struct ctf_layout *layout;
	struct ctf_decoder decoder; // its slots and spans hold what was last read
	struct bytes spans[CTF_ROLE_COUNT];

	const struct ctf_stream_layout *cls; // of the current packet
	size_t packet_offset, next_packet_offset;
	uint64_t context_position;
	uint64_t packet_time, packet_end_time;
	bool is_cut;
	size_t zeros_start, zeros_end; // the last run of them that was measured

	const struct ctf_event_layout *event; // whose header was read; NULL if the packet is over
	uint64_t event_position, event_time;
	uint64_t previous_time;                               // of the last event that was scanned
	bool has_stepped_back, has_overlap, has_foreign_uuid; // each is noted once
};

void ctf_stream_init(struct ctf_stream *stream, const struct input *input,
		     const struct ctf_layout *layout, struct trace *trace);
void ctf_stream_deinit(struct ctf_stream *stream);
// Moves to the next packet and its first event. False at the end of the file.
bool ctf_stream_next_packet(struct ctf_stream *stream);
// Scans the rest of the current event. If that is damaged, the packet is over.
bool ctf_stream_scan_event(struct ctf_stream *stream);
void ctf_stream_next_event(struct ctf_stream *stream);
// Decodes the members of the packet's context that are shown.
void ctf_stream_read_context(const struct ctf_stream *stream, struct arena *arena,
			     struct value *values);

// In the file.
static inline size_t ctf_stream_event_offset(const struct ctf_stream *stream)
{
	return stream->packet_offset + (size_t)(stream->event_position / 8);
}
