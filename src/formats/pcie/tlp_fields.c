#include "formats/pcie/tlp_fields.h"

#include "formats/pcie/tlp_text.h"

// clang-format off
#define ALWAYS(label, field_kind, width) { .name = (label), .kind = (field_kind), .bits = (width) }
#define NUMBER(label, width, radix) \
	{ .name = (label), .kind = FIELD_UNSIGNED, .bits = (width), .base = (radix), .is_optional = true }
#define STRING(label) { .name = (label), .kind = FIELD_STRING, .is_optional = true }
// clang-format on

const struct field tlp_fields[TLP_COLUMN_COUNT] = {
	[COLUMN_CHUNK] = ALWAYS("chunk", FIELD_UNSIGNED, 64),
	[COLUMN_OFFSET] = ALWAYS("offset", FIELD_UNSIGNED, 64),
	[COLUMN_ENTRY] = ALWAYS("entry", FIELD_STRING, 0),
	[COLUMN_TIME] = ALWAYS("time", FIELD_UNSIGNED, 32),
	[COLUMN_PREFIX] = STRING("prefix"),
	[COLUMN_PASID] = NUMBER("pasid", 32, 16),
	[COLUMN_SO] = NUMBER("so", 8, 10),
	[COLUMN_WORDS] = ALWAYS("words", FIELD_STRING, 0),
	[COLUMN_KIND] = ALWAYS("kind", FIELD_STRING, 0),
	[COLUMN_FMT] = NUMBER("fmt", 8, 10),
	[COLUMN_TYPE] = NUMBER("type", 8, 16),
	[COLUMN_TC] = NUMBER("tc", 8, 10),
	[COLUMN_ATTR] = NUMBER("attr", 8, 10),
	[COLUMN_LN] = NUMBER("ln", 8, 10),
	[COLUMN_TH] = NUMBER("th", 8, 10),
	[COLUMN_TD] = NUMBER("td", 8, 10),
	[COLUMN_EP] = NUMBER("ep", 8, 10),
	[COLUMN_AT] = NUMBER("at", 8, 10),
	[COLUMN_LENGTH] = NUMBER("length", 16, 10),
	[COLUMN_LENGTH_DW] = NUMBER("length_dw", 16, 10),
	[COLUMN_REQUESTER] = STRING("requester"),
	[COLUMN_TAG] = NUMBER("tag", 16, 10),
	[COLUMN_FIRST_BE] = NUMBER("first_be", 8, 16),
	[COLUMN_LAST_BE] = NUMBER("last_be", 8, 16),
	[COLUMN_ADDRESS] = NUMBER("address", 64, 16),
	[COLUMN_PH] = NUMBER("ph", 8, 10),
	[COLUMN_TARGET] = STRING("target"),
	[COLUMN_CFG_OFFSET] = NUMBER("cfg_offset", 16, 16),
	[COLUMN_COMPLETER] = STRING("completer"),
	[COLUMN_STATUS] = NUMBER("status", 8, 10),
	[COLUMN_BCM] = NUMBER("bcm", 8, 10),
	[COLUMN_BYTE_COUNT] = NUMBER("byte_count", 16, 10),
	[COLUMN_LOWER_ADDR] = NUMBER("lower_addr", 8, 16),
	[COLUMN_MSG_ROUTE] = NUMBER("msg_route", 8, 10),
	[COLUMN_MSG_CODE] = NUMBER("msg_code", 8, 16),
	[COLUMN_MSG_DW2] = NUMBER("msg_dw2", 32, 16),
	[COLUMN_MSG_DW3] = NUMBER("msg_dw3", 32, 16),
	[COLUMN_MSG_NAME] = STRING("msg_name"),
	[COLUMN_BYTES] = NUMBER("bytes", 16, 10),
	[COLUMN_PROBLEMS] = STRING("problems"),
	[COLUMN_ROW] = ALWAYS("row", FIELD_UNSIGNED, 64),
};

static void set_number(struct value *values, enum tlp_column column, uint64_t number)
{
	values[column] = (struct value){ .field = &tlp_fields[column], .number = number };
}

static void set_text(struct value *values, enum tlp_column column, struct text text)
{
	values[column] = (struct value){ .field = &tlp_fields[column],
					 .characters = text.data,
					 .count = text.length };
}

// A string that a put_ function wrote from `start` to `end`.
static void set_copy(struct value *values, enum tlp_column column, struct arena *scratch,
		     const char *start, const char *end)
{
	size_t length = (size_t)(end - start);

	set_text(values, column, (struct text){ arena_copy(scratch, start, length), length });
}

static void set_device(struct value *values, enum tlp_column column, struct arena *scratch,
		       unsigned id)
{
	char text[PUT_SLACK];

	set_copy(values, column, scratch, text, put_device(text, id));
}

static void set_common(struct value *values, const struct tlp *tlp, struct arena *scratch)
{
	set_number(values, COLUMN_FMT, tlp_fmt(tlp));
	set_number(values, COLUMN_TYPE, tlp_type(tlp));
	set_number(values, COLUMN_TH, tlp_has_hints(tlp));
	set_number(values, COLUMN_LENGTH, tlp_raw_length(tlp));
	set_number(values, COLUMN_LENGTH_DW, tlp_length(tlp));
	set_device(values, COLUMN_REQUESTER, scratch, tlp_requester(tlp));
	set_number(values, COLUMN_TAG, tlp_tag(tlp));
	set_number(values, COLUMN_BYTES, tlp_bytes(tlp));
	if (tlp->is_abridged)
		return;
	set_number(values, COLUMN_TC, tlp_traffic_class(tlp));
	set_number(values, COLUMN_ATTR, tlp_attributes(tlp));
	set_number(values, COLUMN_LN, tlp_is_lightweight(tlp));
	set_number(values, COLUMN_TD, tlp_has_digest(tlp));
	set_number(values, COLUMN_EP, tlp_is_poisoned(tlp));
	set_number(values, COLUMN_AT, tlp_address_type(tlp));
}

static void set_request(struct value *values, const struct tlp *tlp, struct arena *scratch)
{
	set_number(values, COLUMN_FIRST_BE, tlp_first_enables(tlp));
	set_number(values, COLUMN_LAST_BE, tlp_last_enables(tlp));
	if (tlp_is(tlp, TLP_CONFIG)) {
		set_device(values, COLUMN_TARGET, scratch, tlp_target(tlp));
		set_number(values, COLUMN_CFG_OFFSET, 4 * tlp_register_number(tlp));
	} else {
		set_number(values, COLUMN_ADDRESS, tlp_address(tlp));
	}
	if (tlp_is(tlp, TLP_MEMORY))
		set_number(values, COLUMN_PH, tlp_processing_hint(tlp));
}

static void set_completion(struct value *values, const struct tlp *tlp, struct arena *scratch)
{
	set_device(values, COLUMN_COMPLETER, scratch, tlp_sender(tlp));
	set_number(values, COLUMN_STATUS, tlp_status(tlp));
	set_number(values, COLUMN_BCM, tlp_is_count_modified(tlp));
	set_number(values, COLUMN_BYTE_COUNT, tlp_byte_count(tlp));
	set_number(values, COLUMN_LOWER_ADDR, tlp_lower_address(tlp));
}

static void set_message(struct value *values, const struct tlp *tlp)
{
	struct text name = tlp_message_name(tlp_message_code(tlp));

	set_number(values, COLUMN_MSG_ROUTE, tlp_route(tlp));
	set_number(values, COLUMN_MSG_CODE, tlp_message_code(tlp));
	set_number(values, COLUMN_MSG_DW2, tlp->dw[2]);
	set_number(values, COLUMN_MSG_DW3, tlp->dw[3]);
	if (name.length)
		set_text(values, COLUMN_MSG_NAME, name);
}

void tlp_values(const struct tlp *tlp, struct arena *scratch, struct value *values)
{
	char text[TLP_TEXT_MAX_LENGTH];
	unsigned problems = tlp_problems(tlp);

	memset(values, 0, TLP_COLUMN_COUNT * sizeof(*values));
	set_text(values, COLUMN_KIND, tlp_kind_name(tlp->kind));
	if (tlp->prefix)
		set_copy(values, COLUMN_PREFIX, scratch, text, put_fixed_hex(text, tlp->prefix, 8));
	if (tlp_has_pasid(tlp))
		set_number(values, COLUMN_PASID, tlp_pasid(tlp));
	if (problems)
		set_copy(values, COLUMN_PROBLEMS, scratch, text, put_tlp_problems(text, problems));
	if (tlp->kind == TLP_INVALID)
		return;
	set_common(values, tlp, scratch);
	if (tlp_is(tlp, TLP_REQUEST))
		set_request(values, tlp, scratch);
	else if (tlp_is(tlp, TLP_COMPLETION))
		set_completion(values, tlp, scratch);
	else
		set_message(values, tlp);
}

void ptt_entry_values(const struct ptt_entry *entry, struct ptt_place place, struct arena *scratch,
		      struct value *values)
{
	char text[TLP_TEXT_MAX_LENGTH];

	tlp_values(&entry->tlp, scratch, values);
	set_number(values, COLUMN_ROW, place.row);
	set_number(values, COLUMN_CHUNK, place.chunk);
	set_number(values, COLUMN_OFFSET, place.offset);
	set_text(values, COLUMN_ENTRY, entry->tlp.is_abridged ? TEXT("4dw") : TEXT("8dw"));
	set_number(values, COLUMN_TIME, entry->time);
	set_copy(values, COLUMN_WORDS, scratch, text,
		 put_header_words(text, entry->words, TLP_HEADER_WORDS));
	if (entry->tlp.is_abridged)
		set_number(values, COLUMN_SO, ptt_summary_of(entry->words[0]).so);
	else if (!entry->tlp.prefix)
		set_text(values, COLUMN_PREFIX, TEXT("00000000"));
}
