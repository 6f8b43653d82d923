// Rules from the tables of ARM's exception handling ABI. .ARM.exidx is sorted by function, and
// gives each a short program that undoes its prologue, in place or in .ARM.extab.
#include "base/cursor.h"
#include "symbols/binary.h"
#include "unwind/code/arm.h"

#define ENTRY_SIZE 8
#define CANNOT_UNWIND 1
#define IS_COMPACT BIT(31)
#define FINISH 0xb0

struct program {
	uint8_t bytes[3 + UINT8_MAX * 4];
	size_t size;
};

static bool read_word(const struct site *site, uint64_t address, uint32_t *ret)
{
	struct cursor cursor = cursor_over(module_read(site->module, address, 4), site->big_endian);

	*ret = cursor_u32(&cursor);
	return !cursor.overrun;
}

// What a word of 31 bits that is relative to its own address points at.
static uint32_t relative_target(uint64_t address, uint32_t word)
{
	return (uint32_t)(address + (uint64_t)sign_extend(word, 31));
}

// The address of the second word of the last entry at or before the site.
static bool find_entry(const struct site *site, uint64_t *ret)
{
	uint64_t table, size, low = 0;
	uint32_t word;

	if (!module_section(site->module, ".ARM.exidx", &table, &size))
		return false;
	for (uint64_t high = size / ENTRY_SIZE; low < high;) {
		uint64_t middle = low + (high - low) / 2, entry = table + middle * ENTRY_SIZE;

		if (!read_word(site, entry, &word))
			return false;
		if (relative_target(entry, word) <= site->address)
			low = middle + 1;
		else
			high = middle;
	}
	*ret = table + low * ENTRY_SIZE - 4;
	return low > 0;
}

static void append_low_bytes(struct program *program, uint32_t word, unsigned count)
{
	while (count--)
		program->bytes[program->size++] = (uint8_t)(word >> count * 8);
}

static bool read_program(const struct site *site, struct program *program)
{
	uint64_t address, more_words = 0;
	uint32_t word;

	if (!find_entry(site, &address) || !read_word(site, address, &word) ||
	    word == CANNOT_UNWIND)
		return false;
	if (!(word & IS_COMPACT)) {
		address = relative_target(address, word);
		if (!read_word(site, address, &word))
			return false;
	}
	if (!(word & IS_COMPACT)) {
		// A personality routine's address, then what GCC's routines take.
		address += 4;
		if (!read_word(site, address, &word))
			return false;
		more_words = bits_at(word, 24, 8);
		append_low_bytes(program, word, 3);
	} else if (bits_at(word, 24, 4)) { // the two long forms
		more_words = bits_at(word, 16, 8);
		append_low_bytes(program, word, 2);
	} else {
		append_low_bytes(program, word, 3);
	}
	for (uint64_t i = 1; i <= more_words; i++) {
		if (!read_word(site, address + i * 4, &word))
			return false;
		append_low_bytes(program, word, 4);
	}
	return true;
}

static void pop(struct path *path, unsigned list)
{
	struct transfer transfer = arm_multiple(true, ARM_SP, list, true);

	if (list & BIT(ARM_SP))
		arm_keep_base(&transfer);
	path_transfer(path, &transfer);
}

static int64_t read_uleb128(struct cursor *cursor)
{
	int64_t value = 0;

	for (unsigned shift = 0, byte = 0x80; byte & 0x80 && shift < 32; shift += 7) {
		byte = cursor_u8(cursor);
		value |= (int64_t)(byte & 0x7f) << shift;
	}
	return value;
}

// How far an instruction that restores no core register moves the stack pointer; 0 if unknown.
static int64_t stack_movement(uint8_t code, struct cursor *cursor)
{
	enum {
		LARGE_STEP = 0xb2,
		POP_VFP_X = 0xb3,
		POP_HIGH_VFP = 0xc8,
		POP_VFP = 0xc9
	};

	if (code < 0x80)
		return ((code & 0x3f) + 1) * (code & 0x40 ? -4 : 4);
	if (code == LARGE_STEP)
		return 0x204 + read_uleb128(cursor) * 4;
	if (code == POP_VFP_X || code == POP_HIGH_VFP || code == POP_VFP)
		return ((cursor_u8(cursor) & 0xf) + 1) * 8 + (code == POP_VFP_X ? 4 : 0);
	// From d8 on, with and without a pad word.
	if ((code & 0xf8) == 0xb8 || (code & 0xf8) == 0xd0)
		return ((code & 7) + 1) * 8 + (code < 0xd0 ? 4 : 0);
	return 0;
}

static bool run_instruction(struct path *path, uint8_t code, struct cursor *cursor)
{
	if ((code & 0xf0) == 0x80) { // any of r4 to r15; none means "refuse to unwind"
		unsigned list = (code & 0xfU) << 12 | (unsigned)cursor_u8(cursor) << 4;

		pop(path, list);
		return list;
	}
	if ((code & 0xf0) == 0x90) {
		path_add(path, ARM_SP, code & 0xf, 0);
	} else if ((code & 0xf0) == 0xa0) { // r4 and some after it, and perhaps lr
		pop(path, ((2U << (code & 7)) - 1) << 4 | (code & 8 ? 1U << ARM_LR : 0));
	} else if (code == 0xb1) { // any of r0 to r3
		pop(path, cursor_u8(cursor) & 0xf);
	} else {
		int64_t movement = stack_movement(code, cursor);

		path_add(path, ARM_SP, ARM_SP, movement);
		return movement;
	}
	return true;
}

bool rule_from_exidx(const struct site *site, struct rule *rule)
{
	struct program program = { 0 };
	struct path path;

	if (!read_program(site, &program))
		return false;
	struct cursor cursor = cursor_over((struct bytes){ program.bytes, program.size }, false);

	path_init(&path, site);
	for (uint8_t code; cursor.left && (code = cursor_u8(&cursor)) != FINISH;)
		if (!run_instruction(&path, code, &cursor) || cursor.overrun)
			return false;
	bool pops_pc = path.registers[ARM_PC].kind != LOST;

	if (!path_to_rule(&path, pops_pc ? ARM_PC : ARM_LR, rule))
		return false;
	if (pops_pc && rule->cfa.kind == IN_MEMORY)
		rule->kind = RULE_SIGNAL;
	return true;
}
