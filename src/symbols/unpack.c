#include "symbols/unpack.h"

#include <inttypes.h>
#if HAVE_LZMA
#include <lzma.h>
#endif

#define XZ_STEP_SIZE ((size_t)1 << 16)

static struct error *unpack(enum compression method, struct bytes from, size_t limit,
			    struct buffer *out)
{
	struct decompressor *decompressor;

	TRY(decompressor_create(method, &decompressor));
	struct error *error = decompressor_feed(decompressor, &from, limit, out);

	if (!error && !decompressor_at_end(decompressor))
		error = error_failed("the compressed data does not end where it should");
	decompressor_destroy(decompressor);
	return error;
}

struct error *unpack_exactly(enum compression method, struct bytes from, uint64_t size,
			     struct buffer *out)
{
	size_t start = out->length;

	if (size > UNPACKED_SIZE_LIMIT)
		return error_failed("%" PRIu64 " bytes are more than the limit of %" PRIu64
				    " (UNPACKED_SIZE_LIMIT)",
				    size, (uint64_t)UNPACKED_SIZE_LIMIT);
	TRY(unpack(method, from, (size_t)size + 1, out));
	if (out->length - start != size)
		return error_failed("the compressed data is not of the stated size");
	return NULL;
}

static bool unpack_xz(struct bytes from UNUSED, struct buffer *out UNUSED)
{
#if HAVE_LZMA
	lzma_stream stream = { .next_in = from.data, .avail_in = from.size };
	lzma_ret result = lzma_stream_decoder(&stream, UNPACKED_FILE_LIMIT, 0);

	while (result == LZMA_OK && stream.total_out < UNPACKED_FILE_LIMIT) {
		stream.next_out = (uint8_t *)buffer_reserve(out, XZ_STEP_SIZE);
		stream.avail_out = XZ_STEP_SIZE;
		result = lzma_code(&stream, LZMA_FINISH);
		buffer_commit(out, (char *)stream.next_out);
	}
	lzma_end(&stream);
	return result == LZMA_STREAM_END;
#else
	return false;
#endif
}

bool unpack_file(struct bytes from, struct buffer *out)
{
	struct text start = text_of_bytes(bytes_slice(from, 0, 4));
	bool is_zstd = text_is(start, ZSTD_MAGIC);

	if (!is_zstd && !text_starts_with(start, TEXT(GZIP_MAGIC)))
		return unpack_xz(from, out);
	struct error *error = unpack(is_zstd ? COMPRESSION_ZSTD : COMPRESSION_ZLIB, from,
				     UNPACKED_FILE_LIMIT, out);
	bool is_whole = !error;

	error_destroy(error);
	return is_whole;
}
