// A run of PTT entries, and a walk over the packets in it.
#pragma once

#include "formats/pcie/ptt_entry.h"

struct ptt_piece {
	struct aux_piece aux;
	struct ptt_setup setup;
	const struct trace *trace;
	uint64_t file_offset; // for messages
	// Set by ptt_source_wrap: the number of its AUXTRACE record and of its first entry, from 0.
	uint64_t chunk, first_row;
};

static inline bool event_is_ptt(const struct event *event)
{
	return event->cls->kind == EVENT_AUX && event->aux->type == AUX_TYPE_PTT;
}

struct ptt_piece ptt_piece_from(const struct event *aux_event);

// Only for a PTT event that came through ptt_source_wrap.
static inline const struct ptt_piece *ptt_piece_of(const struct event *aux_event)
{
	return CONTAINER_OF(aux_event->aux, const struct ptt_piece, aux);
}

static inline size_t ptt_piece_entry_count(const struct ptt_piece *piece)
{
	return piece->aux.data.size / ptt_entry_size(piece->setup);
}

// Says what a reader had to leave out: entries without a marker, and a last one that is cut.
void ptt_piece_report_damage(const struct ptt_piece *piece, size_t unmarked_count);

struct ptt_walk {
	const uint8_t *data;
	struct ptt_setup setup;
	size_t next, count; // of entries
	size_t unmarked_count;
};

ALWAYS_INLINE struct ptt_walk ptt_walk_over(const struct ptt_piece *piece)
{
	return (struct ptt_walk){ .data = piece->aux.data.data,
				  .setup = piece->setup,
				  .count = ptt_piece_entry_count(piece) };
}

// Compiles an inlined loop over `walk` twice. Plain 4DW has the most entries to a byte, and gains
// the most from a copy that is free of tests of the layout.
#define PTT_SPECIALISED(walk, loop)                       \
	((walk).setup.is_8dw || (walk).setup.has_segments \
		 ? (loop)                                 \
		 : ((walk).setup = (struct ptt_setup){ 0 }, (loop)))

// Steps to the next packet, which is then entry `walk->next - 1`.
ALWAYS_INLINE bool ptt_walk_next(struct ptt_walk *walk, struct ptt_entry *ret)
{
	while (walk->next < walk->count) {
		const uint8_t *from = walk->data + walk->next++ * ptt_entry_size(walk->setup);
		enum ptt_slot slot = ptt_entry_read(from, walk->setup, ret);

		if (likely(slot == PTT_PACKET))
			return true;
		walk->unmarked_count += slot == PTT_UNMARKED;
	}
	return false;
}

// Where an entry is in its recording.
struct ptt_place {
	uint64_t row;
	uint64_t chunk, offset;
};

ALWAYS_INLINE struct ptt_place ptt_walk_place(const struct ptt_walk *walk,
					      const struct ptt_piece *piece)
{
	size_t index = walk->next - 1;

	return (struct ptt_place){ piece->first_row + index, piece->chunk,
				   piece->aux.position + index * ptt_entry_size(walk->setup) };
}
