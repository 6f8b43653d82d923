// Finds, or makes, the row that one frame of a tally belongs to.
#pragma once

#include "views/report/rows.h"

// Which of a tally's frames a row is about: a position in its stack, or this one, which comes
// before position 0.
#define OWN_FRAME UINT32_MAX

struct row_finder {
	const struct tally *tally; // the current one
	const struct numbered_stack *stack;

	struct rows *rows;
	const struct tallies *tallies;
	const struct layout *layout;
	struct resolver *resolver;
	uint32_t *cells;       // the numbers of those of the row that is being looked for
	uint32_t *frame_cells; // by role and key: the cell's number plus one, once known
	size_t *widths;        // that those cells ask for, if they have just been described
	uint32_t context;
	bool knows_context;
	struct table by_cells;
	struct row *only_row;   // if there are no keys
	struct row *hidden_row; // for the callers that the filter turns away
	struct key_cells contexts;
	struct buffer text;
};

void row_finder_init(struct row_finder *finder, struct rows *rows, const struct tallies *tallies,
		     struct resolver *resolver);
void row_finder_deinit(struct row_finder *finder);

// Makes it the current tally.
void row_finder_turn_to(struct row_finder *finder, const struct tally *tally);
// Numbers what the current tally's rows have in common: the cells that are about no frame.
uint32_t row_finder_context(struct row_finder *finder);
struct row *row_finder_find(struct row_finder *finder, uint32_t position);
// Starts to load what it takes to find the row of a frame that has had none.
void row_finder_prefetch(struct row_finder *finder, const struct tally *tally, uint32_t frame,
			 bool is_own);

// A frame has two roles: as a sample's own, and as a caller.
static inline size_t role_index(uint32_t frame, bool is_own)
{
	return 2 * (size_t)(uint32_t)(frame + 1) + is_own; // NO_FRAME comes first
}

static inline size_t role_count(const struct tallies *tallies)
{
	return 2 * (tallies->table.frames.count + 1);
}

static inline uint32_t frame_at(const struct row_finder *finder, uint32_t position)
{
	const struct numbered_stack *stack = finder->stack;

	if (position == OWN_FRAME)
		return finder->tally->own_frame;
	return stack
		->frames[finder->layout->callers_first ? stack->depth - 1 - position : position];
}

static inline size_t role_at(const struct row_finder *finder, uint32_t position)
{
	return role_index(frame_at(finder, position), position == OWN_FRAME);
}
