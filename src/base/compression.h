// zstd and zlib behind one interface. Either may be left out of a build; using it is then an error.
#pragma once

#include "base/buffer.h"
#include "base/error.h"

// What a compressed file starts with.
#define GZIP_MAGIC "\x1f\x8b"
#define ZSTD_MAGIC "\x28\xb5\x2f\xfd"
#define XZ_MAGIC "\3757zXZ"

enum compression {
	COMPRESSION_ZSTD,
	COMPRESSION_ZLIB, // reads RFC 1950 and gzip; writes gzip
};

struct decompressor;

struct error *decompressor_create(enum compression method, struct decompressor **ret);
void decompressor_destroy(struct decompressor *decompressor);
// Forgets the stream so far, to start on another.
void decompressor_reset(struct decompressor *decompressor);
// Takes the next piece of a stream from `*from`, and appends up to `limit` bytes to `out`. It has
// more to give if it gave that many. On an error, `out` keeps what came before the damage.
struct error *decompressor_feed(struct decompressor *decompressor, struct bytes *from, size_t limit,
				struct buffer *out);
// Whether the bytes so far end with a whole frame.
bool decompressor_at_end(const struct decompressor *decompressor);

struct compressor;

// Level 0 is the library's default.
struct error *compressor_create(enum compression method, int level, struct compressor **ret);
void compressor_destroy(struct compressor *compressor);
// Appends to `out` all that is needed to get `from` back, and with `last` ends the stream.
struct error *compressor_feed(struct compressor *compressor, struct bytes from, bool last,
			      struct buffer *out);
// A whole stream in one call.
struct error *compress_whole(enum compression method, int level, struct bytes from,
			     struct buffer *out);
