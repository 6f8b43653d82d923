#include "record/ledger.h"

#include <linux/perf_event.h>

#include "formats/perf/write_record.h"

// What every sample that we ask for begins with, after its identifier if it has one.
#define LEADING_PARTS (SAMPLE_IP | SAMPLE_TID | SAMPLE_TIME)

void ledger_init(struct ledger *ledger, struct event_list *events, struct binaries *binaries)
{
	*ledger =
		(struct ledger){ .binaries = binaries, .events = events, .first_time = UINT64_MAX };
	vector_each(event, events)
		vector_each(instance, &event->instances)
			table_put(&ledger->events_by_id, instance->id, event);
}

void ledger_deinit(struct ledger *ledger)
{
	table_deinit(&ledger->events_by_id);
}

ALWAYS_INLINE void enter_sample(struct ledger *ledger, uint16_t misc, struct bytes body)
{
	struct codec codec = codec_reader(body, HOST_BIG_ENDIAN);
	struct recorded_event *event = ledger->events->items;
	struct sample sample = { 0 };

	if (ledger->events->count > 1)
		event = table_get(&ledger->events_by_id, codec_uint(&codec, 0, 8));
	sample_layout(&codec, &(struct sample_shape){ .parts = LEADING_PARTS }, &sample);
	if (event) {
		event->sample_count++;
		event->exact_count += !!(misc & MISC_EXACT_IP);
	}
	ledger->sample_count++;
	ledger->first_time = MIN(ledger->first_time, sample.time);
	ledger->last_time = MAX(ledger->last_time, sample.time);
	if (ledger->binaries && sample.pid != ledger->last_pid)
		binaries_note_sample(ledger->binaries, sample.pid);
	ledger->last_pid = sample.pid;
}

// A build id takes the place of the device and inode, so the record keeps its size.
static void add_build_id(struct binaries *binaries, uint8_t *record, struct record_header header,
			 union record_body *body)
{
	const struct build_id *id = binaries_note_mapping(binaries, &body->mmap);

	if (!id)
		return;
	struct codec codec = codec_writer(record, header.size, HOST_BIG_ENDIAN);
	AUTO_FREE char *path = format_string("%.*s", TEXT_ARGUMENTS(body->mmap.path));

	header.misc |= MISC_MMAP_BUILD_ID;
	body->mmap.build_id = build_id_bytes(id);
	body->mmap.path.data = path; // the original is about to be written over
	record_header_layout(&codec, &header);
	record_body_layout(&codec, &header, body);
}

static void enter_other(struct ledger *ledger, uint8_t *record, struct record_header header,
			struct bytes bytes)
{
	struct codec codec = codec_reader(bytes, HOST_BIG_ENDIAN);
	union record_body body;

	memset(&body, 0, sizeof(body));
	record_body_layout(&codec, &header, &body);
	if (header.type == RECORD_LOST)
		ledger->lost_records += body.lost.count;
	else if (header.type == RECORD_LOST_SAMPLES)
		ledger->lost_samples += body.lost.count;
	else if (header.type == RECORD_THROTTLE)
		ledger->throttle_count++;
	else if (header.type == RECORD_AUX)
		ledger->aux_gap_count +=
			!!(body.aux.flags & (PERF_AUX_FLAG_TRUNCATED | PERF_AUX_FLAG_PARTIAL));
	else if (header.type == RECORD_MMAP2 && ledger->binaries)
		add_build_id(ledger->binaries, record, header, &body);
	else if (header.type == RECORD_FORK && ledger->binaries &&
		 !(header.misc & MISC_FORK_SYNTHESIZED))
		binaries_note_fork(ledger->binaries, body.task.parent_pid, body.task.pid);
}

void ledger_enter(struct ledger *ledger, struct buffer *records)
{
	for (size_t offset = 0; offset + RECORD_HEADER_SIZE <= records->length;) {
		uint8_t *record = (uint8_t *)records->data + offset;
		struct record_header header = record_header_at(record, HOST_BIG_ENDIAN);

		if (header.size < RECORD_HEADER_SIZE || header.size > records->length - offset)
			return;
		struct bytes body = { record + RECORD_HEADER_SIZE,
				      (size_t)header.size - RECORD_HEADER_SIZE };

		if (likely(header.type == RECORD_SAMPLE))
			enter_sample(ledger, header.misc, body);
		else
			enter_other(ledger, record, header, body);
		offset += header.size;
	}
}
