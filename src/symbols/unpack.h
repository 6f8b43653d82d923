// Decompresses, in one piece, what binaries and packs hold.
#pragma once

#include "base/compression.h"

#define UNPACKED_SIZE_LIMIT (MIN(UINT64_C(16) << 30, SIZE_MAX / 4))
#define UNPACKED_FILE_LIMIT ((size_t)1 << 30)
#define PAST_UNPACKED_FILE_LIMIT \
	"decompresses to more than the limit (UNPACKED_FILE_LIMIT); decompress it first"

// Appends the `size` bytes that `from` is said to hold.
struct error *unpack_exactly(enum compression method, struct bytes from, uint64_t size,
			     struct buffer *out);
// Appends the content of an xz, zstd or gzip file. False if it is none of these, is damaged, or
// fills UNPACKED_FILE_LIMIT.
bool unpack_file(struct bytes from, struct buffer *out);
