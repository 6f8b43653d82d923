// What differs between targets, as data. The trace selects the row; the host never does.
#pragma once

#include "base/bytes.h"

// PowerPC's link register, whose DWARF number lies far above those of the other registers.
#define POWERPC_LINK_REGISTER 32

// How frames point to one another, in code that keeps up such a chain.
enum frame_chain {
	NO_FRAME_CHAIN,
	FRAME_RECORD_ABOVE, // the frame pointer points at its caller's, then the return address
	FRAME_RECORD_BELOW, // those two words end where the frame pointer points
	BACK_CHAIN,         // the stack pointer points at its caller's
};

// How a target's frames are laid out. Registers have their DWARF numbers.
struct calling_convention {
	// perf's number for each register, up to the last that unwinding can need.
	const uint8_t *perf_numbers;
	uint8_t register_count;
	uint8_t perf_pc;
	uint8_t stack_pointer, frame_pointer;
	uint8_t link_register; // 0 if a call pushes its return address
	uint8_t cfa_bias; // how far the canonical frame address is above the caller's stack pointer
	enum frame_chain chain;
	bool is_chain_required; // by the ABI, of every function that makes calls
	// With a back chain: the word of the caller's frame that holds the return address.
	uint8_t link_slot;
};

struct arch {
	const char *name;
	uint16_t elf_machine;
	uint8_t word_size; // bytes
	uint8_t register_count;
	uint16_t syscall_count;
	// By perf's register number, spelled as perf spells them. A number not in use has NULL.
	const char *const *register_names;
	// The registers that `record --call-graph dwarf` asks for.
	uint64_t unwind_register_mask;
	const struct calling_convention *convention; // NULL if stack dumps cannot be unwound
	const struct arch *narrow;                   // the row of its 32-bit tasks, if it has any
	const uint16_t *syscalls;                    // see arch_syscall_name
};

// By any spelling of `uname -m`. NULL if unknown, which every caller must allow for.
const struct arch *arch_by_name(struct text name);
const struct arch *arch_by_elf_machine(uint16_t elf_machine, unsigned word_size);
// "unknown" if the architecture or the register is.
const char *arch_register_name(const struct arch *arch, unsigned number);
// "openat". NULL if the number is not in use, or `arch` is NULL or has no table.
const char *arch_syscall_name(const struct arch *arch, int64_t number);
