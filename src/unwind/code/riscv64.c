// The instructions of 64-bit RISC-V, with the compressed ones.
#include "unwind/code/instruction.h"

enum {
	ZERO,
	RA,
	SP,
	T1 = 6
};

enum opcode {
	LOAD = 0x03,
	IMMEDIATE = 0x13,
	STORE = 0x23,
	ARITHMETIC = 0x33,
	BRANCH = 0x63,
	JALR = 0x67,
	JAL = 0x6f,
};

#define DOUBLE_WORD 3

// A constant is scattered over its instruction, in pieces that end with an empty one.
struct piece {
	uint8_t high, low; // in the instruction
	uint8_t position;  // in the constant
};

// clang-format off
static const struct piece
	i_type[]     = { { 31, 20, 0 }, { 0 } },
	s_type[]     = { { 31, 25, 5 }, { 11, 7, 0 }, { 0 } },
	b_type[]     = { { 31, 31, 12 }, { 30, 25, 5 }, { 11, 8, 1 }, { 7, 7, 11 }, { 0 } },
	j_type[]     = { { 31, 31, 20 }, { 30, 21, 1 }, { 20, 20, 11 }, { 19, 12, 12 }, { 0 } },
	c_addi[]     = { { 12, 12, 5 }, { 6, 2, 0 }, { 0 } },
	c_addi4spn[] = { { 12, 11, 4 }, { 10, 7, 6 }, { 6, 6, 2 }, { 5, 5, 3 }, { 0 } },
	c_addi16sp[] = { { 12, 12, 9 }, { 6, 6, 4 }, { 5, 5, 6 }, { 4, 3, 7 }, { 2, 2, 5 }, { 0 } },
	c_ldsp[]     = { { 12, 12, 5 }, { 6, 5, 3 }, { 4, 2, 6 }, { 0 } },
	c_sdsp[]     = { { 12, 10, 3 }, { 9, 7, 6 }, { 0 } },
	c_beqz[]     = { { 12, 12, 8 }, { 11, 10, 3 }, { 6, 5, 6 }, { 4, 3, 1 }, { 2, 2, 5 }, { 0 } },
	c_j[]        = { { 12, 12, 11 }, { 11, 11, 4 }, { 10, 9, 8 }, { 8, 8, 10 }, { 7, 7, 6 },
			 { 6, 6, 7 }, { 5, 3, 1 }, { 2, 2, 5 }, { 0 } };
// clang-format on

static uint32_t gather(uint32_t instruction, const struct piece *pieces)
{
	uint32_t value = 0;

	for (; pieces->high; pieces++)
		value |= field(instruction, pieces->high, pieces->low) << pieces->position;
	return value;
}

// The first piece begins with the sign.
static int64_t gather_signed(uint32_t instruction, const struct piece *pieces)
{
	return sign_extend(gather(instruction, pieces),
			   pieces->position + pieces->high + 1U - pieces->low);
}

// Tail calls go through t1, and stubs leave their own address in it.
static struct flow jump_through(unsigned base, unsigned link)
{
	if (link == RA)
		return flow_of(FLOW_CALL);
	return base == RA || base == T1 || link == T1 ? flow_return(RA) : flow_of(FLOW_INDIRECT);
}

static struct flow run_full(struct path *path, uint64_t pc, uint32_t word)
{
	unsigned opcode = field(word, 6, 0), function = field(word, 14, 12);
	unsigned target = field(word, 11, 7), source = field(word, 19, 15);

	if (opcode == JALR)
		return jump_through(source, target);
	if (opcode == JAL && target != ZERO)
		return flow_of(target == RA ? FLOW_CALL : FLOW_DEAD_END);
	if (opcode == JAL)
		return flow_jump(pc, gather_signed(word, j_type), false);
	if (opcode == BRANCH)
		return flow_jump(pc, gather_signed(word, b_type), true);
	if (opcode == IMMEDIATE && !function) // addi
		path_add(path, target, source, gather_signed(word, i_type));
	else if (opcode == IMMEDIATE || opcode == ARITHMETIC)
		path_lose(path, target);
	else if (opcode == LOAD && function == DOUBLE_WORD)
		path_move_word(path, true, target, source, gather_signed(word, i_type));
	else if (opcode == STORE && function == DOUBLE_WORD)
		path_move_word(path, false, field(word, 24, 20), source,
			       gather_signed(word, s_type));
	return flow_of(FLOW_NEXT);
}

static struct flow run_compressed(struct path *path, uint64_t pc, uint32_t half)
{
	unsigned target = field(half, 11, 7), source = field(half, 6, 2), kind = half & 0xe003;

	if (!half || half == 0x9002) // illegal, c.ebreak
		return flow_of(FLOW_DEAD_END);
	if (kind == 0xa001)
		return flow_jump(pc, gather_signed(half, c_j), false);
	if (kind == 0xc001 || kind == 0xe001)
		return flow_jump(pc, gather_signed(half, c_beqz), true);
	if (kind == 0x8002 && !source) // c.jr, c.jalr
		return jump_through(target, flag(half, 12) ? RA : ZERO);
	if (kind == 0x8002 && flag(half, 12)) // c.add
		path_lose(path, target);
	else if (kind == 0x8002) // c.mv
		path_add(path, target, source, 0);
	else if (kind == 0x0001)
		path_add(path, target, target, gather_signed(half, c_addi));
	else if (kind == 0x6001 && target == SP)
		path_add(path, SP, SP, gather_signed(half, c_addi16sp));
	else if (kind == 0x0000)
		path_add(path, 8 + field(half, 4, 2), SP, gather(half, c_addi4spn));
	else if (kind == 0x6002)
		path_move_word(path, true, target, SP, gather(half, c_ldsp));
	else if (kind == 0xe002)
		path_move_word(path, false, source, SP, gather(half, c_sdsp));
	return flow_of(FLOW_NEXT);
}

struct flow run_riscv64(struct path *path, const uint8_t *code, bool big_endian UNUSED)
{
	uint32_t word = load_u32(code, false);
	bool is_compressed = field(word, 1, 0) != 3;
	uint64_t pc = path->address;

	path->address += is_compressed ? 2 : 4;
	return is_compressed ? run_compressed(path, pc, field(word, 15, 0))
			     : run_full(path, pc, word);
}
