// All that one metadata file says, compiled: a plan for each scope, and the event classes.
#pragma once

#include "event/trace.h"
#include "formats/ctf/decoder.h"

struct ctf_scope_layout {
	struct ctf_plan plan;
	const struct field *fields;
};

struct ctf_stream_layout {
	uint64_t id;
	struct ctf_scope_layout packet_context, event_header;
	struct ctf_plan event_context;
	const uint32_t *shown_members; // of the packet context: those that are fields of an event
	size_t shown_count;
	uint8_t role_bits[CTF_UUID]; // the width of each field that frames the data; 0 if absent
	bool has_event_times, has_packet_cpu;
	bool has_packet_times; // its start, and its end in full

	const struct ctf_clock *clock; // NULL if its events have no time
	uint64_t time_shift;           // from the zero of the input's clock to this one's

	struct table events;                       // by id
	const struct ctf_event_layout *only_event; // if there is no id to choose by
};

struct ctf_event_layout {
	struct event_class cls; // its fields are the shown packet context and then the plans'
	const struct ctf_stream_layout *stream;
	const struct ctf_plan *plans[3]; // the contexts and the payload, as far as it has them
	size_t plan_count;
	uint32_t roles;     // BIT() of each
	struct words chain; // its width and byte order
	bool reads_outer_slots;
};

// A zeroed one may be deinitialised.
struct ctf_layout {
	struct ctf_metadata metadata;
	struct ctf_scope_layout packet_header;
	bool has_stream_class_id;
	const struct ctf_number *magic; // as the first field of a packet; NULL if there is none
	struct table streams;           // by id
	const struct ctf_stream_layout *first_stream;
	size_t slot_count;
	int32_t pid; // of a trace of one process; otherwise -1
};

// Adds the event classes to `trace`.
struct error *ctf_layout_compile(struct ctf_layout *layout, struct text metadata,
				 struct trace *trace);
void ctf_layout_deinit(struct ctf_layout *layout);
