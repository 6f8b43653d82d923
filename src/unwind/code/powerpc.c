// The instructions of PowerPC, of 32 and 64 bits.
#include "unwind/code/instruction.h"

enum primary_opcode {
	ILLEGAL = 0, // also begins the traceback table that follows a function
	PREFIX = 1,
	ADDI = 14,
	BC = 16,
	B = 18,
	BRANCH_EXTENDED = 19,
	EXTENDED = 31,
	LWZ = 32,
	STW = 36,
	STWU = 37,
	LD = 58,
	STD = 62,
};

enum extended_opcode {
	BCLR = 16,
	STDUX = 181,
	STWUX = 183,
	OR = 444,
	BCCTR = 528
};

#define TRAP 0x7fe00008
#define MFLR 0x7c0802a6
#define MTLR 0x7c0803a6
#define WITHOUT_TARGET 0xfc1fffff

static struct flow run_branch(uint64_t pc, uint32_t word)
{
	bool is_conditional = !flag(word, 25) || !flag(word, 23);
	unsigned primary = field(word, 31, 26), extended = field(word, 10, 1);

	if (primary == BRANCH_EXTENDED && extended != BCLR && extended != BCCTR)
		return flow_of(FLOW_NEXT);
	if (flag(word, 0))
		return flow_of(FLOW_CALL);
	if (primary == B)
		return flow_jump(pc, sign_extend(word >> 2, 24) * 4, false);
	if (primary == BC)
		return flow_jump(pc, sign_extend(word >> 2, 14) * 4, is_conditional);
	return (struct flow){ extended == BCLR ? FLOW_RETURN : FLOW_INDIRECT, POWERPC_LINK_REGISTER,
			      is_conditional };
}

static void run_extended(struct path *path, uint32_t word)
{
	unsigned first = field(word, 25, 21), second = field(word, 20, 16);
	unsigned extended = field(word, 10, 1);

	if ((word & WITHOUT_TARGET) == MFLR)
		path_add(path, first, POWERPC_LINK_REGISTER, 0);
	else if ((word & WITHOUT_TARGET) == MTLR)
		path_add(path, POWERPC_LINK_REGISTER, first, 0);
	else if (extended == OR && first == field(word, 15, 11)) // mr
		path_add(path, second, first, 0);
	else if (extended == STDUX || extended == STWUX)
		path_lose(path, second);
}

static void move_word(struct path *path, uint32_t word, int64_t offset, bool moves_base)
{
	unsigned primary = field(word, 31, 26), base = field(word, 20, 16);

	path_move_word(path, primary == LWZ || primary == LD, field(word, 25, 21), base, offset);
	if (moves_base)
		path_add(path, base, base, offset);
}

struct flow run_powerpc(struct path *path, const uint8_t *code, bool big_endian)
{
	uint32_t word = load_u32(code, big_endian);
	unsigned primary = field(word, 31, 26), source = field(word, 20, 16);
	uint64_t pc = path->address;

	path->address += primary == PREFIX ? 8 : 4;
	if (primary == ILLEGAL || word == TRAP)
		return flow_of(FLOW_DEAD_END);
	if (primary == B || primary == BC || primary == BRANCH_EXTENDED)
		return run_branch(pc, word);
	if (primary == EXTENDED)
		run_extended(path, word);
	else if (primary == ADDI && source) // without a source it is li
		path_add(path, field(word, 25, 21), source, sign_extend(word, 16));
	else if ((primary == LWZ || primary == STW || primary == STWU) &&
		 path->arch->word_size == 4)
		move_word(path, word, sign_extend(word, 16), primary == STWU);
	else if ((primary == LD || primary == STD) && !flag(word, 1))
		move_word(path, word, sign_extend(word >> 2, 14) * 4, flag(word, 0));
	return flow_of(FLOW_NEXT);
}
