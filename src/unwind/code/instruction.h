// The instruction sets that a path can run through.
#pragma once

#include "unwind/code/path.h"

enum flow_kind {
	FLOW_NEXT,
	FLOW_JUMP, // to `target`
	FLOW_CALL,
	FLOW_RETURN,   // to the address in register `target`
	FLOW_INDIRECT, // a jump through a table, or a tail call through a pointer
	FLOW_DEAD_END,
};

// Where an instruction goes on to.
struct flow {
	enum flow_kind kind;
	uint64_t target;
	bool is_conditional;
};

static inline struct flow flow_of(enum flow_kind kind)
{
	return (struct flow){ .kind = kind };
}

static inline struct flow flow_jump(uint64_t from, int64_t distance, bool is_conditional)
{
	return (struct flow){ FLOW_JUMP, from + (uint64_t)distance, is_conditional };
}

static inline struct flow flow_return(unsigned through)
{
	return (struct flow){ FLOW_RETURN, .target = through };
}

// Bits `high` down to `low`, as the manuals write them.
static inline unsigned field(uint32_t instruction, unsigned high, unsigned low)
{
	return (unsigned)bits_at(instruction, low, high - low + 1);
}

static inline bool flag(uint32_t instruction, unsigned bit)
{
	return instruction >> bit & 1;
}

// Enough for any instruction, and for the first entry of a table after it.
#define INSTRUCTION_WINDOW 8

// Each of these runs the instruction at the start of `code`, and moves the path past it.
typedef struct flow instruction_runner(struct path *path, const uint8_t *code, bool big_endian);

instruction_runner run_arm, run_arm64, run_powerpc, run_riscv64, run_s390x;
