// What differs between targets, as data. The trace selects the row; the host never does.
#pragma once

#include "base/bytes.h"

struct arch {
	const char *name;
	uint16_t elf_machine;
	uint8_t word_size; // bytes
	// By perf's register number, spelled as perf spells them.
	const char *const *register_names;
	uint8_t register_count;
	// The registers that `record --call-graph dwarf` asks for.
	uint64_t unwind_register_mask;
};

// By any spelling of `uname -m`. NULL if unknown, which every caller must allow for.
const struct arch *arch_by_name(struct text name);
const struct arch *arch_by_elf_machine(uint16_t elf_machine, unsigned word_size);
