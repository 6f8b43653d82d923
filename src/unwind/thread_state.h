// What a sample tells of a thread: some of its registers, and the top of its stack.
#pragma once

#include "unwind/rule.h"

struct register_file {
	uint64_t known; // a bit for each register
	uint64_t values[REGISTER_COUNT];
};

struct thread_state {
	struct register_file registers;
	struct bytes stack;
	uint64_t stack_address;
	uint64_t word_mask;
	uint8_t word_size;
	bool big_endian;
	bool ran_out; // a word past the end of `stack` was asked for
};

static inline void register_set(struct register_file *registers, unsigned number, uint64_t value)
{
	registers->values[number] = value;
	registers->known |= BIT(number);
}

static inline bool state_register(const struct thread_state *state, unsigned number, uint64_t *ret)
{
	*ret = state->registers.values[number];
	return state->registers.known & BIT(number);
}

ALWAYS_INLINE bool state_load(struct thread_state *state, uint64_t address, uint64_t *ret)
{
	uint64_t offset = address - state->stack_address;

	if (unlikely(!bytes_contain(state->stack, offset, state->word_size))) {
		state->ran_out |= address >= state->stack_address;
		return false;
	}
	*ret = load_uint(state->stack.data + offset, state->word_size, state->big_endian);
	return true;
}
