// Encodes single records, in either byte order, by the layouts that the reader uses.
#pragma once

#include "base/error.h"
#include "formats/perf/records.h"
#include "formats/perf/sample_layout.h"

#define RECORD_MAX_SIZE UINT16_MAX

// Any record but a sample.
struct perf_record {
	uint32_t type;
	uint16_t misc;
	union record_body body;
	uint64_t trailer_parts; // the event's sample_type, or 0 if the record has no trailer
	struct sample trailer;
};

// Exact sizes, with the header. They may be above RECORD_MAX_SIZE.
size_t perf_sample_size(const struct sample_shape *shape, const struct sample *sample);
size_t perf_record_size(const struct perf_record *record);

// These fill `size` bytes, as measured above.
void perf_sample_encode(uint8_t *to, uint16_t size, bool big_endian, uint16_t misc,
			const struct sample_shape *shape, const struct sample *sample);
void perf_record_encode(uint8_t *to, uint16_t size, bool big_endian,
			const struct perf_record *record);

// These measure and encode. A record that is too large is an error, and leaves `out` as it was.
struct error *perf_sample_append(struct buffer *out, bool big_endian, uint16_t misc,
				 const struct sample_shape *shape, const struct sample *sample);
struct error *perf_record_append(struct buffer *out, bool big_endian,
				 const struct perf_record *record);

// An array of the host's, as the layouts take it.
static inline struct words host_words(const uint64_t *values, size_t count)
{
	return (struct words){ (const uint8_t *)values, (uint32_t)count, 8, HOST_BIG_ENDIAN };
}
