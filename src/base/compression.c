#include "base/compression.h"

#if HAVE_ZSTD
#include <zstd.h>
#endif
#if HAVE_ZLIB
#define ZLIB_CONST
#include <zlib.h>
#endif

#define STEP_SIZE ((size_t)1 << 17)

// One direction of one library. A step moves bytes from `from` to `to`, and returns NULL or the
// library's word for what is wrong.
struct engine {
	void *(*create)(int level);
	void (*destroy)(void *state);
	void (*reset)(void *state);
	const char *(*step)(void *state, struct bytes *from, uint8_t *to, size_t *size, bool last,
			    bool *done);
};

struct decompressor {
	const struct engine *engine;
	void *state;
	bool at_end;
};

struct compressor {
	const struct engine *engine;
	void *state;
};

#if HAVE_ZSTD
static void *zstd_decoder_create(int level UNUSED)
{
	return ZSTD_createDCtx();
}

static void zstd_decoder_destroy(void *state)
{
	ZSTD_freeDCtx(state);
}

static void zstd_decoder_reset(void *state)
{
	ZSTD_DCtx_reset(state, ZSTD_reset_session_only);
}

static const char *zstd_outcome(size_t result, struct bytes *from, const ZSTD_inBuffer *in,
				bool *done)
{
	*from = bytes_slice(*from, in->pos, SIZE_MAX);
	*done = !result;
	return ZSTD_isError(result) ? ZSTD_getErrorName(result) : NULL;
}

static const char *zstd_decode(void *state, struct bytes *from, uint8_t *to, size_t *size,
			       bool last UNUSED, bool *done)
{
	ZSTD_inBuffer in = { from->data, from->size, 0 };
	ZSTD_outBuffer out = { to, *size, 0 };
	size_t result = ZSTD_decompressStream(state, &out, &in);

	*size = out.pos;
	return zstd_outcome(result, from, &in, done);
}

static void *zstd_encoder_create(int level)
{
	ZSTD_CCtx *context = ZSTD_createCCtx();

	if (context)
		ZSTD_CCtx_setParameter(context, ZSTD_c_compressionLevel, level);
	return context;
}

static void zstd_encoder_destroy(void *state)
{
	ZSTD_freeCCtx(state);
}

static const char *zstd_encode(void *state, struct bytes *from, uint8_t *to, size_t *size,
			       bool last, bool *done)
{
	ZSTD_inBuffer in = { from->data, from->size, 0 };
	ZSTD_outBuffer out = { to, *size, 0 };
	size_t result = ZSTD_compressStream2(state, &out, &in, last ? ZSTD_e_end : ZSTD_e_flush);

	*size = out.pos;
	return zstd_outcome(result, from, &in, done);
}
#endif

#if HAVE_ZLIB
#define WINDOW_GZIP (MAX_WBITS + 16)
#define WINDOW_EITHER_HEADER (MAX_WBITS + 32)

static void *zlib_decoder_create(int level UNUSED)
{
	z_stream *stream = NEW(z_stream);

	return inflateInit2(stream, WINDOW_EITHER_HEADER) == Z_OK ? stream : (free(stream), NULL);
}

static void zlib_decoder_destroy(void *state)
{
	inflateEnd(state);
	free(state);
}

static void zlib_decoder_reset(void *state)
{
	inflateReset(state);
}

static const char *zlib_step(z_stream *stream, int (*run)(z_stream *, int), int flush,
			     struct bytes *from, uint8_t *to, size_t *size, bool *done)
{
	stream->next_in = from->data;
	stream->avail_in = (uInt)MIN(from->size, STEP_SIZE * 64);
	stream->next_out = to;
	stream->avail_out = (uInt)*size;
	size_t offered = stream->avail_in;
	int result = run(stream, offered == from->size ? flush : Z_NO_FLUSH);

	*from = bytes_slice(*from, offered - stream->avail_in, SIZE_MAX);
	*size -= stream->avail_out;
	*done = result == Z_STREAM_END ||
		(flush == Z_SYNC_FLUSH && !from->size && stream->avail_out);
	if (result == Z_OK || result == Z_STREAM_END || result == Z_BUF_ERROR)
		return NULL;
	return stream->msg ? stream->msg : zError(result);
}

static const char *zlib_decode(void *state, struct bytes *from, uint8_t *to, size_t *size,
			       bool last UNUSED, bool *done)
{
	return zlib_step(state, inflate, Z_NO_FLUSH, from, to, size, done);
}

static void *zlib_encoder_create(int level)
{
	z_stream *stream = NEW(z_stream);
	int result = deflateInit2(stream, level ? level : Z_DEFAULT_COMPRESSION, Z_DEFLATED,
				  WINDOW_GZIP, MAX_MEM_LEVEL, Z_DEFAULT_STRATEGY);

	return result == Z_OK ? stream : (free(stream), NULL);
}

static void zlib_encoder_destroy(void *state)
{
	deflateEnd(state);
	free(state);
}

static const char *zlib_encode(void *state, struct bytes *from, uint8_t *to, size_t *size,
			       bool last, bool *done)
{
	return zlib_step(state, deflate, last ? Z_FINISH : Z_SYNC_FLUSH, from, to, size, done);
}
#endif

static const struct method {
	const char *name;
	struct engine decoder, encoder;
} methods[] = {
	[COMPRESSION_ZSTD] = {
		.name = "zstd",
#if HAVE_ZSTD
		.decoder = { zstd_decoder_create, zstd_decoder_destroy, zstd_decoder_reset, zstd_decode },
		.encoder = { zstd_encoder_create, zstd_encoder_destroy, NULL, zstd_encode },
#endif
	},
	[COMPRESSION_ZLIB] = {
		.name = "zlib",
#if HAVE_ZLIB
		.decoder = { zlib_decoder_create, zlib_decoder_destroy, zlib_decoder_reset, zlib_decode },
		.encoder = { zlib_encoder_create, zlib_encoder_destroy, NULL, zlib_encode },
#endif
	},
};

static struct error *engine_start(const struct engine *engine, const char *name, int level,
				  void **ret)
{
	if (!engine->create)
		return error_failed("this build of crosstrace has no %s; use a full build", name);
	*ret = engine->create(level);
	return *ret ? NULL : error_failed("cannot start %s at level %d", name, level);
}

struct error *decompressor_create(enum compression method, struct decompressor **ret)
{
	void *state = NULL;

	TRY(engine_start(&methods[method].decoder, methods[method].name, 0, &state));
	*ret = NEW(struct decompressor);
	**ret = (struct decompressor){ &methods[method].decoder, state, false };
	return NULL;
}

void decompressor_destroy(struct decompressor *decompressor)
{
	if (decompressor)
		decompressor->engine->destroy(decompressor->state);
	free(decompressor);
}

void decompressor_reset(struct decompressor *decompressor)
{
	decompressor->engine->reset(decompressor->state);
	decompressor->at_end = false;
}

struct error *decompressor_feed(struct decompressor *decompressor, struct bytes *from, size_t limit,
				struct buffer *out)
{
	while (limit) {
		size_t size = MIN(limit, STEP_SIZE), offered = from->size;
		bool at_end;
		const char *fault = decompressor->engine->step(decompressor->state, from,
							       (uint8_t *)buffer_reserve(out, size),
							       &size, false, &at_end);

		out->length += size;
		limit -= size;
		if (fault)
			return error_failed("cannot decompress: %s", fault);
		if (!size && from->size == offered)
			break;
		decompressor->at_end = at_end;
	}
	return NULL;
}

bool decompressor_at_end(const struct decompressor *decompressor)
{
	return decompressor->at_end;
}

struct error *compressor_create(enum compression method, int level, struct compressor **ret)
{
	void *state = NULL;

	TRY(engine_start(&methods[method].encoder, methods[method].name, level, &state));
	*ret = NEW(struct compressor);
	**ret = (struct compressor){ &methods[method].encoder, state };
	return NULL;
}

void compressor_destroy(struct compressor *compressor)
{
	if (compressor)
		compressor->engine->destroy(compressor->state);
	free(compressor);
}

struct error *compressor_feed(struct compressor *compressor, struct bytes from, bool last,
			      struct buffer *out)
{
	for (bool done = false; !done;) {
		size_t size = STEP_SIZE;
		const char *fault = compressor->engine->step(compressor->state, &from,
							     (uint8_t *)buffer_reserve(out, size),
							     &size, last, &done);

		if (fault)
			return error_failed("cannot compress: %s", fault);
		out->length += size;
	}
	return NULL;
}

struct error *compress_whole(enum compression method, int level, struct bytes from,
			     struct buffer *out)
{
	struct compressor *compressor;

	TRY(compressor_create(method, level, &compressor));
	struct error *error = compressor_feed(compressor, from, true, out);

	compressor_destroy(compressor);
	return error;
}
