#include "views/pcie/tally.h"

void tally_deinit(struct tally *tally)
{
	table_each(struct bin, bin, &tally->bins)
		free(bin);
	table_deinit(&tally->bins);
}

static void widen(struct tally *tally, unsigned shift)
{
	struct tally wider = { .shift = shift };

	tally_merge(&wider, tally);
	tally_deinit(tally);
	*tally = wider;
}

struct bin *tally_new_bin(struct tally *tally, uint64_t number)
{
	struct bin *bin = NULL;

	while (!bin && tally->bins.count == TALLY_MAX_BINS) {
		widen(tally, tally->shift + 1);
		bin = table_get(&tally->bins, number >> tally->shift);
	}
	if (!bin) {
		bin = NEW(struct bin);
		bin->index = number >> tally->shift;
		table_put(&tally->bins, bin->index, bin);
	}
	return bin;
}

void tally_merge(struct tally *into, const struct tally *from)
{
	if (into->shift < from->shift)
		widen(into, from->shift);
	table_each(const struct bin, bin, &from->bins)
		tally_add(into, bin->index << from->shift, bin->count, bin->bytes);
}

struct bin *tally_sorted(const struct tally *tally, int (*compare)(const void *, const void *))
{
	struct bin *bins = allocate(tally->bins.count, sizeof(*bins));
	size_t count = 0;

	table_each(const struct bin, bin, &tally->bins)
		bins[count++] = *bin;
	qsort(bins, count, sizeof(*bins), compare);
	return bins;
}
