// The header of a PCIe transaction layer packet (TLP), in non-flit mode, whatever logged it.
//
// A header keeps its words, and each field is taken out where it is used, so a loop over millions
// of packets pays only for the fields that it reads.
#pragma once

#include "base/bytes.h"

enum tlp_kind {
	TLP_INVALID, // Fmt and Type name no packet
	TLP_MRD,
	TLP_MRDLK,
	TLP_MWR,
	TLP_DMWR,
	TLP_FETCHADD,
	TLP_SWAP,
	TLP_CAS,
	TLP_IORD,
	TLP_IOWR,
	TLP_CFGRD0,
	TLP_CFGWR0,
	TLP_CFGRD1,
	TLP_CFGWR1,
	TLP_CPL,
	TLP_CPLD,
	TLP_CPLLK,
	TLP_CPLDLK,
	TLP_MSG,
	TLP_MSGD,
	TLP_KIND_COUNT,
};

// Sets of kinds.
#define TLP_RANGE(first, last) ((2U << (last)) - (1U << (first)))
#define TLP_ONLY(kind) (1U << (kind))
#define TLP_MEMORY TLP_RANGE(TLP_MRD, TLP_CAS)
#define TLP_ATOMIC TLP_RANGE(TLP_FETCHADD, TLP_CAS)
#define TLP_IO TLP_RANGE(TLP_IORD, TLP_IOWR)
#define TLP_CONFIG TLP_RANGE(TLP_CFGRD0, TLP_CFGWR1)
#define TLP_COMPLETION TLP_RANGE(TLP_CPL, TLP_CPLDLK)
#define TLP_MESSAGE TLP_RANGE(TLP_MSG, TLP_MSGD)
#define TLP_ADDRESSED (TLP_MEMORY | TLP_IO)
#define TLP_REQUEST (TLP_ADDRESSED | TLP_CONFIG)
#define TLP_POSTED (TLP_ONLY(TLP_MWR) | TLP_MESSAGE)
#define TLP_NON_POSTED (TLP_REQUEST & ~TLP_POSTED)

enum tlp_status {
	TLP_SUCCESS = 0,
	TLP_UNSUPPORTED_REQUEST = 1,
	TLP_RETRY = 2,
	TLP_COMPLETER_ABORT = 4,
};

enum tlp_route {
	TLP_ROUTE_TO_ROOT,
	TLP_ROUTE_BY_ADDRESS,
	TLP_ROUTE_BY_ID,
	TLP_ROUTE_BROADCAST,
	TLP_ROUTE_LOCAL,
	TLP_ROUTE_GATHERED,
};

enum tlp_address_type {
	TLP_UNTRANSLATED,
	TLP_TRANSLATION_REQUEST,
	TLP_TRANSLATED,
	TLP_RESERVED_ADDRESS_TYPE,
};

enum tlp_attribute {
	TLP_NO_SNOOP = 1,
	TLP_RELAXED_ORDERING = 2,
	TLP_ID_ORDERING = 4,
};

// The message codes whose meaning goes beyond a name.
enum tlp_message_code {
	TLP_LTR = 0x10,
	TLP_ERR_COR = 0x30,
	TLP_ERR_NONFATAL = 0x31,
	TLP_ERR_FATAL = 0x33,
	TLP_VENDOR_DEFINED_0 = 0x7e,
	TLP_VENDOR_DEFINED_1 = 0x7f,
};

#define TLP_HEADER_WORDS 4
#define TLP_TAG_BITS 10
#define TLP_PASID_PREFIX 0x91

struct tlp {
	uint32_t dw[TLP_HEADER_WORDS]; // with Fmt in the top bits of the first
	uint32_t prefix;               // 0 if it has none
	enum tlp_kind kind;
	// TC, Attr, LN, TD, EP, AT and the prefix were not logged. They read as 0 but are unknown.
	bool is_abridged;
};

// Indexed by Fmt and Type.
extern const uint8_t tlp_kind_by_first_byte[256];

ALWAYS_INLINE struct tlp tlp_decode(uint32_t dw0, uint32_t dw1, uint32_t dw2, uint32_t dw3)
{
	return (struct tlp){ .dw = { dw0, dw1, dw2, dw3 },
			     .kind = (enum tlp_kind)tlp_kind_by_first_byte[dw0 >> 24] };
}

ALWAYS_INLINE bool tlp_is(const struct tlp *tlp, unsigned kinds)
{
	// A set without gaps is tested as a range, which lets the compiler rule out other tests.
	unsigned first = (unsigned)__builtin_ctz(kinds), run = kinds >> first;

	if (__builtin_constant_p(kinds) && !(run & (run + 1)))
		return tlp->kind - first < (unsigned)__builtin_popcount(run);
	return kinds >> tlp->kind & 1;
}

static inline bool tlp_word_is_prefix(uint32_t word)
{
	return word >> 29 == 4;
}

#define TLP_FIELD(name, word, shift, width)                            \
	ALWAYS_INLINE unsigned tlp_##name(const struct tlp *tlp)       \
	{                                                              \
		return (unsigned)bits_at(tlp->dw[word], shift, width); \
	}

// Of every kind.
TLP_FIELD(fmt, 0, 29, 3)
TLP_FIELD(has_payload, 0, 30, 1)
TLP_FIELD(has_four_words, 0, 29, 1)
TLP_FIELD(type, 0, 24, 5)
TLP_FIELD(traffic_class, 0, 20, 3)
TLP_FIELD(is_lightweight, 0, 17, 1)
TLP_FIELD(has_hints, 0, 16, 1)
TLP_FIELD(has_digest, 0, 15, 1)
TLP_FIELD(is_poisoned, 0, 14, 1)
TLP_FIELD(address_type, 0, 10, 2)
TLP_FIELD(raw_length, 0, 0, 10)
TLP_FIELD(sender, 1, 16, 16) // the completer of a completion; else the requester
// Of requests.
TLP_FIELD(last_enables, 1, 4, 4)
TLP_FIELD(first_enables, 1, 0, 4)
TLP_FIELD(target, 2, 16, 16) // of a configuration request, or a message routed by ID
TLP_FIELD(register_number, 2, 2, 10)
// Of completions.
TLP_FIELD(status, 1, 13, 3)
TLP_FIELD(is_count_modified, 1, 12, 1)
TLP_FIELD(lower_address, 2, 0, 7)
// Of messages.
TLP_FIELD(route, 0, 24, 3)
TLP_FIELD(message_code, 1, 0, 8)
TLP_FIELD(vendor, 2, 0, 16)

// enum tlp_attribute
ALWAYS_INLINE unsigned tlp_attributes(const struct tlp *tlp)
{
	return (tlp->dw[0] >> 16 & TLP_ID_ORDERING) | (tlp->dw[0] >> 12 & 3);
}

// In words. A field of 0 means 1024, except in the kinds where it is reserved.
ALWAYS_INLINE unsigned tlp_length(const struct tlp *tlp)
{
	unsigned length = tlp_raw_length(tlp);

	return length || tlp_is(tlp, TLP_ONLY(TLP_CPL) | TLP_ONLY(TLP_CPLLK) | TLP_ONLY(TLP_MSG))
		       ? length
		       : 1024;
}

// A completion repeats its request's DW1 in DW2.
ALWAYS_INLINE uint32_t tlp_transaction_word(const struct tlp *tlp)
{
	return tlp_is(tlp, TLP_COMPLETION) ? tlp->dw[2] : tlp->dw[1];
}

ALWAYS_INLINE unsigned tlp_requester(const struct tlp *tlp)
{
	return tlp_transaction_word(tlp) >> 16;
}

ALWAYS_INLINE unsigned tlp_tag(const struct tlp *tlp)
{
	return (tlp->dw[0] >> 14 & 0x200) | (tlp->dw[0] >> 11 & 0x100) |
	       (tlp_transaction_word(tlp) >> 8 & 0xff);
}

// The address, with the processing hint in its two low bits.
ALWAYS_INLINE uint64_t tlp_address_words(const struct tlp *tlp)
{
	return tlp_has_four_words(tlp) ? (uint64_t)tlp->dw[2] << 32 | tlp->dw[3] : tlp->dw[2];
}

ALWAYS_INLINE uint64_t tlp_address(const struct tlp *tlp)
{
	return tlp_address_words(tlp) & ~UINT64_C(3);
}

ALWAYS_INLINE unsigned tlp_processing_hint(const struct tlp *tlp)
{
	return tlp_address_words(tlp) & 3;
}

// What remains of the request, this completion included.
ALWAYS_INLINE unsigned tlp_byte_count(const struct tlp *tlp)
{
	return ((tlp->dw[1] - 1) & 0xfff) + 1;
}

ALWAYS_INLINE unsigned tlp_completed_bytes(const struct tlp *tlp)
{
	unsigned room = 4 * tlp_length(tlp) - (tlp_lower_address(tlp) & 3);

	return tlp_has_payload(tlp) ? MIN(room, tlp_byte_count(tlp)) : 0;
}

ALWAYS_INLINE bool tlp_is_last_completion(const struct tlp *tlp)
{
	return !tlp_has_payload(tlp) || tlp_status(tlp) != TLP_SUCCESS ||
	       tlp_completed_bytes(tlp) == tlp_byte_count(tlp);
}

// Atomics have none, and with hints all memory requests but a write keep the steering tag there.
ALWAYS_INLINE bool tlp_has_byte_enables(const struct tlp *tlp)
{
	return tlp_is(tlp, tlp_has_hints(tlp) ? TLP_ONLY(TLP_MWR) | TLP_IO | TLP_CONFIG
					      : TLP_REQUEST & ~TLP_ATOMIC);
}

// The bytes that a request's length and byte enables select.
struct tlp_span {
	uint64_t start;   // an address, or an offset in configuration space
	unsigned extent;  // from the first selected byte to the last
	unsigned enabled; // fewer than `extent` if there are holes
};

ALWAYS_INLINE struct tlp_span tlp_span(const struct tlp *tlp)
{
	// For each value of the four enables: how many are set, and clear at either end.
	static const uint8_t set[] = { 0, 1, 1, 2, 1, 2, 2, 3, 1, 2, 2, 3, 2, 3, 3, 4 };
	static const uint8_t clear_below[] = { 4, 0, 1, 0, 2, 0, 1, 0, 3, 0, 1, 0, 2, 0, 1, 0 };
	static const uint8_t clear_above[] = { 4, 3, 2, 2, 1, 1, 1, 1, 0, 0, 0, 0, 0, 0, 0, 0 };
	uint64_t start = tlp_is(tlp, TLP_CONFIG) ? 4 * tlp_register_number(tlp) : tlp_address(tlp);
	unsigned length = tlp_length(tlp), size = 4 * length;
	unsigned first = tlp_first_enables(tlp), last = length > 1 ? tlp_last_enables(tlp) : first;

	if (likely((first & last) == 0xf) || !tlp_has_byte_enables(tlp))
		return (struct tlp_span){ start, size, size };
	unsigned enabled = length > 1 ? size - 8 + set[first] + set[last] : set[first];
	// Only a malformed packet has a whole word without enables at one end.
	unsigned below = first || length > 2 ? clear_below[first] : 4U + clear_below[last];
	unsigned above = last || length > 2 ? clear_above[last] : 4U + clear_above[first];

	if (!enabled)
		return (struct tlp_span){ start, 0, 0 };
	return (struct tlp_span){ start + below, size - below - above, enabled };
}

// What a request asks for or carries, or what any other packet carries.
ALWAYS_INLINE unsigned tlp_bytes(const struct tlp *tlp)
{
	if (tlp_is(tlp, TLP_REQUEST))
		return tlp_span(tlp).enabled;
	if (tlp_is(tlp, TLP_COMPLETION))
		return tlp_completed_bytes(tlp);
	return tlp->kind == TLP_MSGD ? 4 * tlp_length(tlp) : 0;
}

static inline bool tlp_has_pasid(const struct tlp *tlp)
{
	return tlp->prefix >> 24 == TLP_PASID_PREFIX;
}

static inline unsigned tlp_pasid(const struct tlp *tlp)
{
	return (unsigned)low_bits(tlp->prefix, 20);
}

// "MRd", as the specification abbreviates it.
struct text tlp_kind_name(enum tlp_kind kind);
// "memory read"
struct text tlp_kind_meaning(enum tlp_kind kind);
// "UR"
struct text tlp_status_name(unsigned status);
// "unsupported request"
struct text tlp_status_meaning(unsigned status);
// Empty if the code is not one that we know.
struct text tlp_message_name(unsigned code);
