// The bytes of a record stream that are at hand: all of a mapped file, or the latest chunk of a
// pipe or of a decompressed stream.
#pragma once

#include "base/buffer.h"

// Lives until the window has moved on and every record in it has been delivered.
struct chunk {
	unsigned references;
	unsigned waiting_runs; // in the order
	struct buffer bytes;
};

// Both accept NULL, which stands for a mapped file.
struct chunk *chunk_retain(struct chunk *chunk);
void chunk_release(struct chunk *chunk);

struct window {
	const uint8_t *position, *end;
	const uint8_t *previous; // the record before `position`, if it is still at hand
	struct chunk *chunk;
	bool is_lost; // `position` is in damaged bytes, not at a record
};

static inline size_t window_size(const struct window *window)
{
	return (size_t)(window->end - window->position);
}

// Makes room after `end`, moving to a new chunk if need be, and returns how much. The caller
// appends that much at most to `chunk->bytes`, and then calls window_extend.
size_t window_make_room(struct window *window);
void window_extend(struct window *window);
void window_deinit(struct window *window);
