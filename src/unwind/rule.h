// A rule says how to get from the registers at one place in a program to those of its caller.
// Every kind of unwind information is turned into this one form.
#pragma once

#include "symbols/resolver.h"

// Registers have their DWARF numbers. After those of any target come two that all targets have.
enum {
	REGISTER_PC = POWERPC_LINK_REGISTER + 1,
	REGISTER_CFA, // the canonical frame address, which a rule works out first
	REGISTER_COUNT,
};

enum recovery_kind {
	LOST,
	IN_REGISTER, // base + offset
	IN_MEMORY,   // the word at base + offset
	BY_EXPRESSION,
};

// How to come by one value of the caller's.
struct recovery {
	uint8_t kind;   // enum recovery_kind
	uint8_t target; // the register that it is for, in a rule's `saved`
	uint8_t base;
	int32_t offset;
	const struct dwarf_expression *expression;
};

static inline struct recovery in_register(unsigned base, int64_t offset)
{
	return (struct recovery){ IN_REGISTER, .base = (uint8_t)base, .offset = (int32_t)offset };
}

static inline struct recovery in_memory(unsigned base, int64_t offset)
{
	return (struct recovery){ IN_MEMORY, .base = (uint8_t)base, .offset = (int32_t)offset };
}

enum rule_kind {
	RULE_NONE,
	RULE_NO_FILE,     // none, for want of the module's file
	RULE_NO_CALL,     // none, and no call returns here, so the step that led here was wrong
	RULE_OUTERMOST,   // there is no caller
	RULE_CALL,        // registers that it does not mention keep their values
	RULE_SIGNAL,      // likewise, but the "caller" was interrupted, and made no call
	RULE_FRAME_CHAIN, // registers that it does not mention are lost
};

struct rule {
	enum rule_kind kind;
	uint32_t saved_count;
	struct recovery cfa, return_address;
	int32_t stack_offset; // from `cfa` to the caller's stack pointer, unless that is saved
	struct recovery *saved;
};

// A rule that is being made has room for every register, once.
static inline void rule_save(struct rule *rule, unsigned target, struct recovery recovery)
{
	recovery.target = (uint8_t)target;
	rule->saved[rule->saved_count++] = recovery;
}

// How a thread came to be at an address.
enum arrival {
	INTERRUPTED,
	RETURNING,
	RETURNING_TO_THUMB,
	ARRIVAL_COUNT,
};

// The place that a rule is wanted for.
struct site {
	const struct arch *arch;
	bool big_endian; // of the module, which a converted recording does not share
	enum arrival arrival;
	struct module *module;
	// As the ELF file has it. When RETURNING, the last byte of the call, since a call that
	// never returns can be the last instruction of its function.
	uint64_t address;
};

// The instruction that runs next.
static inline uint64_t site_next_address(const struct site *site)
{
	return site->address + (site->arrival != INTERRUPTED);
}

// The sources of rules. Each fills in an empty rule, or returns false.

bool rule_from_cfi(const struct site *site, struct arena *arena, struct rule *rule);
bool rule_from_exidx(const struct site *site, struct rule *rule);
bool rule_from_signal_trampoline(const struct site *site, struct rule *rule);
bool rule_from_code(const struct site *site, struct rule *rule);
