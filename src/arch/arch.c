// One row for each target.
#include "arch/arch.h"

#include <elf.h>

#include "arch/syscall_names.inc"

#define BITS(first, last) ((BIT(last) << 1) - BIT(first))
#define REGISTERS(names) .register_count = ARRAY_LENGTH(names), .register_names = (names)
#define SYSCALLS(table) .syscalls = (table), .syscall_count = ARRAY_LENGTH(table)
#define FIRST_SAME(count) .perf_numbers = same_numbers, .register_count = (count)
#define NUMBERED(numbers) .perf_numbers = (numbers), .register_count = ARRAY_LENGTH(numbers)

// Each vector register has two numbers.
#define XMM(number) [32 + 2 * (number)] = "XMM" #number, "XMM" #number

// clang-format off
static const char *const x86_registers[] = {
	"AX", "BX", "CX", "DX", "SI", "DI", "BP", "SP", "IP", "FLAGS", "CS", "SS", "DS", "ES", "FS",
	"GS", "R8", "R9", "R10", "R11", "R12", "R13", "R14", "R15",
	XMM(0), XMM(1), XMM(2),  XMM(3),  XMM(4),  XMM(5),  XMM(6),  XMM(7),
	XMM(8), XMM(9), XMM(10), XMM(11), XMM(12), XMM(13), XMM(14), XMM(15),
};
// clang-format on

static const char *const arm64_registers[] = {
	"x0",  "x1",  "x2",  "x3",  "x4",  "x5",  "x6",  "x7",  "x8",  "x9",        "x10", "x11",
	"x12", "x13", "x14", "x15", "x16", "x17", "x18", "x19", "x20", "x21",       "x22", "x23",
	"x24", "x25", "x26", "x27", "x28", "x29", "lr",  "sp",  "pc",  [46] = "vg",
};

static const char *const arm_registers[] = {
	"r0", "r1", "r2",  "r3", "r4", "r5", "r6", "r7",
	"r8", "r9", "r10", "fp", "ip", "sp", "lr", "pc",
};

static const char *const powerpc_registers[] = {
	"r0",    "r1",   "r2",    "r3",   "r4",      "r5",    "r6",    "r7",    "r8",    "r9",
	"r10",   "r11",  "r12",   "r13",  "r14",     "r15",   "r16",   "r17",   "r18",   "r19",
	"r20",   "r21",  "r22",   "r23",  "r24",     "r25",   "r26",   "r27",   "r28",   "r29",
	"r30",   "r31",  "nip",   "msr",  "orig_r3", "ctr",   "link",  "xer",   "ccr",   "softe",
	"trap",  "dar",  "dsisr", "sier", "mmcra",   "mmcr0", "mmcr1", "mmcr2", "mmcr3", "sier2",
	"sier3", "pmc1", "pmc2",  "pmc3", "pmc4",    "pmc5",  "pmc6",  "sdar",  "siar",
};

static const char *const s390_registers[] = {
	"R0",  "R1",  "R2",   "R3",   "R4",   "R5",   "R6",   "R7",   "R8",   "R9",  "R10", "R11",
	"R12", "R13", "R14",  "R15",  "FP0",  "FP1",  "FP2",  "FP3",  "FP4",  "FP5", "FP6", "FP7",
	"FP8", "FP9", "FP10", "FP11", "FP12", "FP13", "FP14", "FP15", "MASK", "PC",
};

static const char *const riscv_registers[] = {
	"pc", "ra", "sp", "gp", "tp",  "t0",  "t1", "t2", "s0", "s1", "a0",
	"a1", "a2", "a3", "a4", "a5",  "a6",  "a7", "s2", "s3", "s4", "s5",
	"s6", "s7", "s8", "s9", "s10", "s11", "t3", "t4", "t5", "t6",
};

static const char *const loongarch_registers[] = {
	"PC",   "%r1",  "%r2",  "%r3",  "%r4",  "%r5",  "%r6",  "%r7",  "%r8",  "%r9",  "%r10",
	"%r11", "%r12", "%r13", "%r14", "%r15", "%r16", "%r17", "%r18", "%r19", "%r20", "%r21",
	"%r22", "%r23", "%r24", "%r25", "%r26", "%r27", "%r28", "%r29", "%r30", "%r31",
};

static const char *const mips_registers[] = {
	"PC",  "$1",  "$2",  "$3",  "$4",  "$5",  "$6",  "$7",  "$8",  "$9",
	"$10", "$11", "$12", "$13", "$14", "$15", "$16", "$17", "$18", "$19",
	"$20", "$21", "$22", "$23", "$24", "$25", "$28", "$29", "$30", "$31",
};

static const uint8_t same_numbers[] = {
	0,  1,  2,  3,  4,  5,  6,  7,  8,  9,  10,
	11, 12, 13, 14, 15, 16, 17, 18, 19, 20, 21,
	22, 23, 24, 25, 26, 27, 28, 29, 30, 31, [POWERPC_LINK_REGISTER] = 36,
};
static const uint8_t x86_64_numbers[] = { 0, 3, 2, 1, 4, 5, 6, 7, 16, 17, 18, 19, 20, 21, 22, 23 };
static const uint8_t i386_numbers[] = { 0, 2, 3, 1, 7, 6, 4, 5 };

static const struct calling_convention x86_64_convention = {
	NUMBERED(x86_64_numbers),    .perf_pc = 8, .stack_pointer = 7, .frame_pointer = 6,
	.chain = FRAME_RECORD_ABOVE,
};

static const struct calling_convention i386_convention = {
	NUMBERED(i386_numbers),      .perf_pc = 8, .stack_pointer = 4, .frame_pointer = 5,
	.chain = FRAME_RECORD_ABOVE,
};

static const struct calling_convention arm64_convention = {
	FIRST_SAME(32),
	.perf_pc = 32,
	.stack_pointer = 31,
	.frame_pointer = 29,
	.link_register = 30,
	.is_chain_required = true,
	.chain = FRAME_RECORD_ABOVE,
};

// Compilers disagree on ARM's frame record, and Thumb code has none.
static const struct calling_convention arm_convention = {
	FIRST_SAME(15),
	.perf_pc = 15,
	.stack_pointer = 13,
	.link_register = 14,
};

#define POWERPC                                                                              \
	NUMBERED(same_numbers), .perf_pc = 32, .stack_pointer = 1,                           \
				.link_register = POWERPC_LINK_REGISTER, .chain = BACK_CHAIN, \
				.is_chain_required = true

static const struct calling_convention ppc64_convention = { POWERPC, .link_slot = 2 };
static const struct calling_convention ppc32_convention = { POWERPC, .link_slot = 1 };

// Leaf functions park general registers in floating-point ones. Those are left out, because a
// sample has them as they were when the kernel last saved them, and not as they are.
#define Z_SERIES                                                                 \
	FIRST_SAME(16), .perf_pc = 33, .stack_pointer = 15, .link_register = 14, \
			.chain = BACK_CHAIN, .link_slot = 14

static const struct calling_convention s390x_convention = { Z_SERIES, .cfa_bias = 160 };
static const struct calling_convention s390_convention = { Z_SERIES, .cfa_bias = 96 };

static const struct calling_convention riscv_convention = {
	FIRST_SAME(32),     .perf_pc = 0,       .stack_pointer = 2,
	.frame_pointer = 8, .link_register = 1, .chain = FRAME_RECORD_BELOW,
};

enum {
	X86_64,
	I386,
	ARM64,
	ARM,
	PPC64,
	PPC32,
	S390X,
	S390,
	RISCV64,
	RISCV32,
	LOONGARCH64,
	MIPS64,
	MIPS32,
};

static const struct arch rows[] = {
	[X86_64] = { "x86_64", EM_X86_64, 8, REGISTERS(x86_registers), BITS(0, 11) | BITS(16, 23),
		     &x86_64_convention, &rows[I386], SYSCALLS(x86_64_syscalls) },
	[I386] = { "i386", EM_386, 4, REGISTERS(x86_registers), BITS(0, 11), &i386_convention,
		   SYSCALLS(i386_syscalls) },
	[ARM64] = { "aarch64", EM_AARCH64, 8, REGISTERS(arm64_registers), BITS(0, 32),
		    &arm64_convention, &rows[ARM], SYSCALLS(arm64_syscalls) },
	[ARM] = { "arm", EM_ARM, 4, REGISTERS(arm_registers), BITS(0, 15), &arm_convention,
		  SYSCALLS(arm_syscalls) },
	[PPC64] = { "ppc64", EM_PPC64, 8, REGISTERS(powerpc_registers), BITS(0, 44),
		    &ppc64_convention, &rows[PPC32], SYSCALLS(ppc64_syscalls) },
	[PPC32] = { "ppc", EM_PPC, 4, REGISTERS(powerpc_registers), BITS(0, 44), &ppc32_convention,
		    SYSCALLS(ppc32_syscalls) },
	[S390X] = { "s390x", EM_S390, 8, REGISTERS(s390_registers), BITS(0, 33), &s390x_convention,
		    &rows[S390], SYSCALLS(s390x_syscalls) },
	[S390] = { "s390", EM_S390, 4, REGISTERS(s390_registers), BITS(0, 33), &s390_convention,
		   SYSCALLS(s390_syscalls) },
	[RISCV64] = { "riscv64", EM_RISCV, 8, REGISTERS(riscv_registers), BITS(0, 31),
		      &riscv_convention, &rows[RISCV32], SYSCALLS(riscv64_syscalls) },
	[RISCV32] = { "riscv32", EM_RISCV, 4, REGISTERS(riscv_registers), BITS(0, 31),
		      &riscv_convention, SYSCALLS(riscv32_syscalls) },
	[LOONGARCH64] = { "loongarch64", EM_LOONGARCH, 8, REGISTERS(loongarch_registers),
			  BITS(0, 31), SYSCALLS(loongarch64_syscalls) },
	[MIPS64] = { "mips64", EM_MIPS, 8, REGISTERS(mips_registers), BITS(0, 29),
		     .narrow = &rows[MIPS32] },
	[MIPS32] = { "mips", EM_MIPS, 4, REGISTERS(mips_registers), BITS(0, 29) },
	{ "alpha", EM_ALPHA, .word_size = 8 },
	{ "arc", EM_ARCV2, .word_size = 4 },
	{ "csky", EM_CSKY, .word_size = 4 },
	{ "ia64", EM_IA_64, .word_size = 8 },
	{ "m68k", EM_68K, .word_size = 4 },
	{ "microblaze", EM_MICROBLAZE, .word_size = 4 },
	{ "nios2", EM_ALTERA_NIOS2, .word_size = 4 },
	{ "openrisc", EM_OPENRISC, .word_size = 4 },
	{ "parisc", EM_PARISC, .word_size = 4 },
	{ "parisc64", EM_PARISC, .word_size = 8 },
	{ "sh", EM_SH, .word_size = 4 },
	{ "sparc", EM_SPARC, .word_size = 4 },
	{ "sparc64", EM_SPARCV9, .word_size = 8 },
	{ "xtensa", EM_XTENSA, .word_size = 4 },
};

static const char *const other_spellings[][2] = {
	{ "amd64", "x86_64" }, { "x86", "i386" },        { "i486", "i386" },
	{ "i586", "i386" },    { "i686", "i386" },       { "arm64", "aarch64" },
	{ "powerpc", "ppc" },  { "powerpc64", "ppc64" }, { "powerpc64le", "ppc64" }
};

// Machines add their variant to the name, as in armv7l, ppc64le and aarch64_be, so the longest
// name that begins the machine's is the one.
const struct arch *arch_by_name(struct text name)
{
	const struct arch *best = NULL;

	for (size_t i = 0; i < ARRAY_LENGTH(other_spellings); i++)
		if (text_is(name, other_spellings[i][0]))
			name = text_of(other_spellings[i][1]);
	for (const struct arch *row = rows; row < rows + ARRAY_LENGTH(rows); row++)
		if (text_starts_with(name, text_of(row->name)) &&
		    (!best || strlen(row->name) > strlen(best->name)))
			best = row;
	return best;
}

const struct arch *arch_by_elf_machine(uint16_t elf_machine, unsigned word_size)
{
	for (const struct arch *row = rows; row < rows + ARRAY_LENGTH(rows); row++)
		if (row->elf_machine == elf_machine && row->word_size == word_size)
			return row;
	return NULL;
}

const char *arch_register_name(const struct arch *arch, unsigned number)
{
	const char *name =
		arch && number < arch->register_count ? arch->register_names[number] : NULL;

	return name ? name : "unknown";
}

const char *arch_syscall_name(const struct arch *arch, int64_t number)
{
	if (!arch || number < 0 || number >= arch->syscall_count)
		return NULL;
	return syscall_names[arch->syscalls[number]];
}
