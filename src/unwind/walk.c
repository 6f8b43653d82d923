#include "unwind/walk.h"

#include <elf.h>

#include "unwind/dwarf_expression.h"

// Frames in a row that take no stack, since they keep their return addresses in registers.
#define MAX_STEPS_IN_PLACE 2
#define THUMB_BIT BIT(0)

static void arrive(struct walk *walk, uint64_t pc, enum arrival arrival)
{
	static const struct rule no_rule = { .kind = RULE_NONE };
	uint64_t address = pc - (arrival != INTERRUPTED);
	const struct frame *frame = resolve(walk->resolver, walk->task, MODE_USER, address);

	register_set(&walk->state.registers, REGISTER_PC, pc);
	walk->site.arrival = arrival;
	walk->rule = frame->module ? rule_for(walk->rules, frame, &walk->site) : &no_rule;
	if (unlikely(walk->rule->kind == RULE_SIGNAL)) { // no call comes before a trampoline
		address = pc;
		frame = resolve(walk->resolver, walk->task, MODE_USER, pc);
	}
	walk->entry = (struct stack_entry){ address, frame };
}

// Pointer authentication signs the bits above the address, whose width the kernel chooses. Every
// process has mappings near the top of its address space, which give that width away.
static unsigned arm64_address_width(const struct address_space *space)
{
	static const uint8_t widths[] = { 36, 39, 42, 47, 48, 52 };
	size_t i = 0;

	while (i < ARRAY_LENGTH(widths) - 1 && address_space_next(space, BIT(widths[i])))
		i++;
	return widths[i];
}

static uint64_t code_mask(const struct arch *arch, const struct task *task, uint64_t word_mask)
{
	if (arch->elf_machine == EM_AARCH64)
		return low_bits(word_mask, arm64_address_width(task->user));
	if (arch->elf_machine == EM_S390 && arch->word_size == 4)
		return low_bits(word_mask, 31);
	return arch->elf_machine == EM_ARM ? word_mask & ~THUMB_BIT : word_mask;
}

void walk_start_at(struct walk *walk, const struct arch *arch, uint64_t address)
{
	walk->site.arch = arch;
	walk->state.word_size = arch->word_size;
	walk->state.word_mask = low_bits(UINT64_MAX, arch->word_size * 8U);
	walk->code_mask = code_mask(arch, walk->task, walk->state.word_mask);
	arrive(walk, address & walk->code_mask, INTERRUPTED);
}

bool walk_start(struct walk *walk, const struct trace *trace, const struct sample *sample)
{
	const struct registers *recorded = &sample->user_registers;
	const struct arch *arch = trace->arch;
	struct thread_state *state = &walk->state;
	uint64_t value;

	if (arch && arch->narrow && recorded->abi & REGISTERS_32_BIT)
		arch = arch->narrow;
	if (!arch || !arch->convention ||
	    !registers_get(recorded, arch->convention->perf_pc, &value))
		return false;
	walk_start_at(walk, arch, value);
	state->big_endian = trace->big_endian;
	for (unsigned number = 0; number < arch->convention->register_count; number++)
		if (registers_get(recorded, arch->convention->perf_numbers[number], &value))
			register_set(&state->registers, number, value & state->word_mask);
	if (state_register(state, arch->convention->stack_pointer, &state->stack_address))
		state->stack = bytes_slice(sample->stack, 0, sample->stack_used);
	return true;
}

static bool is_code(struct walk *walk, uint64_t address)
{
	const struct mapping *mapping = walk->mapping;

	if (!mapping || address < mapping->start || address >= mapping->end)
		mapping = walk->mapping = address_space_find(walk->task->user, address);
	return mapping && mapping->is_executable;
}

ALWAYS_INLINE bool recover(struct thread_state *state, const struct recovery *recovery,
			   uint64_t *ret)
{
	if (unlikely(recovery->kind == BY_EXPRESSION))
		return dwarf_expression_evaluate(recovery->expression, state, ret);
	if (recovery->kind == LOST || !state_register(state, recovery->base, ret))
		return false;
	*ret = (*ret + (uint64_t)recovery->offset) & state->word_mask;
	return recovery->kind == IN_REGISTER || state_load(state, *ret, ret);
}

// x86's rules go on saying where a register was pushed after it has been popped.
static bool was_popped(const struct walk *walk, const struct recovery *recovery)
{
	const struct thread_state *state = &walk->state;

	return !walk->site.arch->convention->link_register && recovery->kind == IN_MEMORY &&
	       state->registers.values[recovery->base] + (uint64_t)recovery->offset <
		       state->stack_address;
}

static void restore_registers(struct walk *walk, const struct rule *rule, uint64_t stack_pointer)
{
	const struct calling_convention *convention = walk->site.arch->convention;
	struct register_file *registers = &walk->state.registers;
	uint64_t values[REGISTER_COUNT], recovered = 0, lost = 0;

	// One register's recovery may read another, so none changes until all are worked out.
	for (const struct recovery *saved = rule->saved; saved < rule->saved + rule->saved_count;
	     saved++) {
		if (likely(recover(&walk->state, saved, &values[saved->target])))
			recovered |= BIT(saved->target);
		else if (!was_popped(walk, saved))
			lost |= BIT(saved->target);
	}
	registers->known = rule->kind == RULE_FRAME_CHAIN ? 0 : registers->known & ~lost;
	register_set(registers, convention->stack_pointer, stack_pointer);
	for (; recovered; recovered &= recovered - 1) {
		unsigned number = (unsigned)__builtin_ctzll(recovered);

		register_set(registers, number, values[number]);
	}
	if (convention->link_register && rule->kind != RULE_SIGNAL)
		registers->known &= ~BIT(convention->link_register);
	// arm64's frame record can be anywhere in its frame, so it gives only a lower bound.
	if (rule->kind == RULE_FRAME_CHAIN && walk->site.arch->elf_machine == EM_AARCH64)
		registers->known &= ~BIT(convention->stack_pointer);
}

// An interrupted function may not have stored its return address yet, and a back chain then leads
// to a stale one. It has if it has made a call, or if the link register says the same.
static bool may_be_stale(const struct walk *walk, const struct rule *rule, uint64_t return_address)
{
	const struct calling_convention *convention = walk->site.arch->convention;
	const struct frame *frame = walk->entry.frame;
	uint64_t link = walk->state.registers.values[convention->link_register];
	uint64_t function = walk->entry.address - frame->symbol_offset;

	return rule->kind == RULE_FRAME_CHAIN && convention->chain == BACK_CHAIN &&
	       walk->site.arrival == INTERRUPTED && link != return_address &&
	       !(frame->symbol && link - function < frame->symbol->size);
}

static bool stop(struct walk *walk, enum stack_end end)
{
	walk->end = end == END_NO_RULE && walk->state.ran_out ? END_DUMP_TOO_SMALL : end;
	return false;
}

static bool apply(struct walk *walk, const struct rule *rule, uint64_t cfa)
{
	struct thread_state *state = &walk->state;
	const uint64_t *stack_pointer =
		&state->registers.values[walk->site.arch->convention->stack_pointer];
	uint64_t callee_stack_pointer = *stack_pointer, return_address;

	register_set(&state->registers, REGISTER_CFA, cfa);
	if (!recover(state, &rule->return_address, &return_address) ||
	    may_be_stale(walk, rule, return_address))
		return stop(walk, cfa ? END_NO_RULE : END_COMPLETE);
	uint64_t pc = return_address & walk->code_mask;

	if (!is_code(walk, pc))
		return stop(walk, pc ? END_NO_RULE : END_COMPLETE);
	restore_registers(walk, rule, cfa + (uint64_t)rule->stack_offset);
	walk->steps_in_place =
		*stack_pointer == callee_stack_pointer ? walk->steps_in_place + 1 : 0;
	if (*stack_pointer < callee_stack_pointer || walk->steps_in_place > MAX_STEPS_IN_PLACE)
		return stop(walk, END_NO_RULE);
	if (rule->kind == RULE_SIGNAL)
		arrive(walk, pc, INTERRUPTED);
	else
		arrive(walk, pc,
		       (return_address ^ pc) & THUMB_BIT ? RETURNING_TO_THUMB : RETURNING);
	return walk->rule->kind != RULE_NO_CALL || stop(walk, END_NO_RULE);
}

bool walk_to_caller(struct walk *walk)
{
	const struct rule *rule = walk->rule;
	const struct arch *arch = walk->site.arch;
	struct thread_state *state = &walk->state;
	uint64_t stack_used =
		state->registers.values[arch->convention->stack_pointer] - state->stack_address;
	uint64_t cfa;

	if (rule->kind == RULE_OUTERMOST)
		return stop(walk, END_COMPLETE);
	if (rule->kind == RULE_NONE || rule->kind == RULE_NO_FILE)
		return stop(walk, rule->kind == RULE_NONE ? END_NO_RULE : END_NO_FILE);
	if (stack_used > state->stack.size)
		return stop(walk, END_DUMP_TOO_SMALL);
	if (likely(recover(state, &rule->cfa, &cfa)))
		return apply(walk, rule, cfa);

	// The rule needs a register that a callee left no trace of, but the ABI's chain may go on.
	struct recovery saved[1];
	struct rule chain = rule_of_frame_chain(arch, saved);
	bool may_have_chain =
		arch->convention->is_chain_required || arch->convention->chain == BACK_CHAIN;

	if (!may_have_chain || state->ran_out || !recover(state, &chain.cfa, &cfa))
		return stop(walk, END_NO_RULE);
	return apply(walk, &chain, cfa);
}
