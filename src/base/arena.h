// Memory that is handed out in pieces and freed all at once. A zeroed arena is empty.
#pragma once

#include "base/bytes.h"
#include "base/memory.h"

struct arena {
	struct arena_block *blocks;
	uint8_t *next;
	size_t left;
	size_t used;   // bytes handed out since the last reset
	bool is_index; // it may grow large and is read at random, so it takes huge pages early
};

void arena_deinit(struct arena *arena);
// Frees every piece but keeps memory for the next ones.
void arena_reset(struct arena *arena);
// Takes over the pieces of `other`, which becomes empty.
void arena_adopt(struct arena *arena, struct arena *other);
void arena_grow(struct arena *arena, size_t size);

#define AUTO_ARENA CLEANUP(arena_deinit) struct arena

// Aligned to 8, and not zero-filled.
static inline void *arena_take(struct arena *arena, size_t size)
{
	size = (size_t)align_up(size, 8);
	if (unlikely(size >= arena->left))
		arena_grow(arena, size);
	void *piece = arena->next;

	arena->next += size;
	arena->left -= size;
	arena->used += size;
	return piece;
}

// The end of the latest piece; a multiple of 8.
static inline void arena_give_back(struct arena *arena, size_t size)
{
	arena->next -= size;
	arena->left += size;
	arena->used -= size;
}

static inline void *arena_zeroed(struct arena *arena, size_t size)
{
	return memset(arena_take(arena, size), 0, size);
}

static inline void *arena_copy(struct arena *arena, const void *from, size_t size)
{
	void *piece = arena_take(arena, size);

	return size ? memcpy(piece, from, size) : piece;
}

#define ARENA_ARRAY(arena, type, count) ((type *)arena_zeroed(arena, sizeof(type) * (count)))
#define ARENA_NEW(arena, type) ARENA_ARRAY(arena, type, 1)

// A terminated copy.
char *arena_string(struct arena *arena, struct text text);
char *arena_printf(struct arena *arena, const char *format, ...) PRINTF_LIKE(2);

static inline struct text arena_text(struct arena *arena, struct text text)
{
	return (struct text){ arena_string(arena, text), text.length };
}
