// A plan is the list of steps that reads a structure. Neighbouring numbers whose places do not
// depend on the data are one step, with one check of the bounds, that a scan can leap over.
#pragma once

#include "formats/ctf/binding.h"

struct ctf_number {
	uint64_t offset; // bits from the start of the run
	uint16_t slot;   // that saves it
	uint8_t bits;
	bool big_endian, is_signed, is_reversed;
	bool needs_conversion; // to a real or a boolean
};

enum ctf_operation {
	CTF_READ_RUN,     // of fixed numbers
	CTF_READ_NUMBERS, // an array of them
	CTF_READ_VARINT,
	CTF_READ_STRING,
	CTF_READ_TEXT,
	CTF_READ_ARRAY,
	CTF_READ_STRUCT,
	CTF_READ_VARIANT,
};

struct ctf_plan {
	const struct ctf_step *steps;
	uint32_t step_count, member_count;
};

struct ctf_step {
	enum ctf_operation operation;
	uint32_t alignment;
	uint32_t member; // the index of its first
	uint16_t source; // the slot of the length or selector; 0 if there is none
	uint8_t role;    // of text or numbers, whose place is then saved
	uint64_t length; // bits of a run; otherwise the fixed count of bytes or elements

	const struct ctf_number *numbers; // of a run, or the element of an array
	const struct ctf_number *saved;   // those that go to slots: links first, then roles
	uint32_t number_count, link_count, saved_count;
	uint32_t stride; // bits from one of an array's numbers to the next

	uint8_t unit_size; // of text
	bool big_endian;
	bool is_optional;
	const struct ctf_plan *plans; // of the members, of an element, or of each option
	const struct ctf_choice *choices;
	size_t choice_count;
};

// Call it once nothing more can refer to the scope's fields. `root` may be NULL.
struct ctf_plan ctf_plan_scope(struct ctf_metadata *metadata, const struct ctf_node *root);
bool ctf_is_big_endian(const struct ctf_metadata *metadata, const struct ctf_type *type);
