// PTT entries in the layout of `perf report -D`.
#include <inttypes.h>

#include "formats/pcie/ptt.h"
#include "formats/pcie/ptt_piece.h"
#include "formats/pcie/tlp_text.h"

#define WORD_COLUMNS ".  00000000: 00 00 00 00                                 "
#define ENTRY_MAX_LENGTH (8 * sizeof(WORD_COLUMNS) + TLP_TEXT_MAX_LENGTH + 128)

// The offset and the bytes of a word, in file order, up to where its label goes.
ALWAYS_INLINE char *put_word(char *to, const uint8_t *entry, uint64_t offset, size_t index)
{
	uint8_t digits[8];
	char *end = put_text(to, TEXT(WORD_COLUMNS));

	put_fixed_hex(to + 3, offset + 4 * index, 8);
	store_u64(digits, spread_hex(load_u32(entry + 4 * index, true)), true);
	memcpy(to + 13, digits, 2);
	memcpy(to + 16, digits + 2, 2);
	memcpy(to + 19, digits + 4, 2);
	memcpy(to + 22, digits + 6, 2);
	return end;
}

static char *put_8dw(char *to, const uint8_t *entry, uint64_t offset)
{
	to = PUT(put_word(to, entry, offset, 1), "Prefix\n");
	to = PUT(put_word(to, entry, offset, 2), "Header DW0\n");
	to = PUT(put_word(to, entry, offset, 3), "Header DW1\n");
	to = PUT(put_word(to, entry, offset, 4), "Header DW2\n");
	to = PUT(put_word(to, entry, offset, 5), "Header DW3\n");
	return PUT(put_word(to, entry, offset, 7), "Time\n");
}

static char *put_4dw(char *to, const uint8_t *entry, uint64_t offset)
{
	struct ptt_summary first = ptt_summary_of(ptt_word(entry, 0));

	to = put_hex(PUT(put_word(to, entry, offset, 0), "Format "), first.format);
	to = put_hex(PUT(to, " Type "), first.type);
	to = put_fixed_hex(PUT(to, " T9 "), first.t9, 1);
	to = put_fixed_hex(PUT(to, " T8 "), first.t8, 1);
	to = put_fixed_hex(PUT(to, " TH "), first.th, 1);
	to = put_fixed_hex(PUT(to, " SO "), first.so, 1);
	to = put_hex(PUT(to, " Length "), first.length);
	to = put_hex(PUT(to, " Time "), first.time);
	*to++ = '\n';
	to = PUT(put_word(to, entry, offset, 1), "Header DW1\n");
	to = PUT(put_word(to, entry, offset, 2), "Header DW2\n");
	return PUT(put_word(to, entry, offset, 3), "Header DW3\n");
}

static char *put_meaning(char *to, enum ptt_slot slot, const struct ptt_entry *entry)
{
	to = PUT(to, ".       TLP: ");
	if (slot == PTT_PACKET)
		to = put_tlp(to, &entry->tlp);
	else if (slot == PTT_EMPTY)
		to = PUT(to, "none, the entry is empty");
	else
		to = PUT(to, "none, the entry lacks its marker");
	return PUT(to, "\n");
}

bool ptt_dump_piece(const struct event *aux_event, struct buffer *out)
{
	if (!event_is_ptt(aux_event))
		return false;
	struct ptt_piece piece = ptt_piece_from(aux_event);
	size_t size = ptt_entry_size(piece.setup), unmarked_count = 0;

	if (!piece.aux.position)
		buffer_printf(out, ".\n. ... HISI PTT data: size %" PRIu64 " bytes%s\n",
			      piece.aux.chunk_size / size * size,
			      piece.setup.has_segments ? ", pattern 1" : "");
	for (size_t at = 0; at + size <= piece.aux.data.size; at += size) {
		const uint8_t *from = piece.aux.data.data + at;
		char *to = buffer_reserve(out, ENTRY_MAX_LENGTH);
		struct ptt_entry entry;
		enum ptt_slot slot = ptt_entry_read(from, piece.setup, &entry);

		to = (piece.setup.is_8dw ? put_8dw : put_4dw)(to, from, piece.aux.position + at);
		buffer_commit(out, put_meaning(to, slot, &entry));
		unmarked_count += slot == PTT_UNMARKED;
	}
	ptt_piece_report_damage(&piece, unmarked_count);
	return true;
}
