// All that a sample can hold. Most views need only `struct event`; the rest is decoded on demand.
// The parts are numbered as perf's sample_type numbers them.
#pragma once

#include "arch/arch.h"

enum sample_part {
	SAMPLE_IP = 1 << 0,
	SAMPLE_TID = 1 << 1,
	SAMPLE_TIME = 1 << 2,
	SAMPLE_ADDR = 1 << 3,
	SAMPLE_READ = 1 << 4,
	SAMPLE_CALLCHAIN = 1 << 5,
	SAMPLE_ID = 1 << 6,
	SAMPLE_CPU = 1 << 7,
	SAMPLE_PERIOD = 1 << 8,
	SAMPLE_STREAM_ID = 1 << 9,
	SAMPLE_RAW = 1 << 10,
	SAMPLE_BRANCH_STACK = 1 << 11,
	SAMPLE_REGS_USER = 1 << 12,
	SAMPLE_STACK_USER = 1 << 13,
	SAMPLE_WEIGHT = 1 << 14,
	SAMPLE_DATA_SRC = 1 << 15,
	SAMPLE_IDENTIFIER = 1 << 16,
	SAMPLE_TRANSACTION = 1 << 17,
	SAMPLE_REGS_INTR = 1 << 18,
	SAMPLE_PHYS_ADDR = 1 << 19,
	SAMPLE_AUX = 1 << 20,
	SAMPLE_CGROUP = 1 << 21,
	SAMPLE_DATA_PAGE_SIZE = 1 << 22,
	SAMPLE_CODE_PAGE_SIZE = 1 << 23,
	SAMPLE_WEIGHT_STRUCT = 1 << 24,
	SAMPLE_KNOWN_PARTS = (1 << 25) - 1,
};

// Entries of a call chain that say where the addresses after them belong.
#define CHAIN_HYPERVISOR ((uint64_t)-32)
#define CHAIN_KERNEL ((uint64_t)-128)
#define CHAIN_USER ((uint64_t)-512)
#define CHAIN_USER_DEFERRED ((uint64_t)-640) // a cookie follows, not addresses
#define CHAIN_GUEST ((uint64_t)-2048)
#define CHAIN_GUEST_KERNEL ((uint64_t)-2176)
#define CHAIN_GUEST_USER ((uint64_t)-2560)
#define CHAIN_FIRST_MARKER ((uint64_t)-4095)

enum register_abi {
	REGISTERS_32_BIT = 1 << 0,
	REGISTERS_64_BIT = 1 << 1,
	REGISTERS_SIMD = 1 << 2,
};

struct registers {
	uint64_t abi;  // enum register_abi; 0 if there are no values
	uint64_t mask; // which of the architecture's registers `values` holds, lowest first
	struct words values;
	uint64_t vector_count, vector_words, predicate_count, predicate_words;
	struct words simd_values;
};

// False if the sample lacks that register.
static inline bool registers_get(const struct registers *registers, unsigned number, uint64_t *ret)
{
	if (number >= 64 || !(registers->mask & BIT(number)))
		return false;
	unsigned index = (unsigned)__builtin_popcountll(registers->mask & (BIT(number) - 1));

	if (index >= registers->values.count)
		return false;
	*ret = words_at(registers->values, index);
	return true;
}

struct branch {
	uint64_t from, to;
	bool mispredicted, predicted, in_transaction, aborted;
	uint16_t cycles;
	uint8_t type, speculation, new_type, privilege;
};

struct branch_stack {
	struct words entries; // from, to and flags of each branch, the latest first
	struct words counters;
	uint64_t hardware_index;
	bool is_call_stack; // the calls that are open, not the last branches
};

static inline size_t branch_count(const struct branch_stack *stack)
{
	return stack->entries.count / 3;
}

// The widths of the bit-fields in a branch's flags, for bit_fields_mirror.
extern const uint8_t branch_flag_widths[];

struct branch branch_at(const struct branch_stack *stack, size_t index);
// "COND", "CALL" and so on; empty if unknown.
const char *branch_type_name(const struct branch *branch);
const char *branch_speculation_name(const struct branch *branch);

struct sample {
	uint64_t ip, time, address, id, stream_id, period;
	int32_t pid, tid, cpu;
	uint64_t counter_count; // of a group
	struct words counters;  // as the event's read_format lays them out
	struct words chain;
	struct bytes raw;
	struct branch_stack branches;
	struct registers user_registers, interrupt_registers;
	struct bytes stack;  // the dump of the user stack, from the stack pointer up
	uint64_t stack_used; // how much of the dump is real
	uint64_t weight;     // with SAMPLE_WEIGHT_STRUCT, three values: bits 0-31, 32-47 and 48-63
	uint64_t data_source, transaction, physical_address, cgroup;
	const char *cgroup_name; // NULL if the trace does not say
	uint64_t data_page_size, code_page_size;
	struct bytes aux;
};
