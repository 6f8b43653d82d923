#include "formats/perf/window.h"

#define CHUNK_SIZE ((size_t)512 << 10)
#define LEAST_ROOM ((size_t)64 << 10)

struct chunk *chunk_retain(struct chunk *chunk)
{
	if (chunk)
		chunk->references++;
	return chunk;
}

void chunk_release(struct chunk *chunk)
{
	if (!chunk || --chunk->references)
		return;
	buffer_deinit(&chunk->bytes);
	free(chunk);
}

static size_t room_in(const struct chunk *chunk)
{
	return chunk ? chunk->bytes.capacity - PUT_SLACK - chunk->bytes.length : 0;
}

size_t window_make_room(struct window *window)
{
	if (room_in(window->chunk) >= LEAST_ROOM)
		return room_in(window->chunk);
	struct chunk *chunk = chunk_retain(NEW(struct chunk));

	buffer_reserve(&chunk->bytes, 2 * window_size(window) + CHUNK_SIZE);
	buffer_bytes(&chunk->bytes, (struct bytes){ window->position, window_size(window) });
	chunk_release(window->chunk);
	window->chunk = chunk;
	window->position = (const uint8_t *)chunk->bytes.data;
	window->previous = NULL;
	window_extend(window);
	return room_in(chunk);
}

void window_extend(struct window *window)
{
	window->end = (const uint8_t *)window->chunk->bytes.data + window->chunk->bytes.length;
}

void window_deinit(struct window *window)
{
	chunk_release(window->chunk);
	*window = (struct window){ 0 };
}
