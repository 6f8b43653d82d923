#include "symbols/range_index.h"

#include "symbols/bisect.h"

static int compare_ranges(const void *left, const void *right)
{
	const struct indexed_range *a = left, *b = right;

	return a->start != b->start ? COMPARE(a->start, b->start) : COMPARE(a->value, b->value);
}

// From the last of the first `count` ranges, outwards to one that reaches `address`.
static size_t climb(const struct range_index *index, size_t count, uint64_t address)
{
	while (count && index->items[count - 1].end <= address)
		count = index->items[count - 1].enclosing;
	return count;
}

void range_index_finish(struct range_index *index)
{
	vector_sort(index, compare_ranges);
	for (size_t i = 0; i < index->count; i++)
		index->items[i].enclosing = (uint32_t)climb(index, i, index->items[i].start);
}

const struct indexed_range *range_index_find(const struct range_index *index, uint64_t address)
{
	size_t found = climb(index, count_starting_by(index, address), address);

	return found ? &index->items[found - 1] : NULL;
}
