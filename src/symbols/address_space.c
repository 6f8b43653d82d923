// A treap with path copying: ordered by address, and a heap by a hash of the address, which keeps
// it balanced without any state.
#include "symbols/address_space.h"

#include "base/table.h"

struct address_space {
	uint64_t start; // the mapping's, so that a search need not load that at each level
	const struct mapping *mapping;
	const struct address_space *lower, *higher;
};

struct halves {
	const struct address_space *lower, *higher;
};

static const struct address_space *node(struct arena *arena, const struct mapping *mapping,
					const struct address_space *lower,
					const struct address_space *higher)
{
	struct address_space made = { mapping->start, mapping, lower, higher };

	return arena_copy(arena, &made, sizeof(made));
}

static uint64_t priority(const struct mapping *mapping)
{
	return hash_integer(hash_integer(mapping->start));
}

// The mappings that start below `address`, and the rest.
static struct halves split(struct arena *arena, const struct address_space *space, uint64_t address)
{
	if (!space)
		return (struct halves){ 0 };
	if (space->start < address) {
		struct halves halves = split(arena, space->higher, address);

		halves.lower = halves.higher
				       ? node(arena, space->mapping, space->lower, halves.lower)
				       : space;
		return halves;
	}
	struct halves halves = split(arena, space->lower, address);

	halves.higher =
		halves.lower ? node(arena, space->mapping, halves.higher, space->higher) : space;
	return halves;
}

static const struct address_space *join(struct arena *arena, const struct address_space *lower,
					const struct address_space *higher)
{
	if (!lower || !higher)
		return lower ? lower : higher;
	if (priority(lower->mapping) > priority(higher->mapping))
		return node(arena, lower->mapping, lower->lower,
			    join(arena, lower->higher, higher));
	return node(arena, higher->mapping, join(arena, lower, higher->lower), higher->higher);
}

// Copies only the path to the new node. Nothing may overlap it.
static const struct address_space *insert(struct arena *arena, const struct address_space *space,
					  const struct mapping *mapping)
{
	if (!space || priority(mapping) > priority(space->mapping)) {
		struct halves halves = split(arena, space, mapping->start);

		return node(arena, mapping, halves.lower, halves.higher);
	}
	if (mapping->start < space->start)
		return node(arena, space->mapping, insert(arena, space->lower, mapping),
			    space->higher);
	return node(arena, space->mapping, space->lower, insert(arena, space->higher, mapping));
}

// The part of `mapping` from `start` to `end`, if there is any.
static const struct address_space *insert_part(struct arena *arena,
					       const struct address_space *space,
					       const struct mapping *mapping, uint64_t start,
					       uint64_t end)
{
	if (start >= end || !mapping->module)
		return space;
	struct mapping *part = arena_copy(arena, mapping, sizeof(*mapping));

	part->start = start;
	part->end = end;
	part->file_offset += start - mapping->start;
	return insert(arena, space, part);
}

static const struct address_space *unmap(struct arena *arena, const struct address_space *space,
					 uint64_t start, uint64_t end)
{
	const struct mapping *first = address_space_next(space, start);

	if (!first || first->start >= end)
		return space;
	const struct mapping *last = address_space_find(space, end - 1);
	struct halves halves = split(arena, space, first->start);

	space = join(arena, halves.lower, split(arena, halves.higher, end).higher);
	space = insert_part(arena, space, first, first->start, start);
	return last ? insert_part(arena, space, last, end, last->end) : space;
}

const struct address_space *address_space_map(const struct address_space *space,
					      const struct mapping *mapping, struct arena *arena)
{
	if (mapping->start >= mapping->end)
		return space;
	return insert_part(arena, unmap(arena, space, mapping->start, mapping->end), mapping,
			   mapping->start, mapping->end);
}

const struct mapping *address_space_next(const struct address_space *space, uint64_t address)
{
	const struct mapping *found = NULL;

	while (space) {
		if (address >= space->mapping->end) {
			space = space->higher;
			continue;
		}
		found = space->mapping;
		space = address >= found->start ? NULL : space->lower;
	}
	return found;
}

const struct mapping *address_space_find(const struct address_space *space, uint64_t address)
{
	const struct mapping *found = NULL;

	for (; space; space = space->start <= address ? space->higher : space->lower)
		if (space->start <= address)
			found = space->mapping;
	return found && address < found->end ? found : NULL;
}
