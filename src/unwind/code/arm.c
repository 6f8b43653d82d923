// The instructions of 32-bit ARM, in both encodings. Code is little-endian even where data is not.
#include "unwind/code/arm.h"

#include "unwind/code/instruction.h"

static uint32_t rotate_right(uint32_t value, unsigned count)
{
	return value >> count | value << (-count & 31);
}

static int64_t directed(bool is_up, uint32_t distance)
{
	return is_up ? (int64_t)distance : -(int64_t)distance;
}

// Stubs and veneers jump through ip, and leave the return address as it was.
static struct flow jump_through(unsigned number)
{
	return number == ARM_LR || number == ARM_IP ? flow_return(ARM_LR) : flow_of(FLOW_INDIRECT);
}

static struct flow add(struct path *path, unsigned target, unsigned source, int64_t offset)
{
	if (target == ARM_PC)
		return offset ? flow_of(FLOW_DEAD_END) : jump_through(source);
	path_add(path, target, source, offset);
	return flow_of(FLOW_NEXT);
}

static struct flow overwrite(struct path *path, unsigned target)
{
	path_lose(path, target);
	return flow_of(target == ARM_PC ? FLOW_DEAD_END : FLOW_NEXT);
}

static struct flow move_words(struct path *path, struct transfer transfer)
{
	bool jumps = transfer.is_load && transfer.count &&
		     transfer.registers[transfer.count - 1] == ARM_PC;

	path_transfer(path, &transfer);
	if (!jumps)
		return flow_of(FLOW_NEXT);
	if (transfer.base == ARM_SP || transfer.count > 1)
		return flow_return(ARM_PC);
	return transfer.base == ARM_IP ? jump_through(ARM_IP) : flow_of(FLOW_INDIRECT);
}

static enum indexing indexing_of(bool is_before, bool writes_back)
{
	if (!is_before)
		return INDEX_AFTER;
	return writes_back ? INDEX_BEFORE : INDEX_OFFSET;
}

// In both encodings: ldr and str, or ldrd and strd, with their P, U and W in bits 24, 23 and 21.
static struct transfer indexed(uint32_t word, bool is_load, uint32_t distance)
{
	return (struct transfer){ is_load,
				  field(word, 19, 16),
				  directed(flag(word, 23), distance),
				  indexing_of(flag(word, 24), flag(word, 21)),
				  1,
				  { (uint8_t)field(word, 15, 12) } };
}

static struct flow move_pair(struct path *path, struct transfer transfer, unsigned second)
{
	transfer.registers[transfer.count++] = (uint8_t)second;
	return move_words(path, transfer);
}

// In both encodings: ldm and stm, of which compilers use two of the four forms for frames.
static struct flow move_multiple(struct path *path, uint32_t word)
{
	bool is_up = flag(word, 23);
	struct transfer transfer =
		arm_multiple(flag(word, 20), field(word, 19, 16), field(word, 15, 0), is_up);

	if (is_up == flag(word, 24))
		return flow_of(FLOW_NEXT);
	if (!flag(word, 21))
		arm_keep_base(&transfer);
	return move_words(path, transfer);
}

// In both encodings: vpush and vpop.
static struct flow run_coprocessor(struct path *path, uint32_t word)
{
	if ((word & 0x0e2f0e00) == 0x0c2d0a00)
		return add(path, ARM_SP, ARM_SP, directed(flag(word, 23), field(word, 7, 0) * 4));
	return flow_of(FLOW_NEXT);
}

static struct flow run_arm_arithmetic(struct path *path, uint32_t word)
{
	enum {
		SUB = 2,
		ADD = 4,
		TST = 8,
		CMN = 11
	};
	unsigned operation = field(word, 24, 21), target = field(word, 15, 12);
	uint32_t split = field(word, 11, 8) << 4 | field(word, 3, 0);
	uint32_t rotated = rotate_right(field(word, 7, 0), field(word, 11, 8) * 2);

	if ((word & 0x0fffffd0) == 0x012fff10) // bx, blx
		return flag(word, 5) ? flow_of(FLOW_CALL) : jump_through(field(word, 3, 0));
	if ((word & 0x0e5000d0) == 0x004000d0) // ldrd, strd
		return move_pair(path, indexed(word, !flag(word, 5), split), target | 1);
	if ((word & 0x0fef0ff0) == 0x01a00000) // mov
		return add(path, target, field(word, 3, 0), 0);
	if (flag(word, 25) && (operation == ADD || operation == SUB))
		return add(path, target, field(word, 19, 16), directed(operation == ADD, rotated));
	if ((operation >= TST && operation <= CMN) || (word & 0x02000090) == 0x90)
		return flow_of(FLOW_NEXT); // comparisons, multiplications and halfwords
	return overwrite(path, target);
}

static struct flow run_arm_word(struct path *path, uint64_t pc, uint32_t word)
{
	if (field(word, 31, 28) > CONDITION_ALWAYS) // blx, or vectors and hints
		return flow_of(field(word, 27, 25) == 5 ? FLOW_CALL : FLOW_NEXT);
	switch (field(word, 27, 25)) {
	case 0:
	case 1:
		return run_arm_arithmetic(path, word);
	case 2: // ldr, str
		return move_words(path, indexed(word, flag(word, 20), field(word, 11, 0)));
	case 3: // the same with an index register, or media instructions and udf
		if ((word & 0x0ff000f0) == 0x07f000f0)
			return flow_of(FLOW_DEAD_END);
		return flag(word, 20) && !flag(word, 4) ? overwrite(path, field(word, 15, 12))
							: flow_of(FLOW_NEXT);
	case 4:
		return move_multiple(path, word);
	case 5: // bl, b
		return flag(word, 24) ? flow_of(FLOW_CALL)
				      : flow_jump(pc, sign_extend(word, 24) * 4, false);
	default:
		return run_coprocessor(path, word);
	}
}

static struct flow run_thumb_miscellany(struct path *path, uint64_t pc, uint32_t half)
{
	bool is_pop = flag(half, 11);
	unsigned list = field(half, 7, 0) | field(half, 8, 8) << (is_pop ? ARM_PC : ARM_LR);

	if ((half & 0xff00) == 0xb000) // add sp, sub sp
		return add(path, ARM_SP, ARM_SP, directed(!flag(half, 7), field(half, 6, 0) * 4));
	if ((half & 0xf600) == 0xb400) // push, pop
		return move_words(path, arm_multiple(is_pop, ARM_SP, list, is_pop));
	if ((half & 0xf500) == 0xb100) // cbz, cbnz
		return flow_jump(pc, field(half, 9, 9) << 6 | field(half, 7, 3) << 1, true);
	if ((half & 0xff00) == 0xbf00 && field(half, 3, 0)) // it
		path->conditional_count = (uint8_t)(4 - __builtin_ctz(half));
	return flow_of((half & 0xff00) == 0xbe00 ? FLOW_DEAD_END : FLOW_NEXT); // bkpt
}

static struct flow run_thumb_half(struct path *path, uint64_t pc, uint32_t half)
{
	unsigned high_target = field(half, 7, 7) << 3 | field(half, 2, 0);
	unsigned low_target = field(half, 10, 8), constant = field(half, 7, 0);

	if ((half & 0xfc00) == 0x1c00) // adds, subs with three bits
		return add(path, field(half, 2, 0), field(half, 5, 3),
			   directed(!flag(half, 9), field(half, 8, 6)));
	if ((half & 0xf000) == 0x3000) // with eight
		return add(path, low_target, low_target, directed(!flag(half, 11), constant));
	if ((half & 0xff00) == 0x4400) // add
		return overwrite(path, high_target);
	if ((half & 0xff00) == 0x4600) // mov
		return add(path, high_target, field(half, 6, 3), 0);
	if (half == 0x4778) { // bx pc
		path->is_thumb = false;
		return flow_jump(pc, 0, false);
	}
	if ((half & 0xff00) == 0x4700) // bx, blx
		return flag(half, 7) ? flow_of(FLOW_CALL) : jump_through(field(half, 6, 3));
	if ((half & 0xf000) == 0x9000) // ldr, str on the stack
		path_move_word(path, flag(half, 11), low_target, ARM_SP, constant * 4);
	if ((half & 0xf800) == 0xa800) // add from sp
		return add(path, low_target, ARM_SP, constant * 4);
	if ((half & 0xf000) == 0xb000)
		return run_thumb_miscellany(path, pc, half);
	if ((half & 0xfe00) == 0xde00) // svc, udf
		return flow_of(flag(half, 8) ? FLOW_NEXT : FLOW_DEAD_END);
	if ((half & 0xf000) == 0xd000) // b with a condition
		return flow_jump(pc, sign_extend(half, 8) * 2, true);
	if ((half & 0xf800) == 0xe000) // b
		return flow_jump(pc, sign_extend(half, 11) * 2, false);
	return flow_of(FLOW_NEXT);
}

static struct flow run_thumb_branch(uint64_t pc, uint32_t word)
{
	unsigned sign = field(word, 26, 26), j1 = field(word, 13, 13), j2 = field(word, 11, 11);
	uint32_t low = field(word, 10, 0) << 1;
	uint32_t near = sign << 20 | j2 << 19 | j1 << 18 | field(word, 21, 16) << 12 | low;
	uint32_t far = sign << 24 | (j1 ^ sign ^ 1) << 23 | (j2 ^ sign ^ 1) << 22 |
		       field(word, 25, 16) << 12 | low;

	if (flag(word, 14))
		return flow_of(FLOW_CALL);
	if (flag(word, 12))
		return flow_jump(pc, sign_extend(far, 25), false);
	if (field(word, 25, 23) == 7) // barriers and hints
		return flow_of(FLOW_NEXT);
	return flow_jump(pc, sign_extend(near, 21), true);
}

static struct flow run_thumb_arithmetic(struct path *path, uint32_t word)
{
	unsigned target = field(word, 11, 8), source = field(word, 19, 16);
	uint32_t constant =
		field(word, 26, 26) << 11 | field(word, 14, 12) << 8 | field(word, 7, 0);
	// Constants that repeat a byte are never the size of a frame.
	uint32_t expanded =
		constant >> 10 ? rotate_right(0x80 | (constant & 0x7f), constant >> 7) : constant;

	if (target == ARM_PC) // comparisons
		return flow_of(FLOW_NEXT);
	if ((word & 0xffef70f0) == 0xea4f0000) // mov
		return add(path, target, field(word, 3, 0), 0);
	if ((word & 0xfbf00000) == 0xf2000000 || (word & 0xfbf00000) == 0xf2a00000) // addw, subw
		return add(path, target, source, directed(!flag(word, 23), constant));
	if ((word & 0xfbe00000) == 0xf1000000 || (word & 0xfbe00000) == 0xf1a00000) // add, sub
		return add(path, target, source, directed(!flag(word, 23), expanded));
	return overwrite(path, target);
}

static struct flow run_thumb_load_or_store(struct path *path, uint32_t word)
{
	struct transfer transfer = indexed(word, flag(word, 20), field(word, 11, 0));

	if (flag(word, 23)) {
		transfer.indexing = INDEX_OFFSET;
	} else if (flag(word, 11)) {
		transfer.offset = directed(flag(word, 9), field(word, 7, 0));
		transfer.indexing = indexing_of(flag(word, 10), flag(word, 8));
	} else { // with an index register
		return transfer.is_load ? overwrite(path, transfer.registers[0])
					: flow_of(FLOW_NEXT);
	}
	return move_words(path, transfer);
}

static struct flow run_thumb_word(struct path *path, uint64_t pc, uint32_t word,
				  const uint8_t *after)
{
	if ((word & 0xffffffe0) == 0xe8dff000) // tbb, tbh: any case will do
		return flow_jump(pc, (int64_t)load_uint(after, 1 + field(word, 4, 4), false) * 2,
				 false);
	if ((word & 0xfe400000) == 0xe8000000)
		return move_multiple(path, word);
	if ((word & 0xfe400000) == 0xe8400000 && (word & 0x01200000)) // ldrd, strd
		return move_pair(path, indexed(word, flag(word, 20), field(word, 7, 0) * 4),
				 field(word, 11, 8));
	if ((word & 0xf8008000) == 0xf0008000)
		return run_thumb_branch(pc, word);
	if ((word & 0xf8000000) == 0xf0000000 || (word & 0xfe000000) == 0xea000000)
		return run_thumb_arithmetic(path, word);
	if ((word & 0xff600000) == 0xf8400000)
		return run_thumb_load_or_store(path, word);
	return field(word, 31, 28) == CONDITION_ALWAYS ? run_coprocessor(path, word)
						       : flow_of(FLOW_NEXT);
}

struct flow run_arm(struct path *path, const uint8_t *code, bool big_endian UNUSED)
{
	uint32_t word = load_u32(code, false), half = field(word, 15, 0);
	bool is_half = path->is_thumb && half < 0xe800;
	bool is_conditional =
		path->is_thumb ? path->conditional_count : field(word, 31, 28) < CONDITION_ALWAYS;
	uint64_t pc = path->address + (path->is_thumb ? 4 : 8);
	struct flow flow;

	path->address += is_half ? 2 : 4;
	if (path->conditional_count)
		path->conditional_count--;
	if (is_half)
		flow = run_thumb_half(path, pc, half);
	else if (path->is_thumb)
		flow = run_thumb_word(path, pc, rotate_right(word, 16), code + 4);
	else
		flow = run_arm_word(path, pc, word);
	// A path that passes a conditional pop by would have to take the pop back.
	flow.is_conditional |=
		is_conditional && !(flow.kind == FLOW_RETURN && flow.target == ARM_PC);
	return flow;
}
