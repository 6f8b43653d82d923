// Rules for the code that a signal handler returns to, on targets that give it no unwind
// information. The kernel has left the interrupted registers on the stack, in its sigcontext.
#include <elf.h>

#include "symbols/binary.h"
#include "unwind/rule.h"

#define PC REGISTER_PC
#define FIRST_16 0, 1, 2, 3, 4, 5, 6, 7, 8, 9, 10, 11, 12, 13, 14, 15
#define SECOND_16 16, 17, 18, 19, 20, 21, 22, 23, 24, 25, 26, 27, 28, 29, 30, 31
#define BYTES_OF(array) (array), sizeof(array)
#define CODE(literal) (const uint8_t *)(literal), sizeof(literal) - 1

// The registers of each sigcontext, in its order.
static const uint8_t x86_64_order[] = { 8, 9, 10, 11, 12, 13, 14, 15, 5, 4, 6, 3, 1, 0, 2, 7, PC };
static const uint8_t arm64_order[] = { FIRST_16, SECOND_16, PC };
static const uint8_t arm_order[] = { 0, 1, 2, 3, 4, 5, 6, 7, 8, 9, 10, 11, 12, 13, 14, PC };
static const uint8_t riscv_order[] = { PC, 1,  2,  3,  4,  5,  6,  7,        8,
				       9,  10, 11, 12, 13, 14, 15, SECOND_16 };
static const uint8_t s390_order[] = { PC, FIRST_16 };

static const struct trampoline {
	uint16_t elf_machine;
	uint8_t word_size;
	int32_t offset;    // of the first register, from the stack pointer
	struct bytes code; // makes the system call sigreturn or rt_sigreturn
	struct bytes order;
} trampolines[] = {
	{ EM_X86_64,
	  8,
	  40,
	  { CODE("\x48\xc7\xc0\x0f\x00\x00\x00\x0f\x05") },
	  { BYTES_OF(x86_64_order) } },
	{ EM_AARCH64,
	  8,
	  312,
	  { CODE("\x68\x11\x80\xd2\x01\x00\x00\xd4") },
	  { BYTES_OF(arm64_order) } },
	{ EM_ARM, 4, 32, { CODE("\x77\x70\xa0\xe3\x00\x00\x00\xef") }, { BYTES_OF(arm_order) } },
	{ EM_ARM, 4, 160, { CODE("\xad\x70\xa0\xe3\x00\x00\x00\xef") }, { BYTES_OF(arm_order) } },
	{ EM_RISCV,
	  8,
	  304,
	  { CODE("\x93\x08\xb0\x08\x73\x00\x00\x00") },
	  { BYTES_OF(riscv_order) } },
	{ EM_S390, 8, 184, { CODE("\x0a\x77") }, { BYTES_OF(s390_order) } },
	{ EM_S390, 8, 344, { CODE("\x0a\xad") }, { BYTES_OF(s390_order) } },
};

static bool is_in(const struct trampoline *trampoline, const struct site *site)
{
	struct bytes code = trampoline->code;
	// A handler returns to the first instruction, but an interrupt can find any, or the end.
	size_t starts = site->arrival == INTERRUPTED ? code.size + 1 : 1;

	if (trampoline->elf_machine != site->arch->elf_machine ||
	    trampoline->word_size != site->arch->word_size)
		return false;
	for (size_t back = 0; back < starts; back++) {
		struct bytes found =
			module_read(site->module, site_next_address(site) - back, code.size);

		if (found.size == code.size && !memcmp(found.data, code.data, code.size))
			return true;
	}
	return false;
}

bool rule_from_signal_trampoline(const struct site *site, struct rule *rule)
{
	const struct trampoline *trampoline = trampolines;

	while (!is_in(trampoline, site))
		if (++trampoline == trampolines + ARRAY_LENGTH(trampolines))
			return false;
	rule->kind = RULE_SIGNAL;
	rule->cfa = in_register(site->arch->convention->stack_pointer, trampoline->offset);
	for (size_t i = 0; i < trampoline->order.size; i++) {
		struct recovery slot = in_memory(REGISTER_CFA, (int64_t)i * trampoline->word_size);

		if (trampoline->order.data[i] == PC)
			rule->return_address = slot;
		else
			rule_save(rule, trampoline->order.data[i], slot);
	}
	return true;
}
