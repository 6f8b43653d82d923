// The pieces in which version 7 compresses sections and pages: two sizes, then compressed bytes.
#pragma once

#include "base/compression.h"
#include "base/cursor.h"

#define CHUNK_COUNT_SIZE 4 // of the count that leads a list of chunks
#define CHUNK_HEADER_SIZE 8

struct compressed_chunk {
	struct bytes bytes;
	size_t stated_size; // of its content
	bool is_cut;
};

// One chunk's share of a limit on decompressed data.
struct room {
	size_t size;
	const char *limit_name;
};

// Takes one off the front without reading it.
struct compressed_chunk chunk_take(struct cursor *cursor);
// Appends its content. Of a chunk that is cut short, that is as much as can be had.
struct error *chunk_decompress(struct decompressor *decompressor, struct compressed_chunk chunk,
			       struct room room, struct buffer *out);
