#include "formats/tracedat/chunk.h"

// A stated size is believed, to reserve room, up to this many times the chunk's own.
#define CREDIBLE_RATIO 16

// trace-cmd 3.3 writes 0 for both sizes on a big-endian 64-bit machine. Such a chunk ends where
// the next begins: with those zeros again, and the same signature.
static size_t unsized_chunk_length(struct bytes rest)
{
	uint8_t next[CHUNK_HEADER_SIZE + 2] = { 0 };

	if (rest.size < 2)
		return rest.size;
	memcpy(next + CHUNK_HEADER_SIZE, rest.data, 2);
	const uint8_t *found = memmem(rest.data, rest.size, next, sizeof(next));

	return found ? (size_t)(found - rest.data) : rest.size;
}

struct compressed_chunk chunk_take(struct cursor *cursor)
{
	size_t size = cursor_u32(cursor);
	struct compressed_chunk chunk = { .stated_size = cursor_u32(cursor) };

	if (!size)
		size = unsized_chunk_length((struct bytes){ cursor->position, cursor->left });
	chunk.is_cut = cursor->overrun || size > cursor->left;
	chunk.bytes = cursor_bytes(cursor, MIN(size, cursor->left));
	return chunk;
}

struct error *chunk_decompress(struct decompressor *decompressor, struct compressed_chunk chunk,
			       struct room room, struct buffer *out)
{
	size_t start = out->length;

	if (!decompressor)
		return error_failed("data is marked as compressed in a file that names no method");
	// Growing step by step would copy a kallsyms several times. The last step needs spare room.
	if (chunk.stated_size / CREDIBLE_RATIO <= chunk.bytes.size &&
	    chunk.stated_size <= room.size)
		buffer_reserve(out, chunk.stated_size + chunk.stated_size / 8);
	decompressor_reset(decompressor);
	struct error *error = decompressor_feed(decompressor, &chunk.bytes, room.size + 1, out);

	if (out->length - start > room.size) {
		error = error_first(
			error,
			error_failed(
				"compressed data grows past the %zu KiB that the limit (%s) leaves it",
				room.size >> 10, room.limit_name));
	} else if (decompressor_at_end(decompressor)) {
		error_destroy(error); // at the padding after it
		return NULL;
	} else if (!chunk.is_cut) {
		error = error_first(error, error_failed("compressed data ends early"));
	}
	if (error)
		out->length = start;
	return error;
}
