#include "testing.h"

#include "formats/pcie/ptt_entry.h"
#include "formats/pcie/tlp_text.h"

// A packet as a sender thinks of it. The encoder shares no table or accessor with the decoder.
struct described {
	enum tlp_kind kind;
	unsigned first_byte, traffic_class, attributes, hints, poisoned, length;
	unsigned requester, tag, other_device, first_enables, last_enables, hint, offset;
	unsigned status, byte_count, lower_address, code;
	uint64_t address;
};

static const struct {
	enum tlp_kind kind;
	unsigned first_byte;
	char layout; // memory, I/O, configuration, answer or note
} kinds[] = {
	{ TLP_MRD, 0x00, 'm' },    { TLP_MRDLK, 0x01, 'm' },    { TLP_MWR, 0x40, 'm' },
	{ TLP_DMWR, 0x5b, 'm' },   { TLP_FETCHADD, 0x4c, 'm' }, { TLP_SWAP, 0x4d, 'm' },
	{ TLP_CAS, 0x4e, 'm' },    { TLP_IORD, 0x02, 'i' },     { TLP_IOWR, 0x42, 'i' },
	{ TLP_CFGRD0, 0x04, 'c' }, { TLP_CFGWR0, 0x44, 'c' },   { TLP_CFGRD1, 0x05, 'c' },
	{ TLP_CFGWR1, 0x45, 'c' }, { TLP_CPL, 0x0a, 'a' },      { TLP_CPLD, 0x4a, 'a' },
	{ TLP_CPLLK, 0x0b, 'a' },  { TLP_CPLDLK, 0x4b, 'a' },   { TLP_MSG, 0x30, 'n' },
	{ TLP_MSGD, 0x70, 'n' },
};

static unsigned random_bits(uint64_t *seed, unsigned width)
{
	return (unsigned)low_bits(random_next(seed), width);
}

static struct described describe_any(uint64_t *seed, size_t index)
{
	struct described p = { .kind = kinds[index].kind, .first_byte = kinds[index].first_byte };
	bool is_long = kinds[index].layout == 'm' && random_bits(seed, 1);

	p.first_byte |= is_long ? 0x20 : 0;
	p.first_byte |= kinds[index].layout == 'n' ? (unsigned)random_below(seed, 6) : 0;
	p.address = low_bits(random_next(seed), is_long ? 64 : 32) / 4 * 4;
	p.traffic_class = random_bits(seed, 3);
	p.attributes = random_bits(seed, 3);
	p.hints = random_bits(seed, 1);
	p.poisoned = random_bits(seed, 1);
	p.length = 1 + random_bits(seed, 1 + (unsigned)random_below(seed, 10));
	p.length = p.first_byte & 0x40 || strchr("mic", kinds[index].layout) ? p.length : 0;
	p.requester = random_bits(seed, 16);
	p.tag = random_bits(seed, 10);
	p.other_device = random_bits(seed, 16);
	p.first_enables = random_bits(seed, 4);
	p.last_enables = random_bits(seed, 4);
	p.hint = random_bits(seed, 2);
	p.offset = 4 * random_bits(seed, 10);
	p.status = random_bits(seed, 3);
	p.byte_count = 1 + random_bits(seed, 12);
	p.lower_address = random_bits(seed, 7);
	p.code = random_bits(seed, 8);
	return p;
}

static void encode(const struct described *p, char layout, uint32_t dw[4])
{
	uint32_t transaction = p->requester << 16 | p->tag % 256 << 8;

	dw[0] = p->first_byte << 24 | p->tag / 512 << 23 | p->traffic_class << 20 |
		p->tag / 256 % 2 << 19 | p->attributes / 4 << 18 | p->hints << 16 |
		p->poisoned << 14 | p->attributes % 4 << 12 | p->length % 1024;
	dw[1] = transaction | (layout == 'n' ? p->code : p->last_enables << 4 | p->first_enables);
	dw[2] = p->other_device << 16 | p->offset;
	dw[3] = 0xdeadbeef; // logs have junk after a short header
	if (layout == 'a') {
		dw[1] = p->other_device << 16 | p->status << 13 | p->byte_count % 4096;
		dw[2] = transaction | p->lower_address;
	} else if (layout == 'm' || layout == 'i') {
		dw[2] = (uint32_t)(p->address >> 32);
		dw[p->first_byte & 0x20 ? 3 : 2] = (uint32_t)p->address | p->hint;
	}
}

static void assert_decodes_as(const struct tlp *tlp, const struct described *p, char layout)
{
	assert_int_equal(tlp->kind, p->kind);
	assert_int_equal(tlp_requester(tlp), p->requester);
	assert_int_equal(tlp_tag(tlp), p->tag);
	assert_int_equal(tlp_length(tlp), p->length);
	assert_int_equal(tlp_has_hints(tlp), p->hints);
	if (!tlp->is_abridged) {
		assert_int_equal(tlp_traffic_class(tlp), p->traffic_class);
		assert_int_equal(tlp_attributes(tlp), p->attributes);
		assert_int_equal(tlp_problems(tlp) >> TLP_POISONED & 1, p->poisoned);
	}
	if (layout == 'a') {
		assert_int_equal(tlp_sender(tlp), p->other_device);
		assert_int_equal(tlp_status(tlp), p->status);
		assert_int_equal(tlp_byte_count(tlp), p->byte_count);
		assert_int_equal(tlp_lower_address(tlp), p->lower_address);
	} else if (layout == 'n') {
		assert_int_equal(tlp_message_code(tlp), p->code);
		assert_int_equal(tlp_route(tlp), p->first_byte % 8);
	} else if (layout == 'c') {
		assert_int_equal(tlp_target(tlp), p->other_device);
		assert_int_equal(4 * tlp_register_number(tlp), p->offset);
	} else {
		assert_int_equal(tlp_address(tlp), p->address);
		assert_int_equal(tlp_processing_hint(tlp), p->hint);
		assert_int_equal(tlp_first_enables(tlp), p->first_enables);
		assert_int_equal(tlp_last_enables(tlp), p->last_enables);
	}
}

TEST(every_kind_survives_encoding_and_both_entry_formats)
{
	uint64_t seed = 1;

	assert_int_equal(ARRAY_LENGTH(kinds), TLP_KIND_COUNT - 1);
	for (size_t round = 0; round < 500 * ARRAY_LENGTH(kinds); round++) {
		size_t index = round % ARRAY_LENGTH(kinds);
		struct described p = describe_any(&seed, index);
		char text[TLP_TEXT_MAX_LENGTH];
		uint32_t dw[4];

		encode(&p, kinds[index].layout, dw);
		struct ptt_entry entry = ptt_entry_from_8dw(dw, 0x91ffffff, 0, false);

		assert_decodes_as(&entry.tlp, &p, kinds[index].layout);
		assert_in_range(put_tlp(text, &entry.tlp) - text, 20, TLP_TEXT_MAX_LENGTH - 128);

		dw[0] = p.first_byte << 25 | p.tag / 256 << 23 | p.hints << 22 |
			p.length % 1024 << 11 | p.offset / 2;
		entry = ptt_entry_from_4dw(dw, false);
		assert_decodes_as(&entry.tlp, &p, kinds[index].layout);
		assert_int_equal(entry.time, p.offset / 2);
	}
}

TEST(no_other_first_byte_is_a_packet)
{
	size_t defined = 0;

	for (uint32_t byte = 0; byte < 256; byte++)
		defined += tlp_decode(byte << 24, 0, 0, 0).kind != TLP_INVALID;
	assert_int_equal(defined, 7 * 2 + 10 + 2 * 6);
}

TEST(spans_agree_with_counting_byte_by_byte)
{
	for (uint32_t length = 1; length <= 4; length++) {
		for (uint32_t enables = 0; enables < 256; enables++) {
			struct tlp tlp = tlp_decode(0x40000000 | length, enables, 0x1000, 0);
			struct tlp_span span = tlp_span(&tlp);
			unsigned count = 0, first = 0, last = 0;

			for (unsigned byte = 0; byte < 4 * length; byte++) {
				unsigned word = byte / 4;
				unsigned mask = !word                ? enables
						: word == length - 1 ? enables >> 4
								     : 15;

				if (mask >> byte % 4 & 1) {
					first = count++ ? first : byte;
					last = byte;
				}
			}
			assert_int_equal(span.enabled, count);
			assert_int_equal(span.start, 0x1000 + first);
			assert_int_equal(span.extent, count ? last - first + 1 : 0);
		}
	}
}

static void assert_reads(const char *expected, uint32_t dw0, uint32_t dw1, uint32_t dw2,
			 uint32_t dw3)
{
	struct tlp tlp = tlp_decode(dw0, dw1, dw2, dw3);
	char text[TLP_TEXT_MAX_LENGTH];

	*put_tlp(text, &tlp) = '\0';
	assert_string_equal(text, expected);
}

TEST(packets_in_words)
{
	assert_reads(
		"MWr      memory write from 01:00.0, 32 bytes at 0x820ab44e710, relaxed ordering",
		0x60002008, 0x010002ff, 0x820, 0xab44e710);
	assert_reads(
		"MWr      memory write from ff:1f.7, 2 of 3 bytes at 0x1001, byte enables first "
		"0xa last 0x0",
		0x40000001, 0xffff000a, 0x1000, 0);
	assert_reads(
		"MRd      memory read from 01:00.0, 4 bytes at 0x1000, tag 7, hint 2, steering "
		"tag 0x31",
		0x00010001, 0x01000731, 0x1002, 0);
	assert_reads("CfgRd0   configuration read from 00:04.0, 1 byte at offset 0x106 of 05:00.1, "
		     "tag 10",
		     0x04000001, 0x00200a04, 0x05010104, 0);
	assert_reads("CplD     completion from 00:10.0 to 01:00.0, tag 612, success, 63 bytes, 449 "
		     "to come",
		     0x4a800010, 0x00800200, 0x01006441, 0);
	assert_reads("Msg      message from 01:00.0 to its link partner, LTR, snoop 71680 ns, "
		     "no-snoop no requirement",
		     0x34000000, 0x01000010, 0, 0x8846);
	assert_reads("Msg      message from 01:00.0 to 02:00.0, code 0x99", 0x32000000, 0x01000099,
		     0x02000000, 0);
	assert_reads("invalid  no packet type has Fmt 0 and Type 0xf  [malformed: undefined type]",
		     0x0f000001, 0, 0, 0);
}

TEST(problems_are_found)
{
	static const struct {
		uint32_t dw[4];
		int problem;
	} cases[] = {
		{ { 0x00000000, 0xff, 0x1000 }, -1 },
		{ { 0x00000000, 0xff, 0x1004 }, TLP_CROSSES_PAGE },
		{ { 0x00000402, 0xff, 0x1ffc }, -1 }, // a translation request
		{ { 0x20000001, 0x0f, 0, 0x1000 }, TLP_NEEDLESS_LONG_ADDRESS },
		{ { 0x40000001, 0x00, 0x1000 }, -1 }, // zero length
		{ { 0x40000001, 0xff, 0x1000 }, TLP_BAD_BYTE_ENABLES },
		{ { 0x40000002, 0x0f, 0x1000 }, TLP_BAD_BYTE_ENABLES },
		{ { 0x40000002, 0x55, 0x1000 }, -1 },
		{ { 0x40000002, 0x55, 0x1004 }, TLP_BAD_BYTE_ENABLES },
		{ { 0x40000003, 0x3c, 0x1000 }, -1 },
		{ { 0x40004001, 0x0f, 0x1000 }, TLP_POISONED },
		{ { 0x04000002, 0xff, 0 }, TLP_BAD_LENGTH },
		{ { 0x02100001, 0x0f, 0 }, TLP_BAD_ATTRIBUTES },
		{ { 0x4c000004, 0, 0x1000 }, TLP_BAD_LENGTH },
		{ { 0x4e000008, 0, 0x1010 }, -1 },
		{ { 0x4e000008, 0, 0x1008 }, TLP_MISALIGNED_ATOMIC },
		{ { 0x0a000000, 0x2004, 0 }, TLP_UNSUPPORTED },
		{ { 0x0a000000, 0x4004, 0 }, -1 }, // retry
		{ { 0x0a000000, 0x8004, 0 }, TLP_ABORTED },
		{ { 0x0a000000, 0xe004, 0 }, TLP_RESERVED_STATUS },
		{ { 0x30000000, 0x33, 0 }, TLP_REPORTS_ERROR },
	};

	for (size_t i = 0; i < ARRAY_LENGTH(cases); i++) {
		const uint32_t *dw = cases[i].dw;
		struct tlp tlp = tlp_decode(dw[0], dw[1], dw[2], dw[3]);

		if (tlp_problems(&tlp) != (cases[i].problem < 0 ? 0 : 1U << cases[i].problem))
			fail_msg("case %zu has problems %#x", i, tlp_problems(&tlp));
	}
}

TEST(the_published_4dw_entry)
{
	static const uint8_t bytes[] = { 0x68, 0x87, 0x20, 0x94, 0x40, 0, 0, 0,
					 0x40, 0,    1,    0x51, 0,    0, 0, 0 };
	struct ptt_entry entry;
	char text[TLP_TEXT_MAX_LENGTH];

	assert_int_equal(ptt_entry_read(bytes, (struct ptt_setup){ 0 }, &entry), PTT_PACKET);
	assert_int_equal(entry.time, 0x768);
	*put_tlp(text, &entry.tlp) = '\0';
	assert_string_equal(text, "CplD     completion from 00:00.0 to 51:00.1, tag 0, success, "
				  "64 bytes, attributes unknown");
}

RUN_TESTS(cmocka_unit_test(every_kind_survives_encoding_and_both_entry_formats),
	  cmocka_unit_test(no_other_first_byte_is_a_packet),
	  cmocka_unit_test(spans_agree_with_counting_byte_by_byte),
	  cmocka_unit_test(packets_in_words), cmocka_unit_test(problems_are_found),
	  cmocka_unit_test(the_published_4dw_entry))
