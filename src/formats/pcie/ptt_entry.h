// The entries that HiSilicon's PCIe Tune and Trace (PTT) unit logs, one for each TLP.
//
//   8DW:  marker | prefix | DW0 | DW1 | DW2 | DW3 | reserved | Time
//   4DW:  some of DW0, and 11 bits of Time | DW1 | DW2 | DW3
//
// The hardware writes each word little-endian, whatever the order of the file around it.
#pragma once

#include "event/event.h"
#include "formats/pcie/tlp.h"

#define PTT_4DW_SIZE 16
#define PTT_8DW_SIZE 32
#define PTT_4DW_TIME_BITS 11

// The bits of the `type` setting.
enum ptt_traffic {
	PTT_POSTED = 1,
	PTT_NON_POSTED = 2,
	PTT_COMPLETIONS = 4,
};

// How the unit was set up.
struct ptt_setup {
	bool is_8dw;
	bool has_segments; // `pattern=1`: fields for PCIe 6 take the top of a 64-bit address
	unsigned direction;
	unsigned traffic; // enum ptt_traffic; 0 if the recording lacks the settings
};

struct ptt_entry {
	struct tlp tlp;
	uint32_t words[TLP_HEADER_WORDS]; // as logged: the header of 8DW, or all of 4DW
	uint32_t time;                    // in no known unit, from no known origin
};

// The first word of a 4DW entry.
struct ptt_summary {
	unsigned format, type, t9, t8, th, so, length, time;
};

ALWAYS_INLINE struct ptt_summary ptt_summary_of(uint32_t word)
{
	return (struct ptt_summary){
		.format = word >> 30,
		.type = word >> 25 & 0x1f,
		.t9 = word >> 24 & 1,
		.t8 = word >> 23 & 1,
		.th = word >> 22 & 1,
		.so = word >> 21 & 1,
		.length = word >> PTT_4DW_TIME_BITS & 0x3ff,
		.time = word & 0x7ff,
	};
}

ALWAYS_INLINE struct ptt_entry ptt_entry_from_8dw(const uint32_t header[TLP_HEADER_WORDS],
						  uint32_t prefix, uint32_t time, bool has_segments)
{
	struct ptt_entry entry = {
		.tlp = tlp_decode(header[0], header[1], header[2], header[3]),
		.words = { header[0], header[1], header[2], header[3] },
		.time = time,
	};

	entry.tlp.prefix = prefix;
	if (unlikely(has_segments) && tlp_is(&entry.tlp, TLP_MEMORY) &&
	    tlp_has_four_words(&entry.tlp))
		entry.tlp.dw[2] &= 0xffff;
	return entry;
}

ALWAYS_INLINE struct ptt_entry ptt_entry_from_4dw(const uint32_t words[TLP_HEADER_WORDS],
						  bool has_segments)
{
	struct ptt_summary first = ptt_summary_of(words[0]);
	// Fmt, Type and T9 are neighbours in both layouts.
	uint32_t dw0 = words[0] >> 24 << 23 | first.t8 << 19 | first.th << 16 | first.length;
	struct ptt_entry entry = ptt_entry_from_8dw(
		(uint32_t[]){ dw0, words[1], words[2], words[3] }, 0, first.time, has_segments);

	entry.tlp.kind = tlp_kind_by_first_byte[words[0] >> 25]; // the same, but known sooner
	entry.words[0] = words[0];
	entry.tlp.is_abridged = true;
	return entry;
}

ALWAYS_INLINE uint32_t ptt_word(const uint8_t *entry, size_t index)
{
	return load_u32(entry + 4 * index, false);
}

ALWAYS_INLINE bool ptt_has_marker(const uint8_t *entry)
{
	return ptt_word(entry, 0) >= 0xfffff800;
}

ALWAYS_INLINE bool ptt_is_zero(const uint8_t *entry, size_t size)
{
	uint64_t any = 0;

	for (size_t i = 0; i < size; i += sizeof(any))
		any |= load_u64(entry + i, false);
	return !any;
}

enum ptt_slot {
	PTT_PACKET,
	PTT_EMPTY,    // all zeros: space that the hardware did not write
	PTT_UNMARKED, // 8DW without its marker: damaged
};

ALWAYS_INLINE enum ptt_slot ptt_entry_read(const uint8_t *from, struct ptt_setup setup,
					   struct ptt_entry *ret)
{
	const uint8_t *header = setup.is_8dw ? from + 8 : from;
	uint32_t words[] = { ptt_word(header, 0), ptt_word(header, 1), ptt_word(header, 2),
			     ptt_word(header, 3) };

	if (!setup.is_8dw) {
		*ret = ptt_entry_from_4dw(words, setup.has_segments);
		return unlikely(ptt_is_zero(from, PTT_4DW_SIZE)) ? PTT_EMPTY : PTT_PACKET;
	}
	*ret = ptt_entry_from_8dw(words, ptt_word(from, 1), ptt_word(from, 7), setup.has_segments);
	if (likely(ptt_has_marker(from)))
		return PTT_PACKET;
	return ptt_is_zero(from, PTT_8DW_SIZE) ? PTT_EMPTY : PTT_UNMARKED;
}

ALWAYS_INLINE size_t ptt_entry_size(struct ptt_setup setup)
{
	return setup.is_8dw ? PTT_8DW_SIZE : PTT_4DW_SIZE;
}
