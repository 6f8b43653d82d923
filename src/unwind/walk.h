// A walk up a thread's stack, from the registers and the stack dump of a sample. It stops where
// the sample runs out, and gives no frame that it cannot derive.
#pragma once

#include "symbols/address_space.h"
#include "unwind/rule_cache.h"
#include "unwind/stack.h"
#include "unwind/thread_state.h"

// Why a stack ends where it does.
enum stack_end {
	END_COMPLETE,
	END_DUMP_TOO_SMALL,
	END_NO_FILE,
	END_NO_RULE,
	END_NO_FRAME_POINTER, // of a chain that the kernel made
	END_COUNT,
};

struct walk {
	struct resolver *resolver;
	struct rule_cache *rules;
	const struct task *task;

	struct stack_entry entry; // where the walk is
	const struct rule *rule;  // for there
	enum stack_end end;       // once walk_to_caller has failed

	struct thread_state state;
	struct site site;
	uint64_t code_mask;            // the bits of a return address that are the address
	const struct mapping *mapping; // the last that was found to hold code
	unsigned steps_in_place;
};

// Starts at the sample's user registers. The first three members must be set, and the others zero.
// False if there are no registers, or the target is not known.
bool walk_start(struct walk *walk, const struct trace *trace, const struct sample *sample);
// Starts at an address, with no registers, for the sake of its rule.
void walk_start_at(struct walk *walk, const struct arch *arch, uint64_t address);
bool walk_to_caller(struct walk *walk);
