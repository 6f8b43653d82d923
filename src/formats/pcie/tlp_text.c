#include "formats/pcie/tlp_text.h"

#include "base/text.h"

bool text_consume_device(struct text *text, int64_t *ret_domain, unsigned *ret_id)
{
	struct text rest = *text;
	uint64_t parts[3], function;
	size_t count = 0;

	do {
		if (count == ARRAY_LENGTH(parts) ||
		    !text_consume_unsigned(&rest, 16, &parts[count++]))
			return false;
	} while (text_consume(&rest, TEXT(":")));
	if (count < 2 || !text_consume(&rest, TEXT(".")) || !rest.length)
		return false;
	uint64_t bus = parts[count - 2], device = parts[count - 1];
	size_t left = rest.length;

	// The function has one digit, which tells a device from a time of day.
	if (!text_consume_unsigned(&rest, 16, &function) || left - rest.length != 1 ||
	    function > 7 || device > 0x1f || bus > 0xff || parts[0] > UINT32_MAX)
		return false;
	*ret_domain = count == 3 ? (int64_t)parts[0] : -1;
	*ret_id = (unsigned)(bus << 8 | device << 3 | function);
	*text = rest;
	return true;
}

char *put_header_words(char *to, const uint32_t *words, size_t count)
{
	for (size_t i = 0; i < count; i++)
		to = PUT(put_fixed_hex(to, words[i], 8), " ");
	return to - 1;
}

static char *put_byte_count(char *to, unsigned count)
{
	return PUT(put_unsigned(to, count), " bytes") - (count == 1);
}

char *put_tlp_span(char *to, const struct tlp *tlp)
{
	struct tlp_span span = tlp_span(tlp);

	if (span.enabled != span.extent)
		to = PUT(put_unsigned(to, span.enabled), " of ");
	to = put_byte_count(to, span.extent);
	if (tlp_is(tlp, TLP_CONFIG))
		return put_device(PUT(put_hex(PUT(to, " at offset 0x"), span.start), " of "),
				  tlp_target(tlp));
	return put_hex(PUT(to, " at 0x"), span.start);
}

static char *put_request(char *to, const struct tlp *tlp, unsigned problems)
{
	struct tlp_span span = tlp_span(tlp);

	to = put_tlp_span(PUT(to, ", "), tlp);
	if (span.enabled != span.extent || problems >> TLP_BAD_BYTE_ENABLES & 1) {
		to = put_hex(PUT(to, ", byte enables first 0x"), tlp_first_enables(tlp));
		to = put_hex(PUT(to, " last 0x"), tlp_last_enables(tlp));
	}
	if (tlp->kind != TLP_MWR)
		to = put_unsigned(PUT(to, ", tag "), tlp_tag(tlp));
	if (tlp_has_hints(tlp) && tlp_is(tlp, TLP_MEMORY)) {
		unsigned steering_tag = tlp->kind == TLP_MWR ? tlp_tag(tlp) : tlp->dw[1];

		to = put_unsigned(PUT(to, ", hint "), tlp_processing_hint(tlp));
		to = put_hex(PUT(to, ", steering tag 0x"), steering_tag & 0xff);
	}
	return to;
}

static char *put_completion(char *to, const struct tlp *tlp)
{
	to = put_device(PUT(to, " to "), tlp_requester(tlp));
	to = put_unsigned(PUT(to, ", tag "), tlp_tag(tlp));
	to = put_text(PUT(to, ", "), tlp_status_meaning(tlp_status(tlp)));
	if (tlp_has_payload(tlp))
		to = put_byte_count(PUT(to, ", "), tlp_completed_bytes(tlp));
	if (!tlp_is_last_completion(tlp))
		to = PUT(
			put_unsigned(PUT(to, ", "), tlp_byte_count(tlp) - tlp_completed_bytes(tlp)),
			" to come");
	return tlp_is_count_modified(tlp) ? PUT(to, ", byte count modified") : to;
}

// One half of a latency tolerance report.
static char *put_tolerance(char *to, uint32_t half)
{
	uint64_t scale = bits_at(half, 10, 3);

	if (!bits_at(half, 15, 1))
		return PUT(to, "no requirement");
	if (scale > 5)
		return PUT(to, "with a reserved scale");
	return PUT(put_unsigned(to, low_bits(half, 10) << 5 * scale), " ns");
}

static char *put_route(char *to, const struct tlp *tlp)
{
	switch (tlp_route(tlp)) {
	case TLP_ROUTE_TO_ROOT:
		return PUT(to, " to the root complex");
	case TLP_ROUTE_BY_ADDRESS:
		return put_hex(PUT(to, " to address 0x"), tlp_address(tlp));
	case TLP_ROUTE_BY_ID:
		return put_device(PUT(to, " to "), tlp_target(tlp));
	case TLP_ROUTE_BROADCAST:
		return PUT(to, " to all below");
	case TLP_ROUTE_LOCAL:
		return PUT(to, " to its link partner");
	default:
		return PUT(to, " gathered to the root complex");
	}
}

static char *put_message(char *to, const struct tlp *tlp)
{
	unsigned code = tlp_message_code(tlp);
	struct text name = tlp_message_name(code);

	to = PUT(put_route(to, tlp), ", ");
	to = name.length ? put_text(to, name) : put_fixed_hex(PUT(to, "code 0x"), code, 2);
	if (code == TLP_LTR) {
		to = put_tolerance(PUT(to, ", snoop "), tlp->dw[3]);
		to = put_tolerance(PUT(to, ", no-snoop "), tlp->dw[3] >> 16);
	} else if (code == TLP_VENDOR_DEFINED_0 || code == TLP_VENDOR_DEFINED_1) {
		to = put_fixed_hex(PUT(to, ", vendor 0x"), tlp_vendor(tlp), 4);
	}
	return tlp_has_payload(tlp) ? put_byte_count(PUT(to, ", "), tlp_bytes(tlp)) : to;
}

static char *put_prefix(char *to, const struct tlp *tlp)
{
	// Sources disagree on which of these bits is which, so they are shown as they are.
	uint64_t pasid_flags = bits_at(tlp->prefix, 20, 4);

	if (!tlp_has_pasid(tlp))
		return put_fixed_hex(PUT(to, ", prefix "), tlp->prefix, 8);
	to = put_hex(PUT(to, ", PASID 0x"), tlp_pasid(tlp));
	return pasid_flags ? put_hex(PUT(to, " with flags 0x"), pasid_flags) : to;
}

// Those that differ from the default.
static char *put_attributes(char *to, const struct tlp *tlp)
{
	static const char *const address_types[] = {
		[TLP_TRANSLATION_REQUEST] = ", translation request",
		[TLP_TRANSLATED] = ", translated",
		[TLP_RESERVED_ADDRESS_TYPE] = ", reserved address type",
	};

	if (tlp->is_abridged)
		return PUT(to, ", attributes unknown");
	if (tlp_traffic_class(tlp))
		to = put_unsigned(PUT(to, ", TC "), tlp_traffic_class(tlp));
	if (tlp_attributes(tlp) & TLP_RELAXED_ORDERING)
		to = PUT(to, ", relaxed ordering");
	if (tlp_attributes(tlp) & TLP_ID_ORDERING)
		to = PUT(to, ", ID-based ordering");
	if (tlp_attributes(tlp) & TLP_NO_SNOOP)
		to = PUT(to, ", no snoop");
	if (tlp_address_type(tlp) && tlp_is(tlp, TLP_MEMORY))
		to = put_text(to, text_of(address_types[tlp_address_type(tlp)]));
	if (tlp_is_lightweight(tlp))
		to = PUT(to, ", lightweight notification");
	if (tlp_has_digest(tlp))
		to = PUT(to, ", ECRC");
	return tlp->prefix ? put_prefix(to, tlp) : to;
}

char *put_tlp_problems(char *to, unsigned problems)
{
	static const char *const names[TLP_PROBLEM_COUNT] = {
		[TLP_UNDEFINED_TYPE] = "malformed: undefined type",
		[TLP_BAD_LENGTH] = "malformed: length not allowed",
		[TLP_BAD_BYTE_ENABLES] = "malformed: byte enables not allowed",
		[TLP_CROSSES_PAGE] = "malformed: crosses a 4 KiB boundary",
		[TLP_NEEDLESS_LONG_ADDRESS] = "malformed: 64-bit header below 4 GiB",
		[TLP_MISALIGNED_ATOMIC] = "malformed: misaligned operand",
		[TLP_BAD_ATTRIBUTES] = "malformed: TC or attributes not allowed",
		[TLP_RESERVED_STATUS] = "malformed: reserved status",
		[TLP_POISONED] = "poisoned",
		[TLP_UNSUPPORTED] = "unsupported request",
		[TLP_ABORTED] = "completer abort",
		[TLP_REPORTS_ERROR] = "error message",
	};

	while (problems) {
		to = put_text(to, text_of(names[__builtin_ctz(problems)]));
		problems &= problems - 1;
		if (problems)
			to = PUT(to, "; ");
	}
	return to;
}

static char *put_defined(char *to, const struct tlp *tlp, unsigned problems)
{
	to = put_device(PUT(to, " from "), tlp_sender(tlp));
	if (tlp_is(tlp, TLP_REQUEST))
		to = put_request(to, tlp, problems);
	else if (tlp_is(tlp, TLP_COMPLETION))
		to = put_completion(to, tlp);
	else
		to = put_message(to, tlp);
	return put_attributes(to, tlp);
}

char *put_tlp_flags(char *to, unsigned problems)
{
	return problems ? PUT(put_tlp_problems(PUT(to, "  ["), problems), "]") : to;
}

char *put_tlp_kind(char *to, enum tlp_kind kind)
{
	char *end = put_spaces(to, sizeof("FetchAdd"));

	put_text(to, tlp_kind_name(kind));
	return end;
}

static char *put_undefined(char *to, const struct tlp *tlp)
{
	to = put_unsigned(PUT(to, " has Fmt "), tlp_fmt(tlp));
	to = put_hex(PUT(to, " and Type 0x"), tlp_type(tlp));
	return tlp_word_is_prefix(tlp->dw[0]) ? PUT(to, ", which start a prefix") : to;
}

char *put_tlp(char *to, const struct tlp *tlp)
{
	unsigned problems = tlp_problems(tlp);

	to = put_text(put_tlp_kind(to, tlp->kind), tlp_kind_meaning(tlp->kind));
	to = tlp->kind == TLP_INVALID ? put_undefined(to, tlp) : put_defined(to, tlp, problems);
	return put_tlp_flags(to, problems);
}
