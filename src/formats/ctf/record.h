// What the reader leaves in a batch so that any worker can decode an event later.
#pragma once

#include "event/event.h"

// Shared by the events that a batch has from one packet.
struct ctf_packet {
	struct bytes bytes;     // from its start to the end of the file
	uint64_t end;           // bits of content
	struct value context[]; // the members that are shown
};

// An event's `record`.
struct ctf_record {
	const struct ctf_packet *packet;
	uint64_t position; // bits into the packet, after the event's header
	uint64_t cycles;
	uint64_t outer_slots[]; // from CTF_TRACE_SLOTS on, if its class reads them
};

#define CTF_OUTER_SLOTS_SIZE ((CTF_EVENT_SLOTS - CTF_TRACE_SLOTS) * sizeof(uint64_t))

extern const struct class_methods ctf_class_methods;
