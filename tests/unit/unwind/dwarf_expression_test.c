#include "unwind/dwarf_expression.h"

#include "testing.h"

#if HAVE_ELFUTILS
#include <dwarf.h>

#define STACK_ADDRESS 0x1000
#define FAILS 0xdead

#define OP(name)                     \
	{                            \
		.code = DW_OP_##name \
	}
#define WITH(name, value)                                  \
	{                                                  \
		DW_OP_##name, .operand = (uint64_t)(value) \
	}
#define NUMBER(value) WITH(constu, value)
#define REGISTER(number, offset)            \
	{                                   \
		DW_OP_bregx, number, offset \
	}
#define OPERATIONS(...)            \
	(struct dwarf_operation[]) \
	{                          \
		__VA_ARGS__        \
	}
#define EVALUATE(...) evaluate(OPERATIONS(__VA_ARGS__), sizeof(OPERATIONS(__VA_ARGS__)))

// On a big-endian target of 32 bits, whose register 1 points at two words of stack.
static uint64_t evaluate(const struct dwarf_operation *operations, size_t size)
{
	static const uint8_t stack[] = { 1, 2, 3, 4, 5, 6, 7, 8 };
	struct thread_state state = { .stack = { stack, sizeof(stack) },
				      .stack_address = STACK_ADDRESS,
				      .word_mask = UINT32_MAX,
				      .word_size = 4,
				      .big_endian = true };
	AUTO_FREE struct dwarf_expression *expression = allocate(1, sizeof(*expression) + size);
	uint64_t value;

	register_set(&state.registers, 1, STACK_ADDRESS);
	expression->count = size / sizeof(*operations);
	memcpy(expression->operations, operations, size);
	return dwarf_expression_evaluate(expression, &state, &value) ? value : FAILS;
}

TEST(arithmetic_has_the_targets_width)
{
	assert_int_equal(EVALUATE(NUMBER(1), NUMBER(3), OP(minus)), 0xfffffffe);
	assert_int_equal(EVALUATE(NUMBER(-8), NUMBER(1), OP(shra)), 0xfffffffc);
	assert_int_equal(EVALUATE(NUMBER(-8), NUMBER(1), OP(shr)), 0x7ffffffc);
	assert_int_equal(EVALUATE(NUMBER(-8), NUMBER(2), OP(div), OP(abs)), 4);
	assert_int_equal(EVALUATE(NUMBER(-1), NUMBER(0), OP(lt)), 1);
	assert_int_equal(EVALUATE(NUMBER(1), NUMBER(64), OP(shl)), 0);
}

TEST(a_stub_of_x86_tells_whether_it_has_pushed_by_its_address)
{
	for (uint64_t pc = 0x20; pc < 0x30; pc++)
		assert_int_equal(EVALUATE(REGISTER(1, 4), NUMBER(pc), NUMBER(15), OP(and),
					  NUMBER(11), OP(ge), NUMBER(2), OP(shl), OP(plus)),
				 STACK_ADDRESS + (pc < 0x2b ? 4 : 8));
}

TEST(memory_is_only_the_stack_dump)
{
	assert_int_equal(EVALUATE(REGISTER(1, 4), OP(deref)), 0x05060708);
	assert_int_equal(EVALUATE(REGISTER(1, 0), WITH(deref_size, 2)), 0x0102);
	assert_int_equal(EVALUATE(REGISTER(1, 5), OP(deref)), FAILS);
	assert_int_equal(EVALUATE(NUMBER(STACK_ADDRESS - 1), OP(deref)), FAILS);
	assert_int_equal(EVALUATE(REGISTER(2, 0)), FAILS);
}

TEST(values_can_be_shuffled)
{
	assert_int_equal(EVALUATE(NUMBER(1), NUMBER(2), OP(swap), OP(minus)), 1);
	assert_int_equal(EVALUATE(NUMBER(1), NUMBER(2), NUMBER(3), OP(rot)), 2);
	assert_int_equal(EVALUATE(NUMBER(1), NUMBER(2), NUMBER(3), OP(rot), WITH(pick, 2)), 3);
	assert_int_equal(EVALUATE(NUMBER(1), NUMBER(2), OP(over), OP(dup), OP(drop)), 1);
	assert_int_equal(EVALUATE(NUMBER(7), NUMBER(1), WITH(bra, 4), NUMBER(8)), 7);
	assert_int_equal(EVALUATE(NUMBER(7), NUMBER(0), WITH(bra, 4), NUMBER(8)), 8);
}

TEST(malformed_expressions_fail)
{
	assert_int_equal(EVALUATE(NUMBER(1), OP(plus)), FAILS);
	assert_int_equal(EVALUATE(NUMBER(1), OP(swap)), FAILS);
	assert_int_equal(EVALUATE(NUMBER(1), NUMBER(0), OP(div)), FAILS);
	assert_int_equal(EVALUATE(WITH(skip, 0)), FAILS);
	assert_int_equal(EVALUATE(NUMBER(1), WITH(skip, 0)), FAILS);
	assert_int_equal(EVALUATE(NUMBER(1), NUMBER(1), OP(form_tls_address)), FAILS);
}

RUN_TESTS(cmocka_unit_test(arithmetic_has_the_targets_width),
	  cmocka_unit_test(a_stub_of_x86_tells_whether_it_has_pushed_by_its_address),
	  cmocka_unit_test(memory_is_only_the_stack_dump), cmocka_unit_test(values_can_be_shuffled),
	  cmocka_unit_test(malformed_expressions_fail))

#else

TEST(expressions_need_elfutils)
{
	skip();
}

RUN_TESTS(cmocka_unit_test(expressions_need_elfutils))

#endif
