// The instructions of z/Architecture. They are 2, 4 or 6 bytes long, and most opcodes have two
// parts.
#include "unwind/code/instruction.h"

enum opcode {
	ILLEGAL = 0x0000,
	BCR = 0x0700,
	BASR = 0x0d00,
	LA = 0x4100,
	BC = 0x4700,
	BRC = 0xa704,
	BRAS = 0xa705,
	BRCT = 0xa706,
	BRCTG = 0xa707,
	AGHI = 0xa70b,
	LDGR = 0xb3c1,
	LGDR = 0xb3cd,
	LGR = 0xb904,
	SGR = 0xb909,
	BRCL = 0xc004,
	BRASL = 0xc005,
	LG = 0xe304,
	STG = 0xe324,
	LAY = 0xe371,
	LMG = 0xeb04,
	STMG = 0xeb24,
};

#define ALWAYS 15
#define FIRST_FLOATING 16

static unsigned opcode_of(const uint8_t *code)
{
	unsigned first = code[0];

	if (first == 0xa7 || first == 0xc0)
		return first << 8 | (code[1] & 0xf);
	if (first == 0xb3 || first == 0xb9)
		return first << 8 | code[1];
	return first << 8 | (first >= 0xe3 ? code[5] : 0);
}

static void move_words(struct path *path, unsigned opcode, uint32_t word, int64_t displacement)
{
	unsigned first = field(word, 23, 20), last_or_index = field(word, 19, 16);
	bool is_multiple = opcode == LMG || opcode == STMG;
	struct transfer transfer = { opcode == LG || opcode == LMG, field(word, 15, 12),
				     displacement,
				     .count = is_multiple ? (last_or_index - first) % 16 + 1 : 1 };

	for (unsigned i = 0; i < transfer.count; i++)
		transfer.registers[i] = (uint8_t)((first + i) % 16);
	if (is_multiple || !last_or_index)
		path_transfer(path, &transfer);
	else if (transfer.is_load)
		path_lose(path, first);
}

static void run_data(struct path *path, unsigned opcode, uint32_t word, const uint8_t *code)
{
	unsigned target = field(word, 23, 20), left = field(word, 7, 4), right = field(word, 3, 0);
	int64_t displacement =
		field(word, 11, 0) + (opcode == LA ? 0 : sign_extend(code[4], 8) * 4096);

	if (opcode == AGHI)
		path_add(path, target, target, sign_extend(word, 16));
	else if (opcode == LA || opcode == LAY)
		path_add(path, target, field(word, 15, 12), displacement);
	else if (opcode == LGR)
		path_add(path, left, right, 0);
	else if (opcode == SGR)
		path_lose(path, left);
	else if (opcode == LDGR)
		path_add(path, FIRST_FLOATING + left, right, 0);
	else if (opcode == LGDR)
		path_add(path, left, FIRST_FLOATING + right, 0);
	else if (opcode == LG || opcode == STG || opcode == LMG || opcode == STMG)
		move_words(path, opcode, word, displacement);
}

struct flow run_s390x(struct path *path, const uint8_t *code, bool big_endian UNUSED)
{
	static const uint8_t lengths[] = { 2, 4, 4, 6 };
	uint32_t word = load_u32(code, true);
	unsigned opcode = opcode_of(code), mask = field(word, 23, 20),
		 through = field(word, 19, 16);
	bool is_comparison = (opcode & 0xfffe) == 0xec64 || (opcode & 0xfff6) == 0xec76 ||
			     (opcode & 0xfffe) == 0xec7c;
	uint64_t pc = path->address;

	path->address += lengths[code[0] >> 6];
	if (opcode == ILLEGAL || (opcode == BC && mask == ALWAYS))
		return flow_of(FLOW_DEAD_END);
	if (opcode == BRAS || opcode == BRASL || (opcode == BASR && through))
		return flow_of(FLOW_CALL);
	// GCC may fetch the return address early, into r4.
	if (opcode == BCR && mask && through)
		return (struct flow){ through == 14 || through == 4 ? FLOW_RETURN : FLOW_INDIRECT,
				      through, mask != ALWAYS };
	if ((opcode == BRC && mask) || opcode == BRCT || opcode == BRCTG || is_comparison)
		return flow_jump(pc, sign_extend(word, 16) * 2, opcode != BRC || mask != ALWAYS);
	if (opcode == BRCL && mask)
		return flow_jump(pc, sign_extend(load_u32(code + 2, true), 32) * 2, mask != ALWAYS);
	run_data(path, opcode, word, code);
	return flow_of(FLOW_NEXT);
}
