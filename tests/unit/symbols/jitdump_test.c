#include "symbols/jitdump.h"

#include "testing.h"

// Each character of `widths` is the size of a number in bytes.
static void add(struct buffer *file, bool big_endian, const char *widths, const uint64_t *numbers)
{
	for (; *widths; widths++)
		buffer_uint(file, *numbers++, (size_t)(*widths - '0'), big_endian);
}

#define ADD(widths, ...) add(file, big_endian, widths, (const uint64_t[]){ __VA_ARGS__ })

// Two lines, the function that they belong to, its move, and a record that is cut short.
static void write_dump(struct buffer *file, bool big_endian, uint64_t padding, uint64_t line_shift)
{
	ADD("44444488", 0x4a695444, 1, 40, 0, padding, 7, 0, 0);
	ADD("44888", 2, 32 + 21 + 18, 9, 0x5000, 2);
	ADD("844", 0x5004 + line_shift, 10, 0);
	buffer_text(file, TEXT("a.js\0"));
	ADD("84411", 0x5008 + line_shift, 11, 0, 0xff, 0);
	ADD("448448888", 0, 56 + 4, 10, 7, 7, 0x5000, 0x5000, 16, 33);
	buffer_text(file, TEXT("hot\0"));
	ADD("4484488888", 1, 64, 20, 7, 7, 0x6000, 0x5000, 0x6000, 16, 33);
	ADD("448448888", 0, 200, 30, 7, 7, 0x7000, 0x7000, 16, 34);
}

static void check_dump(bool big_endian, uint64_t padding, uint64_t line_shift)
{
	AUTO_BUFFER file = { 0 };
	struct symbol_table symbols = { 0 };
	struct jitdump dump = { 0 };

	write_dump(&file, big_endian, padding, line_shift);
	assert_true(jitdump_read(buffer_as_bytes(&file), &dump, &symbols));
	assert_int_equal(symbols.count, 1);
	assert_true(text_is(symbol_entry_name(symbol_table_find(&symbols, 15)), "hot"));
	assert_int_equal(dump.code.count, 2);
	assert_memory_equal(dump.code.items,
			    ((struct jit_code[]){ { 10, 0x5000, 16, 0 }, { 20, 0x6000, 16, 0 } }),
			    2 * sizeof(struct jit_code));
	assert_null(jitdump_find_line(&dump, 3));
	assert_int_equal(jitdump_find_line(&dump, 7)->line, 10);
	assert_int_equal(jitdump_find_line(&dump, 8)->line, 11);
	assert_true(text_is(jitdump_find_line(&dump, 15)->file, "a.js"));
	assert_null(jitdump_find_line(&dump, 16));
	jitdump_deinit(&dump);
	vector_deinit(&symbols);
}

TEST(either_byte_order)
{
	check_dump(false, 0, 0);
	check_dump(true, 0, 0);
}

TEST(v8_shifts_its_lines)
{
	check_dump(false, 0xdeadbeef, 0x40);
}

RUN_TESTS(cmocka_unit_test(either_byte_order), cmocka_unit_test(v8_shifts_its_lines))
