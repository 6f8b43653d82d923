#include "testing.h"

#include "base/escape.h"
#include "base/ranges.h"

static void assert_escapes(void (*escape)(struct buffer *, struct text), struct text text,
			   const char *expected)
{
	AUTO_BUFFER out = { 0 };

	escape(&out, text);
	assert_buffer_is(&out, expected);
}

TEST(a_terminal_gets_no_control_character)
{
	assert_escapes(buffer_plain, TEXT("a\033[2J\n\tb\x7f"), "a\\x1b[2J\\n\\tb\\x7f");
	assert_escapes(buffer_plain, TEXT("caf\xc3\xa9 \xf0\x9f\x90\xa7"),
		       "caf\xc3\xa9 \xf0\x9f\x90\xa7");
	// A C1 control, an overlong slash, a surrogate and a cut sequence
	assert_escapes(buffer_plain, TEXT("\xc2\x9b\xc0\xaf\xed\xa0\x80\xe2\x82"),
		       "\\xc2\\x9b\\xc0\\xaf\\xed\\xa0\\x80\\xe2\\x82");
	// A right-to-left override
	assert_escapes(buffer_plain, (struct text){ (char[]){ '\xe2', '\x80', '\xae' }, 3 },
		       "\\xe2\\x80\\xae");
	assert_true(text_is_plain(TEXT("caf\xc3\xa9")));
	assert_false(text_is_plain(TEXT("caf\xe9")));
}

TEST(json_is_safe_within_a_script_element)
{
	assert_escapes(buffer_json_string, TEXT("</script>\"\\\n\xff"),
		       "\"\\u003c/script>\\\"\\\\\\u000a\\\\xff\"");
}

TEST(markup_gets_no_tag)
{
	assert_escapes(buffer_markup, TEXT("<a b=\"c\">&\1"),
		       "&#60;a b=&#34;c&#34;&#62;&#38;\\x01");
}

TEST(a_spreadsheet_gets_no_formula)
{
	assert_escapes(buffer_csv_cell, TEXT("plain"), "plain");
	assert_escapes(buffer_csv_cell, TEXT("=cmd()"), "\"'=cmd()\"");
	assert_escapes(buffer_csv_cell, TEXT(" @x"), "\"' @x\"");
	assert_escapes(buffer_csv_cell, TEXT("a;b \"c\"\n"), "\"a;b \"\"c\"\"\\n\"");
}

TEST(numbers_are_whole_or_refused)
{
	uint64_t value;
	int64_t negative;

	assert_true(text_to_unsigned(TEXT("0XfF"), 0, &value) && value == 255);
	assert_true(text_to_unsigned(TEXT("18446744073709551615"), 10, &value) &&
		    value == UINT64_MAX);
	assert_false(text_to_unsigned(TEXT("18446744073709551616"), 10, &value));
	assert_false(text_to_unsigned(TEXT("12x"), 10, &value));
	assert_false(text_to_unsigned(TEXT(""), 10, &value));
	assert_true(text_to_signed(TEXT("-9223372036854775808"), 10, &negative) &&
		    negative == INT64_MIN);
	assert_false(text_to_signed(TEXT("9223372036854775808"), 10, &negative));
	assert_true(text_to_nanoseconds(TEXT("3.478"), &value) && value == 3478000000);
	assert_false(text_to_nanoseconds(TEXT("3.1234567891"), &value));
}

TEST(a_leading_zero_is_octal_only_in_base_0)
{
	uint64_t value;

	assert_true(text_to_unsigned(TEXT("010"), 0, &value) && value == 8);
	assert_true(text_to_unsigned(TEXT("010"), DECIMAL_OR_HEX, &value) && value == 10);
	assert_true(text_to_unsigned(TEXT("0x10"), DECIMAL_OR_HEX, &value) && value == 16);
}

TEST(a_list_of_ranges_stops_at_what_is_none)
{
	struct text list = TEXT("0-3,8,7-5");
	struct range range;

	assert_true(text_next_range(&list, &range) && range.first == 0 && range.last == 3);
	assert_true(text_next_range(&list, &range) && range.first == 8 && range.last == 8);
	assert_false(text_next_range(&list, &range));
	assert_true(text_is(list, "7-5"));
}

TEST(lines_end_in_lf_or_crlf)
{
	struct text rest = TEXT("a\r\n\nb"), line;

	assert_true(text_next_line(&rest, &line) && text_is(line, "a"));
	assert_true(text_next_line(&rest, &line) && text_is(line, ""));
	assert_true(text_next_line(&rest, &line) && text_is(line, "b"));
	assert_false(text_next_line(&rest, &line));
}

RUN_TESTS(cmocka_unit_test(a_terminal_gets_no_control_character),
	  cmocka_unit_test(json_is_safe_within_a_script_element),
	  cmocka_unit_test(markup_gets_no_tag), cmocka_unit_test(a_spreadsheet_gets_no_formula),
	  cmocka_unit_test(numbers_are_whole_or_refused),
	  cmocka_unit_test(a_leading_zero_is_octal_only_in_base_0),
	  cmocka_unit_test(a_list_of_ranges_stops_at_what_is_none),
	  cmocka_unit_test(lines_end_in_lf_or_crlf))
