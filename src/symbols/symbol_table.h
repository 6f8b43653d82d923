// The symbols of one module, by address.
//
// Most symbols are never hit, so loading does no more than list and sort them. Where a symbol
// ends, which of its aliases is shown and how that is spelled are settled by the look-up.
#pragma once

#include "base/buffer.h"
#include "base/vector.h"

#define SYMBOL_NAME_LIMIT ((1U << 24) - 1)

// Packs store these numbers.
enum symbol_flag {
	SYMBOL_GLOBAL = 1 << 0,
	SYMBOL_WEAK = 1 << 1,
	SYMBOL_UNSIZED = 1 << 2, // it ends at the next symbol; `size` is the most it can be, or 0
	SYMBOL_MANGLED = 1 << 3, // the name may be a C++ or Rust one
	SYMBOL_STUB = 1 << 4,    // a PLT entry that calls the named function
};

struct symbol_entry {
	uint64_t start;
	const char *name; // borrowed; ends at a NUL or after `name_limit` bytes
	uint32_t size;
	uint32_t name_limit : 24;
	uint32_t flags : 8;
};

// Which of several symbols at one address is shown. Packs store these numbers.
enum alias_choice {
	ALIAS_BEST,  // the most public one, by perf's rules
	ALIAS_FIRST, // as the kernel and trace-cmd choose
	ALIAS_LAST,  // where later code replaces earlier
};

// A zeroed table is empty. Freed by vector_deinit.
struct symbol_table {
	struct symbol_entry *items;
	size_t count, capacity;
	enum alias_choice alias_choice;
	bool no_demangling;
};

// Makes room for `count` more, without touching it.
void symbol_table_reserve(struct symbol_table *table, size_t count);

static inline void symbol_table_add(struct symbol_table *table, uint64_t start, uint64_t size,
				    struct text name, unsigned flags)
{
	if (unlikely(table->count == table->capacity))
		symbol_table_reserve(table, table->count + 1);
	table->items[table->count++] = (struct symbol_entry){
		start, name.data, (uint32_t)MIN(size, UINT32_MAX),
		(uint32_t)MIN(name.length, SYMBOL_NAME_LIMIT) & SYMBOL_NAME_LIMIT, (uint8_t)flags
	};
}

// Call it after the last addition. Symbols at one address keep their order.
void symbol_table_sort(struct symbol_table *table);
// Adds `more` to a sorted table, which stays sorted.
void symbol_table_merge(struct symbol_table *table, struct symbol_table *more);

// The symbol that covers `address`, or NULL.
const struct symbol_entry *symbol_table_find(const struct symbol_table *table, uint64_t address);
// By the name that the file has. NULL if there is none.
const struct symbol_entry *symbol_table_find_name(const struct symbol_table *table,
						  struct text name);
uint64_t symbol_table_size_of(const struct symbol_table *table, const struct symbol_entry *entry);
// Appends the name that users see.
void symbol_table_spell(const struct symbol_table *table, const struct symbol_entry *entry,
			struct buffer *out);

static inline struct text symbol_entry_name(const struct symbol_entry *entry)
{
	return text_of_bytes((struct bytes){ (const uint8_t *)entry->name, entry->name_limit });
}
