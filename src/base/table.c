#include "base/table.h"

#include "base/memory.h"

void table_deinit(struct table *table)
{
	free(table->slots);
	*table = (struct table){ 0 };
}

uint64_t hash_bytes(struct bytes bytes)
{
	uint64_t hash = hash_integer(bytes.size), tail = 0;
	size_t i = 0;

	for (; i + 8 <= bytes.size; i += 8)
		hash = hash_integer(hash + load_u64(bytes.data + i, false));
	for (; i < bytes.size; i++)
		tail = tail << 8 | bytes.data[i];
	return hash_combine(hash, tail);
}

static void place(struct table *table, struct table_slot slot)
{
	size_t mask = table->capacity - 1, i = (size_t)slot.hash & mask;

	while (table->slots[i].item)
		i = (i + 1) & mask;
	table->slots[i] = slot;
	table->count++;
}

static void grow(struct table *table)
{
	struct table old = *table;
	size_t capacity = MAX(old.capacity * 2, 16);

	*table = (struct table){ allocate_dense(capacity, sizeof(*old.slots)), capacity, 0 };
	for (size_t i = 0; i < old.capacity; i++)
		if (old.slots[i].item)
			place(table, old.slots[i]);
	free(old.slots);
}

void table_add(struct table *table, uint64_t hash, void *item)
{
	if (table->count * 8 >= table->capacity * 5)
		grow(table);
	place(table, (struct table_slot){ hash, item });
}

void table_put(struct table *table, uint64_t key, void *item)
{
	table_remove(table, key);
	table_add(table, hash_integer(key), item);
}

void *table_remove(struct table *table, uint64_t key)
{
	void *item = table_get(table, key);
	uint64_t hash = hash_integer(key);
	size_t mask = table->capacity - 1, i = (size_t)hash & mask;

	if (!item)
		return NULL;
	while (table->slots[i].hash != hash)
		i = (i + 1) & mask;
	// The rest of the cluster is placed again, since the gap may lie on its search paths.
	for (bool is_removed = true; table->slots[i].item; i = (i + 1) & mask, is_removed = false) {
		struct table_slot slot = table->slots[i];

		table->slots[i] = (struct table_slot){ 0 };
		table->count--;
		if (!is_removed)
			place(table, slot);
	}
	return item;
}

void *table_next(const struct table *table, size_t *position)
{
	while (*position < table->capacity) {
		void *item = table->slots[(*position)++].item;

		if (item)
			return item;
	}
	return NULL;
}
