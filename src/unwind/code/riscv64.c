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

// Constants are scattered over an instruction. Bits `high` to `low` of it belong at `position`.
static uint32_t piece(uint32_t instruction, unsigned high, unsigned low, unsigned position)
{
	return field(instruction, high, low) << position;
}

static void move_word(struct path *path, bool is_load, unsigned number, unsigned base,
		      int64_t offset)
{
	path_transfer(path, &(struct transfer){
				    is_load, base, offset, INDEX_OFFSET, 1, { (uint8_t)number } });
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
		return flow_jump(pc,
				 sign_extend(piece(word, 31, 31, 20) | piece(word, 30, 21, 1) |
						     piece(word, 20, 20, 11) |
						     piece(word, 19, 12, 12),
					     21),
				 false);
	if (opcode == BRANCH)
		return flow_jump(pc,
				 sign_extend(piece(word, 31, 31, 12) | piece(word, 30, 25, 5) |
						     piece(word, 11, 8, 1) | piece(word, 7, 7, 11),
					     13),
				 true);
	if (opcode == IMMEDIATE && !function) // addi
		path_add(path, target, source, sign_extend(word >> 20, 12));
	else if (opcode == IMMEDIATE || opcode == ARITHMETIC)
		path_lose(path, target);
	else if (opcode == LOAD && function == DOUBLE_WORD)
		move_word(path, true, target, source, sign_extend(word >> 20, 12));
	else if (opcode == STORE && function == DOUBLE_WORD)
		move_word(path, false, field(word, 24, 20), source,
			  sign_extend(piece(word, 31, 25, 5) | target, 12));
	return flow_of(FLOW_NEXT);
}

static struct flow run_compressed_jump(uint64_t pc, uint32_t half)
{
	if (field(half, 15, 13) == 5) // c.j
		return flow_jump(pc,
				 sign_extend(piece(half, 12, 12, 11) | piece(half, 11, 11, 4) |
						     piece(half, 10, 9, 8) | piece(half, 8, 8, 10) |
						     piece(half, 7, 7, 6) | piece(half, 6, 6, 7) |
						     piece(half, 5, 3, 1) | piece(half, 2, 2, 5),
					     12),
				 false);
	return flow_jump(pc,
			 sign_extend(piece(half, 12, 12, 8) | piece(half, 11, 10, 3) |
					     piece(half, 6, 5, 6) | piece(half, 4, 3, 1) |
					     piece(half, 2, 2, 5),
				     9),
			 true);
}

static struct flow run_compressed(struct path *path, uint64_t pc, uint32_t half)
{
	unsigned target = field(half, 11, 7), source = field(half, 6, 2), kind = half & 0xe003;

	if (!half || half == 0x9002) // illegal, c.ebreak
		return flow_of(FLOW_DEAD_END);
	if (kind == 0xa001 || kind == 0xc001 || kind == 0xe001)
		return run_compressed_jump(pc, half);
	if (kind == 0x8002 && !source) // c.jr, c.jalr
		return jump_through(target, flag(half, 12) ? RA : ZERO);
	if (kind == 0x8002 && flag(half, 12)) // c.add
		path_lose(path, target);
	else if (kind == 0x8002) // c.mv
		path_add(path, target, source, 0);
	else if (kind == 0x0001) // c.addi
		path_add(path, target, target, sign_extend(piece(half, 12, 12, 5) | source, 6));
	else if (kind == 0x6001 && target == SP) // c.addi16sp
		path_add(path, SP, SP,
			 sign_extend(piece(half, 12, 12, 9) | piece(half, 6, 6, 4) |
					     piece(half, 5, 5, 6) | piece(half, 4, 3, 7) |
					     piece(half, 2, 2, 5),
				     10));
	else if (kind == 0x0000) // c.addi4spn
		path_add(path, 8 + field(half, 4, 2), SP,
			 piece(half, 12, 11, 4) | piece(half, 10, 7, 6) | piece(half, 6, 6, 2) |
				 piece(half, 5, 5, 3));
	else if (kind == 0x6002) // c.ldsp
		move_word(path, true, target, SP,
			  piece(half, 12, 12, 5) | piece(half, 6, 5, 3) | piece(half, 4, 2, 6));
	else if (kind == 0xe002) // c.sdsp
		move_word(path, false, source, SP, piece(half, 12, 10, 3) | piece(half, 9, 7, 6));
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
