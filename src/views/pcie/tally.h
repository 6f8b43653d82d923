// Counts by address range, in bounded memory. A zeroed tally is empty.
//
// When there are too many bins, all become wider. The width in the end is the least at which the
// numbers fit, so it does not depend on their order, or on how tallies were split and merged.
#pragma once

#include "base/memory.h"
#include "base/table.h"

#define TALLY_MAX_BINS 1024

struct bin {
	uint64_t index; // the numbers in it, shifted right
	uint64_t count, bytes;
};

struct tally {
	unsigned shift;
	struct bin *latest;
	struct table bins;
};

void tally_deinit(struct tally *tally);
struct bin *tally_new_bin(struct tally *tally, uint64_t number);

ALWAYS_INLINE void tally_add(struct tally *tally, uint64_t number, uint64_t count, uint64_t bytes)
{
	struct bin *bin = tally->latest;

	if (!bin || bin->index != number >> tally->shift) {
		bin = table_get(&tally->bins, number >> tally->shift);
		tally->latest = bin = likely(bin) ? bin : tally_new_bin(tally, number);
	}
	bin->count += count;
	bin->bytes += bytes;
}

void tally_merge(struct tally *into, const struct tally *from);
// Copies of the bins, for the caller to free.
struct bin *tally_sorted(const struct tally *tally, int (*compare)(const void *, const void *));
