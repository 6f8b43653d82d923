// What the code around a site of 32-bit ARM tells, where the sample does not.
#include "symbols/binary.h"
#include "unwind/code/arm.h"
#include "unwind/code/instruction.h"

#define WORDS_BEFORE 4
#define WORDS_WEIGHED 16
#define STUB_WORDS 3

// True of most ARM instructions, and of few pairs of Thumb's halfwords.
static bool is_typical_of_arm(uint32_t word)
{
	unsigned top = field(word, 31, 24);

	if ((word & 0xffd0000f) == 0xf400000d || (word & 0xff70f000) == 0xf550f000)
		return true; // memcpy's vld1, vst1 and pld
	// Thumb has common instructions that begin with these three.
	return top >> 4 == CONDITION_ALWAYS && top != 0xe7 && top != 0xe9 && top != 0xea;
}

// These look the same in both encodings, if Thumb's are not aligned.
static bool is_floating_point(uint32_t word)
{
	return field(word, 31, 26) == 0x3b;
}

// bx lr, or ldr pc, [ip, #n]!
static bool ends_arm_stub(uint32_t word)
{
	return word == 0xe12fff1e || (word & 0xfffff000) == 0xe5bcf000;
}

bool arm_is_thumb(const struct site *site)
{
	if (site->arrival != INTERRUPTED)
		return site->arrival == RETURNING_TO_THUMB;
	if (site->address % 4)
		return true;
	struct bytes code =
		module_read(site->module, site->address - WORDS_BEFORE * 4, WORDS_WEIGHED * 4);
	size_t weighed = 0, typical = 0;

	for (size_t i = 0; i < code.size / 4; i++) {
		uint32_t word = load_u32(code.data + i * 4, false);

		if (i >= WORDS_BEFORE && i < WORDS_BEFORE + STUB_WORDS && ends_arm_stub(word))
			return false;
		if (!is_floating_point(word)) {
			weighed++;
			typical += is_typical_of_arm(word);
		}
	}
	return typical * 8 <= weighed * 3;
}

bool arm_may_follow_call(const struct site *site)
{
	struct bytes code = module_read(site->module, site_next_address(site) - 4, 4);

	if (code.size < 4)
		return true;
	uint32_t word = load_u32(code.data, false);

	// bl or blx, to an address or to a register. Before ARMv5, a call can also end in bx.
	if (site->arrival == RETURNING_TO_THUMB)
		return (word & 0xc000f800) == 0xc000f000 || (word & 0xff870000) == 0x47800000;
	return (word & 0x0f000000) == 0x0b000000 || (word & 0xfe000000) == 0xfa000000 ||
	       (word & 0x0fffffd0) == 0x012fff10;
}
