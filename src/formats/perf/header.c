#include "formats/perf/header.h"

#include <inttypes.h>

#include "formats/perf/learn.h"

#define FIRST_FILE_HEADER_SIZE 72

bool perf_has_magic(struct bytes start, bool *big_endian)
{
	if (start.size < PIPE_HEADER_SIZE)
		return false;
	*big_endian = load_u64(start.data, true) == PERF_MAGIC;
	// The first magic is the same in both orders, so there the header's small size decides.
	if (load_u64(start.data, false) == PERF_FIRST_MAGIC) {
		*big_endian = load_u64(start.data + 8, true) <= FILE_HEADER_SIZE;
		return true;
	}
	return load_u64(start.data, *big_endian) == PERF_MAGIC;
}

// False if some are missing.
static bool read_features(struct perf_file *file, struct bytes content)
{
	uint64_t table_offset = file->header.data.offset + file->header.data.size;
	struct codec table =
		codec_reader(bytes_slice(content, table_offset, SIZE_MAX), file->big_endian);
	unsigned missing = 0;

	file->features_end = table_offset;
	for (unsigned id = 0; id < FEATURE_COUNT; id++) {
		struct section section = { 0 };

		if (!file_header_has_feature(&file->header, id))
			continue;
		section_layout(&table, &section);
		bool is_whole = !codec_overrun(&table) &&
				bytes_contain(content, section.offset, section.size);

		missing += !is_whole;
		if (is_whole)
			file->features_end = MAX(file->features_end, section.offset + section.size);
		if (is_whole ||
		    (id == FEATURE_TRACING_DATA && section.offset && section.offset < content.size))
			perf_learn_feature(file, id,
					   bytes_slice(content, section.offset, section.size),
					   section.offset);
	}
	if (missing)
		trace_damage(file->trace, MIN(table_offset, content.size),
			     "%u header features lie past the end of the file; names and formats "
			     "that they held are missing",
			     missing);
	return !missing;
}

// crosstrace's recorder leaves the features as records too, between the attributes and the data,
// for a file that loses its end.
static void include_preamble(const struct perf_file *file, struct bytes content,
			     struct bytes *records)
{
	const struct file_header *header = &file->header;
	uint64_t start = header->attrs.offset + header->attrs.size;

	if (start < header->data.offset && bytes_contain(content, start, RECORD_HEADER_SIZE) &&
	    record_header_at(content.data + start, file->big_endian).type == RECORD_FEATURE)
		*records = bytes_slice(content, start, header->data.offset - start + records->size);
}

static struct error *read_attrs(struct perf_file *file, struct bytes content)
{
	const struct file_header *header = &file->header;
	uint64_t entry_size = header->attr_entry_size;
	struct bytes entries = bytes_slice(content, header->attrs.offset, header->attrs.size);
	uint64_t id_bytes_left = content.size; // bounds the work if id sections overlap

	if (entry_size < ATTR_SIZE_FIRST + SECTION_SIZE || entries.size < entry_size)
		return error_failed(
			"%s: offset 0x%" PRIx64 ": the header's list of events is cut short "
			"or damaged, so no record can be read; copy or record the file again",
			file->trace->path, header->attrs.offset);
	for (uint64_t at = 0; at + entry_size <= entries.size; at += entry_size) {
		struct codec attr_codec =
			codec_reader(bytes_slice(entries, at, entry_size), file->big_endian);
		struct codec ids_codec = codec_reader(
			bytes_slice(entries, at + entry_size - SECTION_SIZE, SECTION_SIZE),
			file->big_endian);
		struct perf_attr attr = { 0 };
		struct section ids;

		attr_layout(&attr_codec, &attr);
		section_layout(&ids_codec, &ids);
		struct cursor cursor =
			cursor_over(bytes_slice(content, ids.offset, MIN(ids.size, id_bytes_left)),
				    file->big_endian);

		id_bytes_left -= cursor.left;
		if (codec_overrun(&attr_codec) || cursor.left != ids.size)
			trace_damage(
				file->trace, header->attrs.offset + at,
				"an event's description is damaged; its samples may be left out");
		if (!codec_overrun(&attr_codec))
			perf_file_add_event(file, &attr, cursor_words(&cursor, cursor.left / 8, 8));
	}
	return NULL;
}

struct error *perf_read_header(struct perf_file *file, struct bytes content, struct bytes *ret)
{
	struct file_header *header = &file->header;
	bool has_features = false;

	if (!perf_has_magic(content, &file->big_endian))
		return error_failed("%s: not a perf.data file", file->trace->path);
	struct codec codec = codec_reader(content, file->big_endian);

	file->trace->big_endian = file->big_endian;
	file_header_layout(&codec, header);
	file->is_pipe = header->size == PIPE_HEADER_SIZE;
	*ret = bytes_slice(content, PIPE_HEADER_SIZE, SIZE_MAX);
	if (file->is_pipe)
		return NULL;
	if (codec_overrun(&codec) || header->size < FIRST_FILE_HEADER_SIZE)
		return error_failed(
			"%s: offset 0x8: the header is cut short or damaged, so no record "
			"can be read; copy or record the file again",
			file->trace->path);
	// Most features are in the first half of the first word, so its true reading is the
	// smaller.
	if (file->big_endian && header->features[0] >> 32 > low_bits(header->features[0], 32))
		file_header_exchange_halves(header);
	TRY(read_attrs(file, content));
	file->is_unfinished = !header->data.size;
	*ret = bytes_slice(content, header->data.offset,
			   file->is_unfinished ? SIZE_MAX : header->data.size);
	if (file->is_unfinished)
		trace_damage(
			file->trace, header->data.offset,
			"the recording was not finished (its data size is 0); reading every "
			"record that was written. `convert --to perf` makes a whole file of it");
	else if (ret->size < header->data.size)
		trace_damage(file->trace, content.size,
			     "the file ends %" PRIu64
			     " bytes before its records do; reading those that "
			     "are there, without the header features that came after them",
			     header->data.size - ret->size);
	else
		has_features = read_features(file, content);
	if (!has_features && !file->is_unfinished)
		include_preamble(file, content, ret);
	return NULL;
}
