// The instructions of arm64, which are little-endian even where data is not.
#include "unwind/code/instruction.h"

enum {
	IP0 = 16,
	IP1,
	LINK = 30,
	SP_OR_ZERO
};

static struct flow run_register_branch(uint32_t word)
{
	enum {
		BR,
		BLR,
		RET
	};
	unsigned operation = field(word, 23, 21), through = field(word, 9, 5);

	if (operation == BLR)
		return flow_of(FLOW_CALL);
	// retaa and retab name no register. Stubs jump through the two scratch registers.
	if ((operation == RET && flag(word, 11)) || through == IP0 || through == IP1)
		return flow_return(LINK);
	return operation == RET ? flow_return(through) : flow_of(FLOW_INDIRECT);
}

// Keeps the move of the base even if the registers are not whole general ones.
static void move_words(struct path *path, uint32_t word, struct transfer transfer, bool is_general)
{
	transfer.is_load = flag(word, 22);
	transfer.base = field(word, 9, 5);
	transfer.registers[0] = (uint8_t)field(word, 4, 0);
	if (!is_general || transfer.registers[0] == SP_OR_ZERO ||
	    transfer.registers[1] == SP_OR_ZERO)
		transfer.count = 0;
	path_transfer(path, &transfer);
}

static void move_pair(struct path *path, uint32_t word)
{
	static const enum indexing modes[] = { INDEX_OFFSET, INDEX_AFTER, INDEX_OFFSET,
					       INDEX_BEFORE };
	bool is_vector = flag(word, 26);
	unsigned size = 4U << (is_vector ? field(word, 31, 30) : flag(word, 31));
	struct transfer transfer = { .offset = sign_extend(word >> 15, 7) * size,
				     .indexing = modes[field(word, 24, 23)],
				     .count = 2,
				     .registers[1] = (uint8_t)field(word, 14, 10) };

	move_words(path, word, transfer, !is_vector && size == 8);
}

static void move_indexed(struct path *path, uint32_t word)
{
	struct transfer transfer = { .offset = sign_extend(word >> 12, 9), .count = 1 };

	transfer.indexing = flag(word, 11) ? INDEX_BEFORE : INDEX_AFTER;
	move_words(path, word, transfer, (word & 0xc4800000) == 0xc0000000);
}

static void run_data(struct path *path, uint32_t word)
{
	unsigned target = field(word, 4, 0);
	int64_t constant = field(word, 21, 10);

	if ((word & 0xbf800000) == 0x91000000) // add, sub
		path_add(path, target, field(word, 9, 5),
			 constant * (flag(word, 22) ? 4096 : 1) * (flag(word, 30) ? -1 : 1));
	else if ((word & 0xbfe00000) == 0x8b200000 || (word & 0xff800000) == 0x92000000 ||
		 (word & 0xff20f800) == 0x04205000)
		path_lose(path, target); // the other ways to write sp: by a register, and, addvl
	else if ((word & 0x3a000000) == 0x28000000) // ldp, stp
		move_pair(path, word);
	else if ((word & 0x3b200400) == 0x38000400) // ldr, str that move the base
		move_indexed(path, word);
	else if ((word & 0xff800000) == 0xf9000000) // ldr, str
		move_words(path, word, (struct transfer){ .offset = constant * 8, .count = 1 },
			   true);
}

struct flow run_arm64(struct path *path, const uint8_t *code, bool big_endian UNUSED)
{
	uint32_t word = load_u32(code, false);
	uint64_t pc = path->address;

	path->address += 4;
	if ((word & 0x7c000000) == 0x14000000) // bl, b
		return flag(word, 31) ? flow_of(FLOW_CALL)
				      : flow_jump(pc, sign_extend(word, 26) * 4, false);
	if ((word & 0xff000000) == 0x54000000 || (word & 0x7e000000) == 0x34000000) // b.cond, cbz
		return flow_jump(pc, sign_extend(word >> 5, 19) * 4, true);
	if ((word & 0x7e000000) == 0x36000000) // tbz
		return flow_jump(pc, sign_extend(word >> 5, 14) * 4, true);
	if ((word & 0xfe000000) == 0xd6000000)
		return run_register_branch(word);
	if ((word & 0xffe00000) == 0xd4200000 || !field(word, 31, 16)) // brk, udf
		return flow_of(FLOW_DEAD_END);
	run_data(path, word);
	return flow_of(FLOW_NEXT);
}
