// Rules from DWARF call frame information, in .eh_frame or .debug_frame, which libdw reads.
#include "unwind/dwarf_expression.h"

#if HAVE_ELFUTILS
#include <dwarf.h>
#include <elfutils/libdw.h>

#include "symbols/binary.h"

#define POWERPC_LINK_COLUMN 65
#define BRANCH_OPERATION_SIZE 3

struct reader {
	const struct calling_convention *convention;
	Dwarf_Frame *frame;
	int return_column;
	struct arena *arena;
};

// False for a register that unwinding does not keep.
static bool register_of_column(const struct reader *reader, uint64_t column, uint8_t *ret)
{
	const struct calling_convention *convention = reader->convention;

	if (convention->link_register == POWERPC_LINK_REGISTER && column == POWERPC_LINK_COLUMN)
		*ret = POWERPC_LINK_REGISTER;
	else if (column < MIN(convention->register_count, POWERPC_LINK_REGISTER))
		*ret = (uint8_t)column;
	else if (column == (uint64_t)reader->return_column)
		*ret = convention->link_register ? convention->link_register : REGISTER_PC;
	else
		return false;
	return true;
}

// The index of the operation that a branch leads to; `count` for the end.
static size_t branch_target(const Dwarf_Op *ops, size_t count, const Dwarf_Op *branch)
{
	uint64_t offset =
		branch->offset + BRANCH_OPERATION_SIZE + (uint64_t)sign_extend(branch->number, 16);
	size_t index = 0;

	while (index < count && ops[index].offset != offset)
		index++;
	return index;
}

// Gives the many spellings of a constant, and of a register plus an offset, one each.
static bool simplify(const struct reader *reader, const Dwarf_Op *op, struct dwarf_operation *ret)
{
	*ret = (struct dwarf_operation){ DW_OP_bregx, .operand = op->number };
	if (op->atom >= DW_OP_breg0 && op->atom <= DW_OP_breg31)
		return register_of_column(reader, op->atom - DW_OP_breg0, &ret->base);
	if (op->atom == DW_OP_bregx || op->atom == DW_OP_regx) {
		ret->operand = op->atom == DW_OP_bregx ? op->number2 : 0;
		return register_of_column(reader, op->number, &ret->base);
	}
	if (op->atom == DW_OP_call_frame_cfa)
		*ret = (struct dwarf_operation){ DW_OP_bregx, REGISTER_CFA, 0 };
	else if (op->atom >= DW_OP_lit0 && op->atom <= DW_OP_lit31)
		*ret = (struct dwarf_operation){ DW_OP_constu, 0, op->atom - DW_OP_lit0 };
	else if (op->atom >= DW_OP_const1u && op->atom <= DW_OP_consts)
		ret->code = DW_OP_constu;
	else
		ret->code = op->atom;
	return true;
}

static struct recovery by_expression(const struct reader *reader, const Dwarf_Op *ops, size_t count,
				     bool is_address)
{
	struct dwarf_expression *expression = arena_take(
		reader->arena, sizeof(*expression) + (count + 1) * sizeof(struct dwarf_operation));

	for (size_t i = 0; i < count; i++) {
		if (!simplify(reader, &ops[i], &expression->operations[i]))
			return (struct recovery){ .kind = LOST };
		if (ops[i].atom == DW_OP_skip || ops[i].atom == DW_OP_bra)
			expression->operations[i].operand = branch_target(ops, count, &ops[i]);
	}
	expression->operations[count] = (struct dwarf_operation){ .code = DW_OP_deref };
	expression->count = count + is_address;
	return (struct recovery){ BY_EXPRESSION, .expression = expression };
}

// libdw gives every rule as an expression. Nearly all are a register plus an offset.
static struct recovery recovery_of(const struct reader *reader, const Dwarf_Op *ops, size_t count,
				   bool is_address)
{
	bool adds_offset = count == 2 && ops[1].atom == DW_OP_plus_uconst;
	struct dwarf_operation first;

	if (!count || !simplify(reader, ops, &first))
		return (struct recovery){ .kind = LOST };
	int64_t offset = (int64_t)(first.operand + (adds_offset ? ops[1].number : 0));

	if (first.code != DW_OP_bregx || count > 1U + adds_offset || offset != (int32_t)offset)
		return by_expression(reader, ops, count, is_address);
	return is_address ? in_memory(first.base, offset) : in_register(first.base, offset);
}

enum column_state {
	SAME_VALUE,
	UNDEFINED,
	HAS_RECOVERY
};

// A register that the frame does not mention is UNDEFINED, unless libdw knows that calls keep it.
static enum column_state read_column(const struct reader *reader, int column, struct recovery *ret)
{
	Dwarf_Op storage[3], *ops;
	size_t count;

	*ret = (struct recovery){ .kind = LOST };
	if (dwarf_frame_register(reader->frame, column, storage, &ops, &count))
		return HAS_RECOVERY;
	if (!count)
		return ops ? UNDEFINED : SAME_VALUE;
	bool is_value = ops[count - 1].atom == DW_OP_stack_value;

	*ret = recovery_of(reader, ops, count - is_value, !is_value && ops->atom != DW_OP_regx);
	return HAS_RECOVERY;
}

static void read_saved_registers(const struct reader *reader, struct rule *rule)
{
	const struct calling_convention *convention = reader->convention;

	for (uint8_t number = 0; number < convention->register_count; number++) {
		int column = number == POWERPC_LINK_REGISTER ? POWERPC_LINK_COLUMN : number;
		bool follows_from_call =
			number == convention->stack_pointer ||
			(convention->link_register && number == convention->link_register);
		struct recovery recovery;

		if ((rule->kind == RULE_SIGNAL || !follows_from_call) &&
		    read_column(reader, column, &recovery) == HAS_RECOVERY)
			rule_save(rule, number, recovery);
	}
}

static bool read_frame(struct reader *reader, struct rule *rule)
{
	uint8_t link = reader->convention->link_register;
	bool is_signal;
	Dwarf_Op *ops;
	size_t count;

	reader->return_column = dwarf_frame_info(reader->frame, NULL, NULL, &is_signal);
	if (reader->return_column < 0 || dwarf_frame_cfa(reader->frame, &ops, &count))
		return false;
	rule->kind = is_signal ? RULE_SIGNAL : RULE_CALL;
	rule->cfa = recovery_of(reader, ops, count, false);
	rule->stack_offset = -reader->convention->cfa_bias;
	enum column_state state = read_column(reader, reader->return_column, &rule->return_address);

	if (state == UNDEFINED)
		rule->kind = RULE_OUTERMOST;
	else if (state == SAME_VALUE && link &&
		 register_of_column(reader, (uint64_t)reader->return_column, &link))
		rule->return_address = in_register(link, 0);
	read_saved_registers(reader, rule);
	return true;
}

static bool find_frame(Dwarf_CFI *cfi, uint64_t address, Dwarf_Frame **ret)
{
	return cfi && !dwarf_cfi_addrframe(cfi, address, ret);
}

bool rule_from_cfi(const struct site *site, struct arena *arena, struct rule *rule)
{
	struct reader reader = { site->arch->convention, .arena = arena };

	module_lock(site->module);
	bool found = (find_frame(module_eh_frame(site->module), site->address, &reader.frame) ||
		      find_frame(module_debug_frame(site->module), site->address, &reader.frame)) &&
		     read_frame(&reader, rule);

	module_unlock(site->module);
	free(reader.frame);
	return found;
}

#else

bool rule_from_cfi(const struct site *site UNUSED, struct arena *arena UNUSED,
		   struct rule *rule UNUSED)
{
	return false;
}

#endif
