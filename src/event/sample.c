#include "event/sample.h"

#include "base/codec.h"

#define BRANCH_TYPE_EXTENDED 15

const uint8_t branch_flag_widths[] = { 1, 1, 1, 1, 16, 4, 2, 4, 3, 0 };

struct branch branch_at(const struct branch_stack *stack, size_t index)
{
	uint64_t flags = words_at(stack->entries, index * 3 + 2);

	if (stack->entries.big_endian)
		flags = bit_fields_mirror(flags, branch_flag_widths, 64, true);
	return (struct branch){
		.from = words_at(stack->entries, index * 3),
		.to = words_at(stack->entries, index * 3 + 1),
		.mispredicted = bits_at(flags, 0, 1),
		.predicted = bits_at(flags, 1, 1),
		.in_transaction = bits_at(flags, 2, 1),
		.aborted = bits_at(flags, 3, 1),
		.cycles = (uint16_t)bits_at(flags, 4, 16),
		.type = (uint8_t)bits_at(flags, 20, 4),
		.speculation = (uint8_t)bits_at(flags, 24, 2),
		.new_type = (uint8_t)bits_at(flags, 26, 4),
		.privilege = (uint8_t)bits_at(flags, 30, 3),
	};
}

const char *branch_type_name(const struct branch *branch)
{
	static const char *const types[] = {
		"",       "COND",      "UNCOND",   "IND",  "CALL", "IND_CALL", "RET",   "SYSCALL",
		"SYSRET", "COND_CALL", "COND_RET", "ERET", "IRQ",  "SERROR",   "NO_TX",
	};
	static const char *const extended_types[] = {
		"FAULT_ALGN", "FAULT_DATA", "FAULT_INST", "ARCH_1",
		"ARCH_2",     "ARCH_3",     "ARCH_4",     "ARCH_5",
	};

	if (branch->type != BRANCH_TYPE_EXTENDED)
		return types[branch->type];
	return branch->new_type < ARRAY_LENGTH(extended_types) ? extended_types[branch->new_type]
							       : "";
}

const char *branch_speculation_name(const struct branch *branch)
{
	static const char *const names[] = { "", "SPEC_WRONG_PATH", "NON_SPEC_CORRECT_PATH",
					     "SPEC_CORRECT_PATH" };

	return names[branch->speculation];
}
