#include "formats/perf/write_record.h"

// The layouts take what they may fill in, so these give them copies.
static void whole_sample_layout(struct codec *codec, struct record_header header,
				const struct sample_shape *shape, struct sample sample)
{
	record_header_layout(codec, &header);
	sample_layout(codec, shape, &sample);
}

static void whole_record_layout(struct codec *codec, uint16_t size,
				const struct perf_record *original)
{
	struct perf_record record = *original;
	struct record_header header = { record.type, record.misc, size };

	record_header_layout(codec, &header);
	record_body_layout(codec, &header, &record.body);
	trailer_layout(codec, record.trailer_parts, &record.trailer);
}

size_t perf_sample_size(const struct sample_shape *shape, const struct sample *sample)
{
	struct codec codec = codec_measurer();

	whole_sample_layout(&codec, (struct record_header){ 0 }, shape, *sample);
	return codec.size;
}

size_t perf_record_size(const struct perf_record *record)
{
	struct codec codec = codec_measurer();

	whole_record_layout(&codec, 0, record);
	return codec.size;
}

void perf_sample_encode(uint8_t *to, uint16_t size, bool big_endian, uint16_t misc,
			const struct sample_shape *shape, const struct sample *sample)
{
	struct codec codec = codec_writer(to, size, big_endian);

	whole_sample_layout(&codec, (struct record_header){ RECORD_SAMPLE, misc, size }, shape,
			    *sample);
}

void perf_record_encode(uint8_t *to, uint16_t size, bool big_endian,
			const struct perf_record *record)
{
	struct codec codec = codec_writer(to, size, big_endian);

	whole_record_layout(&codec, size, record);
}

static struct error *check_size(uint32_t type, size_t size)
{
	if (size <= RECORD_MAX_SIZE)
		return NULL;
	return error_failed(
		"a %s record of %zu bytes is over perf.data's limit of %d (RECORD_MAX_SIZE)",
		record_type_name(type) ? record_type_name(type) : "new kind of", size,
		RECORD_MAX_SIZE);
}

struct error *perf_sample_append(struct buffer *out, bool big_endian, uint16_t misc,
				 const struct sample_shape *shape, const struct sample *sample)
{
	size_t size = perf_sample_size(shape, sample);

	TRY(check_size(RECORD_SAMPLE, size));
	perf_sample_encode(buffer_extend(out, size), (uint16_t)size, big_endian, misc, shape,
			   sample);
	return NULL;
}

struct error *perf_record_append(struct buffer *out, bool big_endian,
				 const struct perf_record *record)
{
	size_t size = perf_record_size(record);

	TRY(check_size(record->type, size));
	perf_record_encode(buffer_extend(out, size), (uint16_t)size, big_endian, record);
	return NULL;
}
