// Finds the earliest of a fixed number of sequences. Processors take turns at random, on which a
// heap mispredicts once an item; here every update takes the same path, with no branch on a time.
#pragma once

#include "base/arena.h"

struct contender {
	uint64_t time;
	size_t index;
};

// Node n holds the winner of nodes 2n and 2n + 1, and the lower index wins a tie.
struct tournament {
	struct contender *nodes;
	size_t leaf_count; // a power of two
};

// Each sequence starts at `latest_time`, which is below UINT64_MAX.
static inline struct tournament tournament_create(size_t count, uint64_t latest_time,
						  struct arena *arena)
{
	struct tournament tournament = { .leaf_count = 1 };

	while (tournament.leaf_count < count)
		tournament.leaf_count *= 2;
	tournament.nodes = ARENA_ARRAY(arena, struct contender, 2 * tournament.leaf_count);
	for (size_t i = 0; i < 2 * tournament.leaf_count; i++)
		tournament.nodes[i].time = latest_time;
	return tournament;
}

ALWAYS_INLINE struct contender tournament_winner(struct tournament tournament)
{
	return tournament.nodes[1];
}

// Returns the new winner.
ALWAYS_INLINE struct contender tournament_update(struct tournament tournament,
						 struct contender best)
{
	size_t node = tournament.leaf_count + best.index;

	for (tournament.nodes[node] = best; node > 1; tournament.nodes[node /= 2] = best) {
		struct contender rival = tournament.nodes[node ^ 1];
		uint64_t rival_wins = -(uint64_t)(rival.time < best.time + node % 2);

		best.time ^= (best.time ^ rival.time) & rival_wins;
		best.index ^= (best.index ^ rival.index) & (size_t)rival_wins;
	}
	return best;
}
