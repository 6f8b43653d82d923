// Runs plans over the bits of a packet. A scan only finds where the fields end, and the values
// of those that have roles. Decoding gives every value.
#pragma once

#include "formats/ctf/plan.h"

#define CTF_MAX_ELEMENTS (UINT32_C(1) << 24) // in the arrays of one event

enum ctf_fault {
	CTF_OVERRUN,
	CTF_NO_OPTION,
	CTF_WIDE_VARINT,
	CTF_TOO_MANY_ELEMENTS,
};

struct ctf_decoder {
	struct bytes packet;    // from its start to the end of the file
	uint64_t position, end; // bits into the packet
	uint64_t *slots;
	struct bytes *spans;   // for a scan: by role, where text and arrays lie
	struct arena *scratch; // for decoding
	uint64_t element_count;

	// Why the last call failed, and in which field.
	enum ctf_fault fault;
	const char *faulty_field;
	uint64_t faulty_selector;
};

// `fields` describes the plan's members.
bool ctf_scan(struct ctf_decoder *decoder, const struct ctf_plan *plan, const struct field *fields);
bool ctf_decode(struct ctf_decoder *decoder, const struct ctf_plan *plan,
		const struct field *fields, struct value *values);
