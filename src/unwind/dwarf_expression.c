// A stack machine for the operations that DWARF allows in call frame information.
#include "unwind/dwarf_expression.h"

#if HAVE_ELFUTILS
#include <dwarf.h>

#define MAX_DWARF_STACK_DEPTH 64
#define MAX_DWARF_STEPS 1000 // branches can loop

struct machine {
	struct thread_state *state;
	uint64_t stack[MAX_DWARF_STACK_DEPTH];
	size_t depth;
	bool failed;
};

static void push(struct machine *machine, uint64_t value)
{
	if (machine->depth < MAX_DWARF_STACK_DEPTH)
		machine->stack[machine->depth++] = value & machine->state->word_mask;
	else
		machine->failed = true;
}

static uint64_t peek(struct machine *machine, uint64_t index)
{
	if (index < machine->depth)
		return machine->stack[machine->depth - 1 - index];
	machine->failed = true;
	return 0;
}

static uint64_t pop(struct machine *machine)
{
	uint64_t value = peek(machine, 0);

	machine->depth -= machine->depth > 0;
	return value;
}

static int64_t as_signed(const struct machine *machine, uint64_t value)
{
	return sign_extend(value, machine->state->word_size * 8U);
}

static uint64_t combine(struct machine *machine, uint8_t code, uint64_t a, uint64_t b)
{
	int64_t signed_a = as_signed(machine, a), signed_b = as_signed(machine, b);

	// clang-format off
	switch (code) {
	case DW_OP_and:   return a & b;
	case DW_OP_or:    return a | b;
	case DW_OP_xor:   return a ^ b;
	case DW_OP_plus:  return a + b;
	case DW_OP_minus: return a - b;
	case DW_OP_mul:   return a * b;
	case DW_OP_shl:   return b < 64 ? a << b : 0;
	case DW_OP_shr:   return b < 64 ? a >> b : 0;
	case DW_OP_shra:  return (uint64_t)(signed_a >> MIN(b, 63));
	case DW_OP_eq:    return a == b;
	case DW_OP_ne:    return a != b;
	case DW_OP_lt:    return signed_a < signed_b;
	case DW_OP_le:    return signed_a <= signed_b;
	case DW_OP_gt:    return signed_a > signed_b;
	case DW_OP_ge:    return signed_a >= signed_b;
	default:          break;
	}
	// clang-format on
	if (code == DW_OP_mod && b)
		return a % b;
	if (code == DW_OP_div && b)
		return signed_b == -1 ? -a : (uint64_t)(signed_a / signed_b);
	machine->failed = true;
	return 0;
}

// The first `size` bytes of the word at `address`.
static uint64_t dereference(struct machine *machine, uint64_t address, uint64_t size)
{
	struct thread_state *state = machine->state;
	uint64_t word;

	if (!size || size > state->word_size || !state_load(state, address, &word)) {
		machine->failed = true;
		return 0;
	}
	return state->big_endian ? word >> (state->word_size - size) * 8
				 : low_bits(word, (unsigned)size * 8);
}

// Puts the top of the stack under the `count` - 1 values below it.
static void rotate(struct machine *machine, size_t count)
{
	uint64_t top = peek(machine, 0);

	peek(machine, count - 1);
	if (machine->failed)
		return;
	uint64_t *first = &machine->stack[machine->depth - count];

	memmove(first + 1, first, (count - 1) * sizeof(*first));
	*first = top;
}

// What an operation leaves on top of the stack, once it has taken its arguments off.
static uint64_t compute(struct machine *machine, const struct dwarf_operation *operation)
{
	uint64_t value;

	switch (operation->code) {
	case DW_OP_bregx:
		machine->failed |= !state_register(machine->state, operation->base, &value);
		return value + operation->operand;
	case DW_OP_constu:
		return operation->operand;
	case DW_OP_dup:
	case DW_OP_over:
		return peek(machine, operation->code == DW_OP_over);
	case DW_OP_pick:
		return peek(machine, operation->operand);
	case DW_OP_deref:
		return dereference(machine, pop(machine), machine->state->word_size);
	case DW_OP_deref_size:
		return dereference(machine, pop(machine), operation->operand);
	case DW_OP_plus_uconst:
		return pop(machine) + operation->operand;
	case DW_OP_abs:
		value = pop(machine);
		return as_signed(machine, value) < 0 ? -value : value;
	case DW_OP_neg:
		return -pop(machine);
	case DW_OP_not:
		return ~pop(machine);
	default:
		value = pop(machine);
		return combine(machine, operation->code, pop(machine), value);
	}
}

bool dwarf_expression_evaluate(const struct dwarf_expression *expression,
			       struct thread_state *state, uint64_t *ret)
{
	struct machine machine = { .state = state };

	for (size_t next = 0, steps = 0; next < expression->count && !machine.failed; steps++) {
		const struct dwarf_operation *operation = &expression->operations[next++];
		uint8_t code = operation->code;

		if (steps == MAX_DWARF_STEPS)
			return false;
		if (code == DW_OP_skip || code == DW_OP_bra)
			next = code == DW_OP_skip || pop(&machine) ? (size_t)operation->operand
								   : next;
		else if (code == DW_OP_swap || code == DW_OP_rot)
			rotate(&machine, code == DW_OP_swap ? 2 : 3);
		else if (code == DW_OP_drop)
			pop(&machine);
		else if (code != DW_OP_nop)
			push(&machine, compute(&machine, operation));
	}
	*ret = pop(&machine);
	return !machine.failed;
}

#else

bool dwarf_expression_evaluate(const struct dwarf_expression *expression UNUSED,
			       struct thread_state *state UNUSED, uint64_t *ret UNUSED)
{
	return false;
}

#endif
