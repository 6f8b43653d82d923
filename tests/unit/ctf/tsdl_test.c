// The types of CTF 1.8, each read from bytes that are written out by hand.
#include "ctf/expecting.h"

#define EVENT(fields) "event { name = e; fields := struct { " fields " }; };"
#define LITTLE(fields) TSDL_START("le") EVENT(fields)
#define BIG(fields) TSDL_START("be") EVENT(fields)
#define BIT_FIELDS                                                         \
	"integer { size = 3; } a; integer { size = 7; signed = true; } b;" \
	"integer { size = 6; } c;"

TEST(bit_fields_fill_bytes_from_the_end_that_the_byte_order_starts_at)
{
	assert_reads(LITTLE(BIT_FIELDS), DATA("\xf5\x87"), "e: { a = 5, b = -2, c = 33 }\n");
	assert_reads(BIG(BIT_FIELDS), DATA("\xbf\xa1"), "e: { a = 5, b = -2, c = 33 }\n");
}

// Sets the bits one at a time, as the specification words it.
static void append_bits(uint8_t *bytes, size_t *position, uint64_t value, unsigned bits,
			bool big_endian)
{
	for (unsigned i = 0; i < bits; i++, ++*position)
		if (value >> (big_endian ? bits - 1 - i : i) & 1)
			bytes[*position / 8] |=
				(uint8_t)(big_endian ? 0x80 >> *position % 8 : 1 << *position % 8);
}

TEST(numbers_of_every_width_read_at_every_offset)
{
	for (uint64_t round = 0, seed = 1; round < 200; round++) {
		AUTO_BUFFER metadata = { 0 };
		AUTO_BUFFER expected = { 0 };
		uint8_t bytes[256] = { 0 };
		bool big_endian = round % 2;
		size_t position = 0;

		buffer_printf(&metadata,
			      "trace { byte_order = %s; }; event { name = e; "
			      "fields := struct {",
			      big_endian ? "be" : "le");
		buffer_string(&expected, "e: {");
		for (unsigned i = 0; i < 12 || position % 8; i++) {
			unsigned bits = i < 12 ? 1 + (unsigned)random_below(&seed, 64) : 1;
			unsigned alignment = i < 12 && !random_below(&seed, 4) ? 16 : 1;
			uint64_t value = random_next(&seed);

			position = (size_t)align_up(position, alignment);
			append_bits(bytes, &position, value, bits, big_endian);
			buffer_printf(&metadata,
				      "integer { size = %u; align = %u; signed = 1; } f%u;", bits,
				      alignment, i);
			buffer_printf(&expected, "%s f%u = %lld", i ? "," : "", i,
				      (long long)sign_extend(value, bits));
		}
		buffer_string(&metadata, "}; };");
		buffer_string(&expected, " }\n");
		assert_reads(buffer_terminate(&metadata), ((struct bytes){ bytes, position / 8 }),
			     buffer_terminate(&expected));
	}
}

TEST(a_field_may_have_its_own_byte_order)
{
	assert_reads(LITTLE("u16 a; integer { size = 16; byte_order = network; } b;"),
		     DATA("\1\2\1\2"), "e: { a = 513, b = 258 }\n");
}

TEST(integers_show_in_their_bases)
{
	assert_reads(LITTLE("integer { size = 8; signed = 1; base = x; } h;"
			    "integer { size = 8; signed = 1; base = oct; } o;"
			    "integer { size = 8; base = 2; } b;"),
		     DATA("\xfe\xfe\5"), "e: { h = 0xFE, o = 0776, b = 0b00000101 }\n");
}

TEST(reals_of_each_width)
{
	assert_reads(BIG("floating_point { exp_dig = 5; mant_dig = 11; } h;"
			 "floating_point { exp_dig = 8; mant_dig = 24; } f;"
			 "floating_point { exp_dig = 11; mant_dig = 53; } d;"),
		     DATA("\xc1\0"
			  "\x3f\xc0\0\0"
			  "\x40\x09\x21\xfb\x54\x44\x2d\x18"),
		     "e: { h = -2.5, f = 1.5, d = 3.14159 }\n");
}

TEST(strings_stay_on_their_line)
{
	assert_reads(LITTLE("string s; integer { size = 8; encoding = UTF8; } t[4];"),
		     DATA("\"?\n\033\1\xff\xc3\xa9\0ab\0c"),
		     "e: { s = \"\\\"\\?\\n\\e\\x01\\xff\xc3\xa9\", t = \"ab\" }\n");
}

TEST(an_enumeration_shows_every_label_that_fits)
{
	assert_reads(LITTLE("enum : i8 { low = -2 ... 0, \"a b\", odd = 1 ... 1, } v[3];"),
		     DATA("\xff\1\7"),
		     "e: { v = [ [0] = ( \"low\" : container = -1 ), "
		     "[1] = ( \"a b\", \"odd\" : container = 1 ), "
		     "[2] = ( <unknown> : container = 7 ) ] }\n");
}

TEST(a_label_with_several_ranges_shows_once)
{
	assert_reads(LITTLE("enum : u8 { a = 5, b = 0 ... 3, a = 0 ... 2, a = 1 } v;"), DATA("\1"),
		     "e: { v = ( \"a\", \"b\" : container = 1 ) }\n");
}

TEST(the_first_dimension_is_the_outermost)
{
	assert_reads(LITTLE("u8 n; u8 m[n][1];"), DATA("\2\7\10"),
		     "e: { n = 2, m = [ [0] = [ [0] = 7 ], [1] = [ [0] = 8 ] ] }\n");
}

TEST(an_empty_array_still_aligns)
{
	assert_reads(LITTLE("u8 a; integer { size = 8; align = 16; } b[0]; u8 c;"), DATA("\1\2\3"),
		     "e: { a = 1, b = [ ], c = 3 }\n");
}

TEST(a_length_is_the_nearest_field_of_its_name)
{
	assert_reads(LITTLE("u8 n; struct { u8 a[n]; u8 n; u8 b[n]; u8 c[event.fields.n]; } s;"),
		     DATA("\1\5\0\6"),
		     "e: { n = 1, s = { a = [ [0] = 5 ], n = 0, b = [ ], c = [ [0] = 6 ] } }\n");
}

TEST(a_length_may_come_from_any_earlier_scope)
{
	assert_reads(
		TSDL_START(
			"le") "env { size = 1; };"
			      "stream { packet.context := struct { u8 _p; };"
			      "  event.header := struct { u8 h; }; event.context := struct { u8 c; }; };" EVENT(
				      "u8 a[stream.packet.context._p]; u8 b[stream.event.header.h];"
				      "u8 d[c]; u8 f[env.size];"),
		DATA("\1"
		     "\0\1\5\6\7"
		     "\1\0\5\6\7"),
		"e: { p = 1 }, { c = 1 }, { a = [ [0] = 5 ], b = [ ], d = [ [0] = 6 ], "
		"f = [ [0] = 7 ] }\n"
		"e: { p = 1 }, { c = 0 }, { a = [ [0] = 5 ], b = [ [0] = 6 ], d = [ ], "
		"f = [ [0] = 7 ] }\n");
}

TEST(a_named_variant_takes_its_selector_where_it_is_used)
{
	assert_reads(TSDL_START("le") "variant either { u8 _number; string text; };" EVENT(
			     "enum : u8 { number, text } tag; variant either <tag> v;"),
		     DATA("\1hi\0\0\7"),
		     "e: { tag = ( \"text\" : container = 1 ), v = { \"hi\" } }\n"
		     "e: { tag = ( \"number\" : container = 0 ), v = { 7 } }\n");
}

TEST(names_of_types_have_scopes_and_several_words)
{
	assert_reads(TSDL_START("be") "typealias u16 := unsigned long; typedef u8 pair[2];" EVENT(
			     "struct { typedef u8 u16; u16 a; } s; u16 b; const unsigned long c;"
			     "pair p, q;"),
		     DATA("\1\0\2\0\3\4\5\6\7"),
		     "e: { s = { a = 1 }, b = 2, c = 3, p = [ [0] = 4, [1] = 5 ], "
		     "q = [ [0] = 6, [1] = 7 ] }\n");
}

TEST(metadata_reads_as_an_editor_saves_it)
{
	assert_reads(
		"\xef\xbb\xbf\r\n/* CTF 1.8 */\r\n// note\r\n" TSDL_START(
			"le") "\r\nevent { name = \"a\\x41\\101\\\"\"; id = 0x0UL; fields := struct { u8 v; }; };",
		DATA("\7"), "aAA\": { v = 7 }\n");
}

TEST(metadata_may_be_split_anywhere_into_packets)
{
	struct text whole = TEXT(LITTLE("u8 v;"));

	for (int big_endian = 0; big_endian < 2; big_endian++) {
		AUTO_READING reading = { 0 };
		AUTO_BUFFER file = { 0 };
		struct bytes stream = DATA("\7");

		for (size_t done = 0; done < whole.length; done += 50) {
			struct bytes part = bytes_slice(bytes_of_text(whole), done, 50);

			buffer_uint(&file, 0x75d11d57, 4, big_endian);
			buffer_repeat(&file, 'u', 20);
			buffer_uint(&file, (37 + part.size) * 8, 4, big_endian);
			buffer_uint(&file, (37 + part.size + 3) * 8, 4, big_endian);
			buffer_bytes(&file, DATA("\0\0\0\1\10"));
			buffer_bytes(&file, part);
			buffer_string(&file, "pad");
		}
		read_streams(&reading, buffer_as_bytes(&file), &stream, 1);
		assert_buffer_is(&reading.text, "e: { v = 7 }\n");
		file.length -= 4;
		read_streams(&reading, buffer_as_bytes(&file), &stream, 1);
		assert_says(&reading, "the file ends within a packet");
	}
}

TEST(errors_give_the_line_or_the_field)
{
	assert_refused(LITTLE("\nu7 a;"), "metadata: line 3: the type 'u7' has not been declared");
	assert_refused(LITTLE("u8 a u8 b;"), "line 2");
	assert_refused(TSDL_START("le") "event { name", "the file ends where '=' should be");
	assert_refused("event { name = e; };", "byte_order");
	assert_refused(LITTLE("integer { size = 65; } a;"), "1 to 64 bits");
	assert_refused(LITTLE("integer { size = 8; align = 3; } a;"), "power of two");
	assert_refused(LITTLE("u8 a[n]; u8 n;"), "event 'e': field 'a': it depends on 'n'");
	assert_refused(LITTLE("u8 t; variant <t> { u8 a; } v;"), "not an enumeration");
	assert_refused(LITTLE("u8 a;") EVENT("u8 b;"), "has its id, 0");
}

TEST(types_past_the_limits_are_refused)
{
	AUTO_BUFFER metadata = { 0 };

	buffer_string(&metadata, TSDL_START("le"));
	for (int i = 0; i < 1000; i++)
		buffer_string(&metadata, "struct {");
	assert_refused(buffer_terminate(&metadata), "nested more than 64 deep");

	metadata.length = 0;
	buffer_string(&metadata, TSDL_START("le") "typedef u8 t0;");
	for (int i = 0; i < 40; i++)
		buffer_printf(&metadata, "typedef struct { t%d a, b; } t%d;", i, i + 1);
	buffer_string(&metadata, EVENT("t40 all;"));
	assert_refused(buffer_terminate(&metadata), "more than 1048576 fields");
}

RUN_TESTS(cmocka_unit_test(bit_fields_fill_bytes_from_the_end_that_the_byte_order_starts_at),
	  cmocka_unit_test(numbers_of_every_width_read_at_every_offset),
	  cmocka_unit_test(a_field_may_have_its_own_byte_order),
	  cmocka_unit_test(integers_show_in_their_bases), cmocka_unit_test(reals_of_each_width),
	  cmocka_unit_test(strings_stay_on_their_line),
	  cmocka_unit_test(an_enumeration_shows_every_label_that_fits),
	  cmocka_unit_test(a_label_with_several_ranges_shows_once),
	  cmocka_unit_test(the_first_dimension_is_the_outermost),
	  cmocka_unit_test(an_empty_array_still_aligns),
	  cmocka_unit_test(a_length_is_the_nearest_field_of_its_name),
	  cmocka_unit_test(a_length_may_come_from_any_earlier_scope),
	  cmocka_unit_test(a_named_variant_takes_its_selector_where_it_is_used),
	  cmocka_unit_test(names_of_types_have_scopes_and_several_words),
	  cmocka_unit_test(metadata_reads_as_an_editor_saves_it),
	  cmocka_unit_test(metadata_may_be_split_anywhere_into_packets),
	  cmocka_unit_test(errors_give_the_line_or_the_field),
	  cmocka_unit_test(types_past_the_limits_are_refused))
