// All that a perf.data says about itself: its events, their ids and its header features.
#pragma once

#include <pthread.h>

#include "event/source.h"
#include "formats/perf/features.h"
#include "formats/perf/file_header.h"
#include "formats/perf/records.h"
#include "formats/perf/sample_layout.h"

#define PERF_FORMAT_NAME "perf.data"
#define PERF_EVENT_LIMIT 16384

// The `format_flags` of the events that a perf.data gives.
enum perf_event_flags {
	PERF_OWNER_INDEX = PERF_EVENT_LIMIT - 1, // see perf_record_owner
	PERF_NO_OWNER = 1 << 14,
	// Not the first event from its record: another counter of a group, or more of a payload.
	PERF_CONTINUES_RECORD = 1 << 15,
};

// One attribute, and the class of its samples.
struct perf_event {
	struct event_class cls;
	struct perf_attr attr;
	struct sample_shape shape;
	VECTOR(uint64_t) ids;
	uint32_t index;         // in the file
	const char *given_name; // by a feature or a record; NULL if none
	const char *tracepoint_name;
	const char *unit; // of a count that was multiplied by `scale`; NULL if none
	double scale;
	struct word_place time_place;
	size_t trailer_size; // 0 without sample_id_all
};

// One file descriptor of an event.
struct perf_id {
	struct perf_event *event;
	uint64_t last_count;      // for a sample that carries its counters
	struct table last_counts; // likewise by thread, as an inherited counter is read for each
};

struct perf_feature {
	bool is_present;
	struct bytes content;
	struct feature_values values;
};

// Only the thread that is reading changes it, and only by adding events and counting records.
struct perf_file {
	struct trace *trace;
	struct file_header header;
	uint64_t features_end; // the offset after the last of them, in a file that was finished
	bool big_endian, is_pipe;
	bool is_unfinished; // its recorder died
	bool is_compressed, is_directory;
	bool is_described; // features that come later are too late
	VECTOR(struct perf_event *) events;
	struct table ids; // of struct perf_id
	struct word_place id_place;
	bool has_one_time_place;
	struct perf_feature features[FEATURE_COUNT];
	struct tracing_data *tracing_data;
	struct buffer split_record; // simpleperf's, while it is being put together

	struct table cgroup_names; // by id; workers read it, under the lock
	pthread_mutex_t cgroup_lock;

	struct aux_piece aux; // what all its pieces have in common

	uint64_t record_counts[RECORD_TYPE_COUNT], unknown_record_count;
};

void perf_file_init(struct perf_file *file, struct trace *trace);
void perf_file_deinit(struct perf_file *file);
// Adds an event, unless its first id is known already. It has no class until it is published.
void perf_file_add_event(struct perf_file *file, const struct perf_attr *attr, struct words ids);
void perf_event_add_id(struct perf_file *file, struct perf_event *event, uint64_t number);
// Describes the trace from the features, the first time, and gives a class to each new event.
void perf_file_publish(struct perf_file *file);

void perf_file_name_cgroup(struct perf_file *file, uint64_t id, struct text name);
// NULL if the file has not named it so far. Any thread may call it.
const char *perf_file_cgroup_name(struct perf_file *file, uint64_t id);
// Those available; 0 if the file does not say.
uint32_t perf_file_cpu_count(const struct perf_file *file);
// A string feature; NULL if the file lacks it.
const char *perf_file_string(const struct perf_file *file, enum feature feature);
// "monotonic" for CLOCK_MONOTONIC; NULL if unknown.
const char *perf_clock_name(uint64_t clock_id);

// Whether `perf stat record` made it.
bool perf_file_has_counts(const struct perf_file *file);
// NULL if the trace is of another format.
const struct perf_file *perf_file_of(const struct trace *trace);
// The attribute that lays out an event's record: its own, or for a group's counter the leader's.
// NULL for the recorder's types of record. Any thread may call it.
const struct perf_event *perf_record_owner(const struct event *event);

static inline struct perf_event *perf_event_by_id(const struct perf_file *file, uint64_t id)
{
	const struct perf_id *found = table_get(&file->ids, id);

	return found ? found->event : NULL;
}

// The word at `place` in a kernel record, or 0 if the record has none there.
ALWAYS_INLINE uint64_t record_word(const uint8_t *record, struct record_header header,
				   struct word_place place, bool big_endian)
{
	int offset = header.type == RECORD_SAMPLE ? RECORD_HEADER_SIZE + place.in_sample
						  : header.size - place.from_end;

	if (unlikely(offset < RECORD_HEADER_SIZE || offset + 8 > header.size))
		return 0;
	return load_u64(record + offset, big_endian);
}

// The event that a kernel record belongs to, or NULL if its id is unknown.
ALWAYS_INLINE struct perf_event *perf_event_of_record(const struct perf_file *file,
						      const uint8_t *record,
						      struct record_header header)
{
	if (unlikely(!file->events.count))
		return NULL;
	struct perf_event *first = file->events.items[0];

	if (file->events.count == 1 || (header.type != RECORD_SAMPLE && !first->trailer_size))
		return first;
	uint64_t id = record_word(record, header, file->id_place, file->big_endian);

	return id ? perf_event_by_id(file, id) : first; // the recorder's own records have id 0
}

// For a kernel record other than a sample, which is of use even if its id is unknown.
static inline const struct perf_event *perf_event_of_trailer(const struct perf_file *file,
							     const uint8_t *record,
							     struct record_header header)
{
	const struct perf_event *event = perf_event_of_record(file, record, header);

	return event || !file->events.count ? event : file->events.items[0];
}

// These fail on a record that is too short for its fields, or a sample that is too long for them.
// `ret` and `trailer` must be zeroed. `event` may be NULL for the recorder's types.
ALWAYS_INLINE bool perf_parse_sample(const struct perf_event *event, const uint8_t *record,
				     size_t size, bool big_endian, struct sample *ret)
{
	struct codec codec = codec_reader(
		(struct bytes){ record + RECORD_HEADER_SIZE, size - RECORD_HEADER_SIZE },
		big_endian);

	sample_layout(&codec, &event->shape, ret);
	return !codec_overrun(&codec) && codec.cursor.left < 8;
}

bool perf_parse_record(const struct perf_event *event, const uint8_t *record, bool big_endian,
		       union record_body *ret, struct sample *trailer);
// Parses the record of an event that a perf.data gave, other than a sample.
struct record_header perf_record_of(const struct event *event, union record_body *ret);
