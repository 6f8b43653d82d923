#include "arch/arch.h"

#include <elf.h>

#include "testing.h"

static const struct arch *named(const char *machine)
{
	return arch_by_name(text_of(machine));
}

TEST(every_spelling_of_a_machine_finds_its_row)
{
	static const char *const cases[][2] = {
		{ "x86_64", "x86_64" },      { "x86", "i386" },        { "i686", "i386" },
		{ "aarch64_be", "aarch64" }, { "arm64", "aarch64" },   { "armv7l", "arm" },
		{ "ppc64le", "ppc64" },      { "ppc", "ppc" },         { "s390x", "s390x" },
		{ "s390", "s390" },          { "mips64el", "mips64" }, { "sh4", "sh" },
	};

	for (size_t i = 0; i < ARRAY_LENGTH(cases); i++)
		assert_string_equal(named(cases[i][0])->name, cases[i][1]);
	assert_null(named("vax"));
	assert_null(named(""));
}

TEST(word_size_tells_apart_targets_of_one_elf_machine)
{
	assert_ptr_equal(arch_by_elf_machine(EM_S390, 8), named("s390x"));
	assert_ptr_equal(arch_by_elf_machine(EM_S390, 4), named("s390x")->narrow);
	assert_null(arch_by_elf_machine(EM_AARCH64, 4));
}

TEST(dwarf_numbers_lead_to_perfs_registers)
{
	static const char *const cases[][4] = {
		{ "x86_64", "IP", "SP" },         { "i386", "IP", "SP" },
		{ "aarch64", "pc", "sp", "lr" },  { "arm", "pc", "sp", "lr" },
		{ "ppc64", "nip", "r1", "link" }, { "ppc", "nip", "r1", "link" },
		{ "s390x", "PC", "R15", "R14" },  { "riscv64", "pc", "sp", "ra" },
	};

	for (size_t i = 0; i < ARRAY_LENGTH(cases); i++) {
		const struct arch *arch = named(cases[i][0]);
		const struct calling_convention *convention = arch->convention;
		const uint8_t *numbers = convention->perf_numbers;

		assert_string_equal(arch->register_names[convention->perf_pc], cases[i][1]);
		assert_string_equal(arch->register_names[numbers[convention->stack_pointer]],
				    cases[i][2]);
		if (cases[i][3])
			assert_string_equal(
				arch->register_names[numbers[convention->link_register]],
				cases[i][3]);
		for (size_t number = 0; number < convention->register_count; number++)
			assert_true(arch->unwind_register_mask & BIT(numbers[number]));
	}
}

TEST(system_calls_are_numbered_by_target)
{
	static const struct {
		const char *machine;
		int openat;
	} cases[] = { { "x86_64", 257 }, { "i386", 295 }, { "aarch64", 56 }, { "arm", 322 },
		      { "ppc64", 286 },  { "ppc", 286 },  { "s390x", 288 },  { "riscv64", 56 } };

	for (size_t i = 0; i < ARRAY_LENGTH(cases); i++) {
		assert_string_equal(arch_syscall_name(named(cases[i].machine), cases[i].openat),
				    "openat");
		assert_string_equal(arch_syscall_name(named(cases[i].machine), 435), "clone3");
	}
	assert_string_equal(arch_syscall_name(named("ppc"), 192), "mmap2");
	assert_null(arch_syscall_name(named("ppc64"), 192));
	assert_null(arch_syscall_name(named("x86_64"), -1));
	assert_null(arch_syscall_name(named("x86_64"), INT64_MAX));
	assert_null(arch_syscall_name(named("sparc"), 1));
	assert_null(arch_syscall_name(NULL, 1));
}

RUN_TESTS(cmocka_unit_test(every_spelling_of_a_machine_finds_its_row),
	  cmocka_unit_test(word_size_tells_apart_targets_of_one_elf_machine),
	  cmocka_unit_test(dwarf_numbers_lead_to_perfs_registers),
	  cmocka_unit_test(system_calls_are_numbered_by_target))
