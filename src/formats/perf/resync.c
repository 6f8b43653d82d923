#include "formats/perf/resync.h"

#define RECORDS_AS_EVIDENCE 3
#define LONGEST_UNKNOWN_SEQUENCE 64
#define LARGEST_PADDING 64 // after a name, as some recorders write them

static bool sample_is_sound(const struct perf_file *file, const uint8_t *record,
			    struct record_header header)
{
	const struct perf_event *event = perf_event_of_record(file, record, header);
	struct sample sample = { 0 };

	return event && (!sample_shape_is_known(&event->shape) ||
			 perf_parse_sample(event, record, header.size, file->big_endian, &sample));
}

static bool kernel_record_is_sound(const struct perf_file *file, const uint8_t *record,
				   struct record_header header)
{
	const struct perf_event *event = perf_event_of_trailer(file, record, header);
	union record_body body = { 0 };
	struct sample trailer = { 0 };
	struct codec needed = codec_measurer();

	if (!perf_parse_record(event, record, file->big_endian, &body, &trailer))
		return false;
	record_body_layout(&needed, &header, &body);
	return header.size <= RECORD_HEADER_SIZE + needed.size + LARGEST_PADDING +
				      (event ? event->trailer_size : 0);
}

bool record_is_sound(const struct perf_file *file, const uint8_t *record)
{
	struct record_header header = record_header_at(record, file->big_endian);
	union record_body body = { 0 };

	if (!record_type_name(header.type) || header.size < RECORD_HEADER_SIZE)
		return false;
	if (header.type == RECORD_SAMPLE)
		return sample_is_sound(file, record, header);
	if (header.type < RECORD_FIRST_USER_TYPE)
		return kernel_record_is_sound(file, record, header);
	if (header.type == RECORD_FINISHED_ROUND || header.type == RECORD_FINISHED_INIT)
		return header.size == RECORD_HEADER_SIZE;
	return perf_parse_record(NULL, record, file->big_endian, &body, NULL);
}

// The size of the record at the start of `from`, or 0 if no whole one is there.
static size_t whole_record_size(const struct perf_file *file, struct bytes from)
{
	if (from.size < RECORD_HEADER_SIZE)
		return 0;
	size_t size = record_size(record_header_at(from.data, file->big_endian));

	return size >= RECORD_HEADER_SIZE && size <= from.size ? size : 0;
}

// Whether `from` ends here or within a record, which says nothing against the records before.
static bool is_end(const struct perf_file *file, struct bytes from)
{
	if (from.size < RECORD_HEADER_SIZE)
		return true;
	struct record_header header = record_header_at(from.data, file->big_endian);

	return record_type_name(header.type) && header.size > from.size;
}

bool record_leads_on(const struct perf_file *file, struct bytes from)
{
	uint32_t first_type = record_header_at(from.data, file->big_endian).type;

	for (unsigned i = 0; i < LONGEST_UNKNOWN_SEQUENCE; i++) {
		size_t size = whole_record_size(file, from);

		if (!size)
			return is_end(file, from) ||
			       record_header_at(from.data, file->big_endian).type == first_type;
		if (record_type_name(record_header_at(from.data, file->big_endian).type))
			return record_is_sound(file, from.data);
		from = bytes_slice(from, size, SIZE_MAX);
	}
	return true;
}

static bool starts_records(const struct perf_file *file, struct bytes from)
{
	for (unsigned i = 0; i < RECORDS_AS_EVIDENCE; i++) {
		size_t size = whole_record_size(file, from);

		if (!size)
			return i && is_end(file, from);
		if (!record_is_sound(file, from.data))
			return false;
		if (record_header_at(from.data, file->big_endian).type == RECORD_AUXTRACE)
			return true; // a payload follows, not a record
		from = bytes_slice(from, size, SIZE_MAX);
	}
	return true;
}

size_t distance_to_records(const struct perf_file *file, struct bytes from)
{
	size_t distance = 0;

	// Byte by byte, because compressed records leave the others unaligned.
	while (distance < from.size && !starts_records(file, bytes_slice(from, distance, SIZE_MAX)))
		distance++;
	return distance;
}
