// What ARM's and Thumb's instructions, and the unwind tables that describe them, have in common.
#pragma once

#include "unwind/code/path.h"

#define CONDITION_ALWAYS 0xe

enum {
	ARM_IP = 12,
	ARM_SP,
	ARM_LR,
	ARM_PC
};

// A load or store of the registers in `list`, from the base upwards or ending just below it.
static inline struct transfer arm_multiple(bool is_load, unsigned base, unsigned list, bool is_up)
{
	struct transfer transfer = { is_load, base,
				     .indexing = is_up ? INDEX_AFTER : INDEX_BEFORE };

	for (unsigned number = 0; number <= ARM_PC; number++)
		if (list & BIT(number))
			transfer.registers[transfer.count++] = (uint8_t)number;
	transfer.offset = (is_up ? 4 : -4) * (int64_t)transfer.count;
	return transfer;
}

// The same words, with no move of the base.
static inline void arm_keep_base(struct transfer *transfer)
{
	transfer->offset = transfer->indexing == INDEX_AFTER ? 0 : transfer->offset;
	transfer->indexing = INDEX_OFFSET;
}

// Whether the site's code is Thumb. A sample does not record that, so it is judged by its looks.
bool arm_is_thumb(const struct site *site);
// Whether a call comes before the site's next instruction, or the file cannot tell.
bool arm_may_follow_call(const struct site *site);
