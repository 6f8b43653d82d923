// The field classes of CTF 2. The metadata here has apostrophes for quotation marks.
#include "ctf/expecting.h"

#define START                                                                                     \
	"\x1e{'type':'preamble','version':2}"                                                     \
	"\x1e{'type':'field-class-alias','name':'u8','field-class':" FIXED("unsigned-integer", 8, \
									   "") "}"
#define FIXED(kind, bits, more) \
	"{'type':'fixed-length-" kind "','length':" #bits ",'byte-order':'little-endian'" more "}"
#define MEMBER(name, type) "{'name':'" name "','field-class':" type "}"
#define STRUCT(members) "{'type':'structure','member-classes':[" members "]}"
#define PAYLOAD(members) \
	"\x1e{'type':'event-record-class','name':'e','payload-field-class':" STRUCT(members) "}"
#define TRACE(members) START "\x1e{'type':'data-stream-class'}" PAYLOAD(members)
#define BYTES_AT(path)                                                                            \
	"{'type':'dynamic-length-array','element-field-class':'u8','length-field-location':" path \
	"}"

static void read_json(struct reading *reading, const char *metadata, struct bytes stream)
{
	AUTO_FREE char *json = format_string("%s", metadata);

	if (!HAVE_JSON) {
		read_trace(reading, metadata, stream);
		assert_says(reading, "needs json-c");
		skip();
	}
	for (char *quote = json; (quote = strchr(quote, '\''));)
		*quote = '"';
	read_trace(reading, json, stream);
}

static void assert_json_reads(const char *metadata, struct bytes stream, const char *expected)
{
	AUTO_READING reading = { 0 };

	read_json(&reading, metadata, stream);
	assert_buffer_is(&reading.messages, "");
	assert_buffer_is(&reading.text, expected);
}

static void assert_json_says(const char *metadata, struct bytes stream, const char *part)
{
	AUTO_READING reading = { 0 };

	read_json(&reading, metadata, stream);
	assert_says(&reading, part);
}

TEST(variable_length_integers_reach_64_bits)
{
	const char *metadata =
		TRACE(MEMBER("u", "{'type':'variable-length-unsigned-integer'}") "," MEMBER(
			"s", "{'type':'variable-length-signed-integer'}"));

	assert_json_reads(metadata,
			  DATA("\xe5\x8e\x26\xc0\xbb\x78"
			       "\xff\xff\xff\xff\xff\xff\xff\xff\xff\1"
			       "\x80\x80\x80\x80\x80\x80\x80\x80\x80\x7f"),
			  "e: { u = 624485, s = -123456 }\n"
			  "e: { u = 18446744073709551615, s = -9223372036854775808 }\n");
	assert_json_says(metadata, DATA("\xff\xff\xff\xff\xff\xff\xff\xff\xff\2\0"),
			 "field 'u' is wider than 64 bits");
}

TEST(booleans_bit_maps_and_reversed_bits)
{
	assert_json_reads(
		TRACE(MEMBER("b", FIXED("boolean", 8, "")) "," MEMBER(
			"m",
			FIXED("bit-map", 8,
			      ",'flags':{'A':[[0,1]],'B':[[2,2]],'C':[[7,7]]}")) "," MEMBER("r",
											    FIXED("unsigned-integer",
												  16,
												  ",'bit-order':'last-to-first'"))),
		DATA("\4\x82\1\x80"), "e: { b = true, m = 0x82 { \"A\", \"C\" }, r = 32769 }\n");
	assert_json_reads(
		TRACE(MEMBER("r", FIXED("unsigned-integer", 8, ",'bit-order':'last-to-first'"))),
		DATA("\3"), "e: { r = 192 }\n");
}

TEST(a_display_base_that_ctf_lacks_is_passed_over)
{
	assert_json_reads(
		TRACE(MEMBER("a", FIXED("unsigned-integer", 8, ",'preferred-display-base':16")) "," MEMBER(
			"b", FIXED("unsigned-integer", 8, ",'preferred-display-base':272"))),
		DATA("\x10\x10"), "e: { a = 0x10, b = 16 }\n");
}

TEST(mappings_keep_all_64_bits)
{
	assert_json_reads(
		TRACE(MEMBER(
			"v",
			FIXED("unsigned-integer", 64,
			      ",'mappings':{'top':[[18446744073709551615,18446744073709551615]]}"))),
		DATA("\xff\xff\xff\xff\xff\xff\xff\xff"),
		"e: { v = ( \"top\" : container = 18446744073709551615 ) }\n");
}

TEST(wide_strings_become_utf8)
{
	assert_json_reads(
		TRACE(MEMBER("a", "{'type':'null-terminated-string','encoding':'utf-16be'}") "," MEMBER(
			"b", "{'type':'static-length-string','length':8,'encoding':'utf-32le'}")),
		DATA("\0A\xd8\x3d\xde\0\0\0"
		     "\xe9\0\0\0\0\0\0\0"),
		"e: { a = \"A\xf0\x9f\x98\x80\", b = \"\xc3\xa9\" }\n");
}

TEST(an_optional_may_hold_nothing)
{
	assert_json_reads(
		TRACE(MEMBER("has", FIXED("boolean", 8, "")) "," MEMBER(
			"v",
			"{'type':'optional','field-class':{'type':'static-length-blob','length':1},"
			"'selector-field-location':{'path':['has']}}")),
		DATA("\0\1\xab"),
		"e: { has = false, v = <none> }\n"
		"e: { has = true, v = { [ [0] = 0xAB ] } }\n");
}

TEST(a_location_may_go_up_or_into_each_option)
{
	assert_json_reads(TRACE(MEMBER("n", "'u8'") "," MEMBER(
				  "s", STRUCT(MEMBER("n", "'u8'") "," MEMBER(
					       "a", BYTES_AT("{'path':[null,'n']}"))))),
			  DATA("\1\0\7"), "e: { n = 1, s = { n = 0, a = [ [0] = 7 ] } }\n");
	assert_json_reads(
		TRACE(MEMBER("t", "'u8'") "," MEMBER(
			"v",
			"{'type':'variant','selector-field-location':{'path':['t']},'options':["
			"{'selector-field-ranges':[[0,0]],'field-class':'u8'},"
			"{'selector-field-ranges':[[1,9]],'field-class':" FIXED(
				"unsigned-integer", 16,
				"") "}]}") "," MEMBER("a",
						      BYTES_AT(
							      "{'origin':'event-record-payload','path':['v']}"))),
		DATA("\0\0"
		     "\5\1\0\7"),
		"e: { t = 0, v = { 0 }, a = [ ] }\n"
		"e: { t = 5, v = { 1 }, a = [ [0] = 7 ] }\n");
}

TEST(roles_and_not_names_frame_the_data)
{
	assert_json_reads(
		START
		"\x1e{'type':'clock-class','id':'c','frequency':4,'origin':'unix-epoch',"
		"'offset-from-origin':{'seconds':-2,'cycles':1}}"
		"\x1e{'type':'data-stream-class','default-clock-class-id':'c',"
		"'event-record-header-field-class':" STRUCT(MEMBER("id", "'u8'") "," MEMBER(
			"when",
			FIXED("unsigned-integer", 8,
			      ",'roles':['default-clock-timestamp']"))) "}" PAYLOAD(MEMBER("_v",
											   "'u8'")),
		DATA("\7\1\5"), "[-1.500000000] (+?.????????\?) e: { _v = 5 }\n");
}

TEST(errors_give_the_fragment_and_the_member)
{
	assert_json_says(TRACE(MEMBER("a", "'u7'")), DATA("\1"),
			 "metadata: fragment 4: 'a': the alias 'u7' has not been declared");
	assert_json_says(TRACE(MEMBER("a", "{'type':'static-length-blob'}")), DATA("\1"),
			 "'length' is missing");
	assert_json_says(START "\x1e{'type':", DATA("\1"), "fragment 3: its JSON is cut short");
	assert_json_says("\x1e{'type':'preamble','version':2,'extensions':{'x':{'y':1}}}",
			 DATA("\1"), "needs extensions");
}

RUN_TESTS(cmocka_unit_test(variable_length_integers_reach_64_bits),
	  cmocka_unit_test(booleans_bit_maps_and_reversed_bits),
	  cmocka_unit_test(a_display_base_that_ctf_lacks_is_passed_over),
	  cmocka_unit_test(mappings_keep_all_64_bits), cmocka_unit_test(wide_strings_become_utf8),
	  cmocka_unit_test(an_optional_may_hold_nothing),
	  cmocka_unit_test(a_location_may_go_up_or_into_each_option),
	  cmocka_unit_test(roles_and_not_names_frame_the_data),
	  cmocka_unit_test(errors_give_the_fragment_and_the_member))
