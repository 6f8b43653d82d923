#include "formats/pcie/ptt_piece.h"

#include <inttypes.h>

#include "event/trace.h"

// The first proposal for the PCIe 6 layout had no setting, and noted it in the recording as this.
#define EARLY_SEGMENTS_NOTE 2

// A marker would be no packet as a 4DW entry, so it settles the format if the settings are lost.
static bool starts_as_8dw(struct bytes data)
{
	for (size_t at = 0; at + PTT_8DW_SIZE <= data.size; at += PTT_8DW_SIZE)
		if (!ptt_is_zero(data.data + at, PTT_8DW_SIZE))
			return ptt_has_marker(data.data + at) && !ptt_word(data.data + at, 6);
	return false;
}

static struct ptt_setup read_setup(const struct aux_piece *aux)
{
	uint64_t pattern_note = aux->info.count > 1 ? words_at(aux->info, 1) : 0;
	struct ptt_setup setup = {
		.direction = (unsigned)bits_at(aux->config, 20, 4),
		.traffic = (unsigned)bits_at(aux->config, 24, 8),
		.is_8dw = bits_at(aux->config, 32, 4) || starts_as_8dw(aux->data),
		.has_segments = bits_at(aux->config, 36, 4) || pattern_note == EARLY_SEGMENTS_NOTE,
	};

	setup.has_segments |= !setup.traffic && pattern_note;
	return setup;
}

struct ptt_piece ptt_piece_from(const struct event *aux_event)
{
	return (struct ptt_piece){ .aux = *aux_event->aux,
				   .setup = read_setup(aux_event->aux),
				   .trace = aux_event->cls->trace,
				   .file_offset = aux_event->offset };
}

void ptt_piece_report_damage(const struct ptt_piece *piece, size_t unmarked_count)
{
	size_t entry_size = ptt_entry_size(piece->setup), rest = piece->aux.data.size % entry_size;
	uint64_t end = piece->aux.position + piece->aux.data.size;

	if (unmarked_count)
		trace_damage(piece->trace, piece->file_offset,
			     "bytes %" PRIu64 " to %" PRIu64 " of a PTT chunk have entries without "
			     "the 8DW marker; %zu left out",
			     piece->aux.position, end, unmarked_count);
	if (rest)
		trace_damage(piece->trace, piece->file_offset,
			     "a PTT chunk of %" PRIu64 " bytes ends inside a %zu-byte entry; its "
			     "last %zu bytes are left out",
			     end, entry_size, rest);
}
