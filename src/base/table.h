// A hash table of pointers that the caller owns. A zeroed table is empty.
// A table is used either with hashes and a comparison, or with integer keys.
#pragma once

#include "base/bytes.h"

struct table_slot {
	uint64_t hash;
	void *item; // NULL when free
};

struct table {
	struct table_slot *slots;
	size_t capacity; // a power of two
	size_t count;
};

void table_deinit(struct table *table);

// One to one, so equal hashes mean equal integers.
static inline uint64_t hash_integer(uint64_t value)
{
	value = (value ^ value >> 32) * UINT64_C(0x9e3779b97f4a7c15);
	return value ^ value >> 32;
}

static inline uint64_t hash_combine(uint64_t hash, uint64_t value)
{
	return hash_integer(hash * 31 + hash_integer(value));
}

// The same on every host.
uint64_t hash_bytes(struct bytes bytes);

static inline uint64_t hash_text(struct text text)
{
	return hash_bytes(bytes_of_text(text));
}

// `matches` may be NULL if the hash alone decides.
ALWAYS_INLINE void *table_find(const struct table *table, uint64_t hash,
			       bool (*matches)(const void *item, const void *key), const void *key)
{
	if (unlikely(!table->slots))
		return NULL;
	for (size_t i = (size_t)hash;; i++) {
		const struct table_slot *slot = &table->slots[i & (table->capacity - 1)];

		if (!slot->item || (slot->hash == hash && (!matches || matches(slot->item, key))))
			return slot->item;
	}
}

// Starts to load the slot where a search for `hash` begins.
static inline void table_prefetch_slot(const struct table *table, uint64_t hash)
{
	if (table->slots)
		__builtin_prefetch(&table->slots[hash & (table->capacity - 1)]);
}

// Starts to load the first 48 bytes of an object, which may be NULL. They often lie in two cache
// lines.
ALWAYS_INLINE void prefetch_object(const void *object)
{
	__builtin_prefetch(object);
	__builtin_prefetch(object ? (const char *)object + 47 : NULL);
}

// Starts to load the likely item for `hash`, whose slot should be at hand by now.
ALWAYS_INLINE void table_prefetch_item(const struct table *table, uint64_t hash)
{
	prefetch_object(table_find(table, hash, NULL, NULL));
}

// Adds an item that table_find did not find.
void table_add(struct table *table, uint64_t hash, void *item);

static inline void *table_get(const struct table *table, uint64_t key)
{
	return table_find(table, hash_integer(key), NULL, NULL);
}

// Adds the item or replaces the key's.
void table_put(struct table *table, uint64_t key, void *item);

// For a table that is only a set of keys. False if the key was there already.
static inline bool table_add_key(struct table *table, uint64_t key)
{
	if (table_get(table, key))
		return false;
	table_add(table, hash_integer(key), table);
	return true;
}

// Returns the item that the key had, if any.
void *table_remove(struct table *table, uint64_t key);

// Steps `*position`, at first 0, through the items. NULL after the last.
void *table_next(const struct table *table, size_t *position);

// Declares `item`, a pointer to `type`, and runs the body for each one, in no useful order.
#define table_each(type, item, table)                                           \
	for (size_t item##_position = 0; !item##_position; item##_position = 1) \
		for (__typeof__(type) *(item); ((item) = table_next(table, &item##_position));)
