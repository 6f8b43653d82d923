#include "symbols/symbol_table.h"

#include "base/radix.h"
#include "symbols/bisect.h"
#include "symbols/demangle.h"

// A gap wider than this is no function or variable, but the end of a region.
#define UNSIZED_LIMIT (UINT64_C(64) << 20)
#define LAST_SYMBOL_ALIGNMENT 4096
// How many symbols may lie inside another, before it is no longer seen around them.
#define NESTED_SYMBOL_LIMIT 32

void symbol_table_reserve(struct symbol_table *table, size_t count)
{
	if (table->capacity - table->count >= count)
		return;
	table->capacity = table->count + count;
	table->items = reallocate(table->items, table->capacity, sizeof(*table->items));
}

static void sort_whole(struct symbol_table *table)
{
	struct symbol_entry *spare = reallocate(NULL, table->count, sizeof(*spare));

	if (radix_sort(table->items, spare, table->count, sizeof(*spare)) == spare) {
		free(table->items);
		table->items = spare;
		table->capacity = table->count;
	} else {
		free(spare);
	}
}

// A kallsyms is in order up to the modules' symbols, so only those need to be sorted.
void symbol_table_sort(struct symbol_table *table)
{
	struct symbol_table rest = { 0 };
	size_t ordered = 1;

	while (ordered < table->count &&
	       table->items[ordered - 1].start <= table->items[ordered].start)
		ordered++;
	if (ordered >= table->count)
		return;
	if (ordered <= table->count / 2) {
		sort_whole(table);
		return;
	}
	symbol_table_reserve(&rest, table->count - ordered);
	for (size_t i = ordered; i < table->count; i++)
		rest.items[rest.count++] = table->items[i];
	table->count = ordered;
	symbol_table_merge(table, &rest);
	vector_deinit(&rest);
}

void symbol_table_merge(struct symbol_table *table, struct symbol_table *more)
{
	size_t own = table->count, added = more->count;

	symbol_table_sort(more);
	symbol_table_reserve(table, added);
	table->count += added;
	for (size_t to = table->count; added;)
		table->items[--to] =
			own && table->items[own - 1].start > more->items[added - 1].start
				? table->items[--own]
				: more->items[--added];
}

uint64_t symbol_table_size_of(const struct symbol_table *table, const struct symbol_entry *entry)
{
	if (!(entry->flags & SYMBOL_UNSIZED))
		return entry->size;
	const struct symbol_entry *next = entry + 1, *end = table->items + table->count;

	while (next < end && next->start == entry->start)
		next++;
	uint64_t gap = next < end ? next->start - entry->start : UINT64_MAX;

	if (entry->size)
		return MIN(gap, entry->size);
	if (gap <= UNSIZED_LIMIT)
		return gap;
	return align_up(entry->start, LAST_SYMBOL_ALIGNMENT) + LAST_SYMBOL_ALIGNMENT - entry->start;
}

void symbol_table_spell(const struct symbol_table *table, const struct symbol_entry *entry,
			struct buffer *out)
{
	if ((entry->flags & SYMBOL_MANGLED) && !table->no_demangling)
		buffer_demangled(out, symbol_entry_name(entry));
	else
		buffer_text(out, symbol_entry_name(entry));
	if (entry->flags & SYMBOL_STUB)
		buffer_string(out, "@plt");
}

// Higher is better: not weak, then global, then few leading underscores, then a long name.
static uint64_t publicity(const struct symbol_table *table, const struct symbol_entry *entry)
{
	AUTO_BUFFER name = { 0 };

	symbol_table_spell(table, entry, &name);
	uint64_t underscores = MIN(strspn(buffer_terminate(&name), "_"), UINT8_MAX);

	return (uint64_t) !(entry->flags & SYMBOL_WEAK) << 41 |
	       (uint64_t) !!(entry->flags & SYMBOL_GLOBAL) << 40 | (UINT8_MAX - underscores) << 32 |
	       (uint32_t)name.length;
}

static const struct symbol_entry *choose_alias(const struct symbol_table *table,
					       const struct symbol_entry *first,
					       const struct symbol_entry *last)
{
	const struct symbol_entry *best = last;

	if (table->alias_choice != ALIAS_BEST)
		return table->alias_choice == ALIAS_FIRST ? first : last;
	// perf lets only the last of the unsized ones reach the next symbol. Ties go to the first.
	for (const struct symbol_entry *entry = last; entry != first;)
		if (!((--entry)->flags & SYMBOL_UNSIZED) &&
		    publicity(table, entry) >= publicity(table, best))
			best = entry;
	return best;
}

static bool may_reach(const struct symbol_entry *entry, uint64_t address)
{
	return address - entry->start < entry->size ||
	       (!entry->size && entry->flags & SYMBOL_UNSIZED);
}

const struct symbol_entry *symbol_table_find(const struct symbol_table *table, uint64_t address)
{
	size_t end = count_starting_by(table, address);

	for (unsigned tries = 0; end && tries < NESTED_SYMBOL_LIMIT; tries++) {
		const struct symbol_entry *last = &table->items[end - 1];
		bool may_cover = false;

		for (; end && table->items[end - 1].start == last->start; end--)
			may_cover |= may_reach(&table->items[end - 1], address);
		// Choosing among aliases takes demangling them.
		if (!may_cover)
			continue;
		const struct symbol_entry *entry = choose_alias(table, &table->items[end], last);

		if (address - entry->start < symbol_table_size_of(table, entry))
			return entry;
	}
	return NULL;
}

const struct symbol_entry *symbol_table_find_name(const struct symbol_table *table,
						  struct text name)
{
	vector_each(entry, table)
		if (text_equal(symbol_entry_name(entry), name))
			return entry;
	return NULL;
}
