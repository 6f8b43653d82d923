// What differs between targets, as data. The trace selects the row; the host never does.
#pragma once

#include "base/bytes.h"

// How a target's frames are laid out. Registers have their DWARF numbers, unless said otherwise.
struct calling_convention {
	// perf's number for each register, up to the last that unwinding can need.
	const uint8_t *perf_numbers;
	uint8_t register_count;
	uint8_t perf_pc, perf_link; // perf's numbers; only targets with a link register have both
	bool has_link_register;
	uint8_t stack_pointer, frame_pointer;
	uint32_t preserved; // a bit for each register that a call leaves as it was
};

struct arch {
	const char *name;
	uint16_t elf_machine;
	uint8_t word_size; // bytes
	// By perf's register number, spelled as perf spells them. A number not in use has NULL.
	const char *const *register_names;
	uint8_t register_count;
	// The registers that `record --call-graph dwarf` asks for.
	uint64_t unwind_register_mask;
	const struct calling_convention *convention; // NULL if stack dumps cannot be unwound
	const struct arch *narrow;                   // the row of its 32-bit tasks, if it has any
};

// By any spelling of `uname -m`. NULL if unknown, which every caller must allow for.
const struct arch *arch_by_name(struct text name);
const struct arch *arch_by_elf_machine(uint16_t elf_machine, unsigned word_size);
