// The DWARF expressions of call frame information, as libdw takes them apart.
#pragma once

#include "unwind/thread_state.h"

struct dwarf_operation {
	uint8_t code;     // DW_OP_*. All that name a register have become DW_OP_bregx.
	uint8_t base;     // of DW_OP_bregx
	uint64_t operand; // of a branch, the index of the operation that it leads to
};

struct dwarf_expression {
	size_t count;
	struct dwarf_operation operations[];
};

// False if it needs what the sample lacks, or is malformed.
bool dwarf_expression_evaluate(const struct dwarf_expression *expression,
			       struct thread_state *state, uint64_t *ret);
