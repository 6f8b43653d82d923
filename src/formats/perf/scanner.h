// Frames a stream of records, decompressing it where it is compressed, and hands it over in runs.
//
// A recorder copies each CPU's buffer in turn, so records come in long runs that are in time order
// already. Ordering then costs memory for each run, not for each record.
#pragma once

#include "base/compression.h"
#include "formats/perf/file.h"
#include "formats/perf/window.h"

// Whole records side by side, whose times do not fall; or else all without a time.
struct run {
	const uint8_t *position, *end;
	struct chunk *chunk; // a reference of its own; NULL in a mapped file
	uint64_t offset;     // in the file: of `position`, or of the compressed record around it
	bool is_decompressed;
	bool has_samples;
	uint64_t first_time, last_time; // 0 for records that skip the ordering
};

struct scanner {
	struct perf_file *file;
	struct input *input;
	struct window outer; // the input's bytes
	uint64_t end_offset; // in the file, of `outer.end`
	bool is_drained;     // no more will come

	struct decompressor *decompressor;
	struct window inner;     // what the compressed records hold
	struct bytes compressed; // not yet decompressed
	uint64_t compressed_offset;
	bool may_decompress_more, cannot_decompress;

	// A record no larger than a sound one of its type is taken on trust until it is parsed.
	uint16_t largest_sound[RECORD_TYPE_COUNT];
};

// `records` is the part of the input's content that holds records.
void scanner_init(struct scanner *scanner, struct perf_file *file, struct input *input,
		  struct bytes records);
void scanner_deinit(struct scanner *scanner);

enum scan_result {
	SCAN_RUN,
	SCAN_WOULD_WAIT, // for a pipe, when told not to
	SCAN_END,
};

// A record of the recorder's own makes a run by itself, and the file has learnt from it.
struct error *scanner_next(struct scanner *scanner, bool may_wait, struct run *run,
			   enum scan_result *ret);
// The next `size` bytes of the payload after a record, valid until the next call. Fewer only if
// the input ends first. They belong to `scanner->outer.chunk`.
struct error *scanner_payload(struct scanner *scanner, size_t size, struct bytes *ret);

// A kernel record's time, or 0 if it has none. Without times on the other records, samples keep
// their place among them too.
ALWAYS_INLINE uint64_t record_time(const struct perf_file *file, const uint8_t *record,
				   struct record_header header)
{
	const struct perf_event *event = likely(file->has_one_time_place)
						 ? file->events.items[0]
						 : perf_event_of_record(file, record, header);

	if (unlikely(!event || event->time_place.from_end < 0))
		return 0;
	uint64_t time = record_word(record, header, event->time_place, file->big_endian);

	return time == UINT64_MAX ? 0 : time;
}
