#include "formats/perf/file.h"

#include "tracepoint/tracing_data.h"

void perf_file_init(struct perf_file *file, struct trace *trace)
{
	file->trace = trace;
	trace->format_data = file;
	pthread_mutex_init(&file->cgroup_lock, NULL);
}

void perf_file_deinit(struct perf_file *file)
{
	table_deinit(&file->cgroup_names);
	pthread_mutex_destroy(&file->cgroup_lock);
	vector_each(event, &file->events)
		vector_deinit(&(*event)->ids);
	vector_deinit(&file->events);
	table_each(struct perf_id, id, &file->ids)
		table_deinit(&id->last_counts);
	table_deinit(&file->ids);
	tracing_data_destroy(file->tracing_data);
	buffer_deinit(&file->split_record);
}

void perf_event_add_id(struct perf_file *file, struct perf_event *event, uint64_t number)
{
	if (perf_event_by_id(file, number))
		return;
	struct perf_id *id = ARENA_NEW(&file->trace->arena, struct perf_id);

	id->event = event;
	table_put(&file->ids, number, id);
	vector_push(&event->ids, number);
}

void perf_file_add_event(struct perf_file *file, const struct perf_attr *attr, struct words ids)
{
	if (ids.count && perf_event_by_id(file, words_at(ids, 0)))
		return;
	if (file->events.count == PERF_EVENT_LIMIT) {
		trace_damage(
			file->trace, 0,
			"more than the limit of %d events (PERF_EVENT_LIMIT); the rest are left out",
			PERF_EVENT_LIMIT);
		return;
	}
	// All at once, since workers index it while the reader may be adding to it.
	if (!file->events.items) {
		file->events.items = allocate(PERF_EVENT_LIMIT, sizeof(*file->events.items));
		file->events.capacity = PERF_EVENT_LIMIT;
	}
	struct arena *arena = &file->trace->arena;
	struct perf_event *event = ARENA_NEW(arena, struct perf_event);

	event->attr = *attr;
	event->attr.tail.data = arena_copy(arena, attr->tail.data, attr->tail.size);
	event->shape = sample_shape_of(attr);
	event->index = (uint32_t)file->events.count;
	event->scale = 1;
	event->time_place = time_place(attr->sample_type);
	if (attr_flag(attr, ATTR_SAMPLE_ID_ALL))
		event->trailer_size = parts_size(attr->sample_type & TRAILER_PARTS);
	else
		event->time_place.from_end = -1;
	for (size_t i = 0; i < ids.count; i++)
		perf_event_add_id(file, event, words_at(ids, i));
	vector_push(&file->events, event);

	const struct perf_event *first = file->events.items[0];

	file->id_place = id_place(first->attr.sample_type);
	file->has_one_time_place = (event == first || file->has_one_time_place) &&
				   event->time_place.in_sample == first->time_place.in_sample &&
				   event->time_place.from_end == first->time_place.from_end;
}

bool perf_parse_record(const struct perf_event *event, const uint8_t *record, bool big_endian,
		       union record_body *ret, struct sample *trailer)
{
	struct record_header header = record_header_at(record, big_endian);
	struct bytes body = { record + RECORD_HEADER_SIZE,
			      record_size(header) - RECORD_HEADER_SIZE };
	size_t trailer_size =
		event && header.type < RECORD_FIRST_USER_TYPE ? event->trailer_size : 0;

	if (trailer_size > body.size)
		return false;
	body.size -= trailer_size;
	struct codec codec =
		codec_reader((struct bytes){ body.data + body.size, trailer_size }, big_endian);

	if (trailer_size)
		trailer_layout(&codec, event->shape.parts, trailer);
	codec = codec_reader(body, big_endian);
	record_body_layout(&codec, &header, ret);
	return !codec_overrun(&codec);
}

const struct perf_event *perf_record_owner(const struct event *event)
{
	const struct perf_file *file = event->cls->trace->format_data;

	return event->format_flags & PERF_NO_OWNER
		       ? NULL
		       : file->events.items[event->format_flags & PERF_OWNER_INDEX];
}

struct record_header perf_record_of(const struct event *event, union record_body *ret)
{
	bool big_endian = event->cls->trace->big_endian;
	struct sample trailer = { 0 };

	*ret = (union record_body){ 0 };
	perf_parse_record(perf_record_owner(event), event->record, big_endian, ret, &trailer);
	return record_header_at(event->record, big_endian);
}

void perf_file_name_cgroup(struct perf_file *file, uint64_t id, struct text name)
{
	pthread_mutex_lock(&file->cgroup_lock);
	table_put(&file->cgroup_names, id, arena_string(&file->trace->arena, name));
	pthread_mutex_unlock(&file->cgroup_lock);
}

const char *perf_file_cgroup_name(struct perf_file *file, uint64_t id)
{
	pthread_mutex_lock(&file->cgroup_lock);
	const char *name = table_get(&file->cgroup_names, id);

	pthread_mutex_unlock(&file->cgroup_lock);
	return name;
}

uint32_t perf_file_cpu_count(const struct perf_file *file)
{
	struct feature_values cpus = file->features[FEATURE_NRCPUS].values;

	return (uint32_t)feature_number(&cpus);
}

const char *perf_file_string(const struct perf_file *file, enum feature feature)
{
	struct feature_values values = file->features[feature].values;

	return values.count ? arena_string(&file->trace->arena, feature_text(&values)) : NULL;
}

const char *perf_clock_name(uint64_t clock_id)
{
	static const char *const names[] = { [0] = "realtime",
					     [1] = "monotonic",
					     [4] = "monotonic_raw",
					     [7] = "boottime",
					     [11] = "tai" };

	return clock_id < ARRAY_LENGTH(names) ? names[clock_id] : NULL;
}

const struct perf_file *perf_file_of(const struct trace *trace)
{
	return strcmp(trace->format, PERF_FORMAT_NAME) ? NULL : trace->format_data;
}

bool perf_file_has_counts(const struct perf_file *file)
{
	// In a pipe no feature says so, but nothing is set to take samples.
	bool samples = false;

	vector_each(event, &file->events)
		samples |= (*event)->attr.sample_period ||
			   (*event)->shape.parts & ~(uint64_t)SAMPLE_IDENTIFIER;
	return file->features[FEATURE_STAT].is_present || !samples;
}
