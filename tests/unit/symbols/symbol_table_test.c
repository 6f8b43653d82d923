#include "symbols/symbol_lists.h"

#include "testing.h"

#define AUTO_TABLE CLEANUP(table_free) struct symbol_table

static void table_free(struct symbol_table *table)
{
	vector_deinit(table);
}

static void assert_named(const struct symbol_table *table, uint64_t address, const char *expected)
{
	const struct symbol_entry *entry = symbol_table_find(table, address);
	AUTO_BUFFER name = { 0 };

	if (entry)
		symbol_table_spell(table, entry, &name);
	assert_buffer_is(&name, expected);
}

// Each symbol's size is its place before sorting.
static void assert_stably_sorted(const struct symbol_table *table, size_t count)
{
	assert_int_equal(table->count, count);
	for (const struct symbol_entry *entry = table->items; entry + 1 < table->items + count;
	     entry++)
		assert_true(entry[0].start < entry[1].start ||
			    (entry[0].start == entry[1].start && entry[0].size < entry[1].size));
}

TEST(a_table_may_start_in_order_for_any_length)
{
	uint64_t seed = 1;

	for (size_t ordered = 0; ordered <= 40; ordered++) {
		AUTO_TABLE table = { 0 };

		for (size_t i = 0; i < 40; i++)
			symbol_table_add(&table, i < ordered ? i / 2 : random_below(&seed, 20), i,
					 TEXT(""), 0);
		symbol_table_sort(&table);
		assert_stably_sorted(&table, 40);
	}
}

TEST(sorting_and_merging_keep_the_order_of_aliases)
{
	AUTO_TABLE table = { 0 }, more = { 0 };
	uint64_t seed = 1;

	for (size_t i = 0; i < 3000; i++)
		symbol_table_add(i < 2900 ? &table : &more,
				 random_below(&seed, 8) << random_below(&seed, 62), i, TEXT(""), 0);
	symbol_table_sort(&table);
	symbol_table_merge(&table, &more);
	assert_stably_sorted(&table, 3000);
}

TEST(each_of_perfs_rules_for_aliases_outranks_the_next)
{
	static const struct {
		const char *name;
		unsigned flags;
	} worst_first[] = {
		{ "weak", SYMBOL_WEAK },           { "local", 0 },
		{ "_underscored", SYMBOL_GLOBAL }, { "short", SYMBOL_GLOBAL },
		{ "the_longest", SYMBOL_GLOBAL },
	};
	AUTO_TABLE table = { 0 };

	symbol_table_add(&table, 16, 0, TEXT("a_label_without_a_size"),
			 SYMBOL_GLOBAL | SYMBOL_UNSIZED);
	for (size_t i = 0; i < ARRAY_LENGTH(worst_first); i++) {
		symbol_table_add(&table, 16, 4, text_of(worst_first[i].name), worst_first[i].flags);
		assert_named(&table, 19, worst_first[i].name);
	}
	symbol_table_add(&table, 16, 4, TEXT("as_long_too"), SYMBOL_GLOBAL);
	assert_named(&table, 16, "the_longest");
}

TEST(a_symbol_ends_by_its_size_its_section_or_the_next)
{
	AUTO_TABLE table = { 0 };

	symbol_table_add(&table, 0x100, 0x80, TEXT("outer"), 0);
	symbol_table_add(&table, 0x110, 0x10, TEXT("inner"), 0);
	symbol_table_add(&table, 0x200, 0x20, TEXT("label"), SYMBOL_UNSIZED);
	symbol_table_add(&table, 0x300, 0, TEXT("before_a_gap"), SYMBOL_UNSIZED);
	symbol_table_add(&table, 0x40000000, 0, TEXT("before_the_next"), SYMBOL_UNSIZED);
	symbol_table_add(&table, 0x40100000, 1, TEXT("next"), 0);
	assert_named(&table, 0xff, "");
	assert_named(&table, 0x11f, "inner");
	assert_named(&table, 0x120, "outer");
	assert_named(&table, 0x180, "");
	assert_named(&table, 0x21f, "label");
	assert_named(&table, 0x220, "");
	assert_named(&table, 0x1fff, "before_a_gap");
	assert_named(&table, 0x2000, "");
	assert_named(&table, 0x400fffff, "before_the_next");
}

TEST(kallsyms_as_kernels_and_editors_write_it)
{
	struct text text = TEXT("\xef\xbb\xbf"
				"ffffffff89abcdef T first\n"
				"0000000000000000 T hidden\n"
				"\r\n"
				"FFFFFFFF89ABCE00 t capitals \r\n"
				"ffffffff89abce10 t $x\n"
				"ffffffff89abce20 r constant\n"
				"ffffffff89abce3g t no_address\n"
				"ffffffffc0000000 t one\t[a]\n"
				"ffffffffc0001000 t other\t[b]\n"
				"ffffffffc0000100 t two [a]\r\n"
				"  c0001000\tT  narrow");
	struct kallsyms_index index = { 0 };
	AUTO_TABLE kernel = { 0 }, module = { 0 }, everything = { 0 };

	kallsyms_read(text, &kernel, &index);
	symbol_table_sort(&kernel);
	assert_int_equal(kernel.count, 3);
	assert_named(&kernel, 0xffffffff89abcdee, "");
	assert_named(&kernel, 0xffffffff89abcdef, "first");
	assert_named(&kernel, 0xffffffff89abce40, "capitals");
	assert_named(&kernel, 0xc0001000, "narrow");
	kallsyms_read_module(&index, TEXT("[a]"), &module);
	assert_int_equal(module.count, 2);
	assert_named(&module, 0xffffffffc0000100, "two");
	kallsyms_index_deinit(&index);
	kallsyms_read(text, &everything, NULL);
	assert_int_equal(everything.count, 7);
}

TEST(only_hex_digits_make_an_address)
{
	char line[] = "123456789abcdef0 T name";

	for (int character = 1; character <= UINT8_MAX; character++) {
		AUTO_TABLE table = { 0 };

		line[3] = (char)character;
		kallsyms_read(text_of(line), &table, NULL);
		if (character == '\n' || !strchr("0123456789abcdefABCDEF", character))
			assert_int_equal(table.count, character == '\n');
		else
			assert_int_equal(table.items[0].start, strtoull(line, NULL, 16));
	}
}

TEST(a_perf_map_has_names_with_blanks_and_its_last_word_counts)
{
	AUTO_TABLE table = { .alias_choice = ALIAS_LAST };

	perf_map_read(TEXT("7f00 10 stale\n0x7F00 0x20 JS:*hot a.js:1\r\n\nnonsense\n8000 10\n"),
		      &table);
	assert_int_equal(table.count, 2);
	assert_named(&table, 0x7f1f, "JS:*hot a.js:1");
}

RUN_TESTS(cmocka_unit_test(a_table_may_start_in_order_for_any_length),
	  cmocka_unit_test(sorting_and_merging_keep_the_order_of_aliases),
	  cmocka_unit_test(each_of_perfs_rules_for_aliases_outranks_the_next),
	  cmocka_unit_test(a_symbol_ends_by_its_size_its_section_or_the_next),
	  cmocka_unit_test(kallsyms_as_kernels_and_editors_write_it),
	  cmocka_unit_test(only_hex_digits_make_an_address),
	  cmocka_unit_test(a_perf_map_has_names_with_blanks_and_its_last_word_counts))
