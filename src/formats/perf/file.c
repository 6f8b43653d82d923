#include "formats/perf/file.h"

#include "base/text.h"
#include "tracepoint/tracing_data.h"

void perf_file_deinit(struct perf_file *file)
{
	vector_each(event, &file->events)
		vector_deinit(&(*event)->ids);
	vector_deinit(&file->events);
	table_each(struct perf_id, id, &file->ids)
		table_deinit(&id->last_counts);
	table_deinit(&file->ids);
	if (file->tracing_data)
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
		trace_damage(file->trace, 0, "more than the limit of %d events; the rest are left out",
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
	struct bytes body = { record + RECORD_HEADER_SIZE, record_size(header) - RECORD_HEADER_SIZE };
	size_t trailer_size = event && header.type < RECORD_FIRST_USER_TYPE ? event->trailer_size : 0;

	if (trailer_size > body.size)
		return false;
	body.size -= trailer_size;
	struct codec codec = codec_reader((struct bytes){ body.data + body.size, trailer_size }, big_endian);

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

static void read_sample(const struct event *event, struct sample *ret)
{
	bool big_endian = event->cls->trace->big_endian;

	perf_parse_sample(perf_record_owner(event), event->record,
			  record_header_at(event->record, big_endian).size, big_endian, ret);
}

static enum class_family family_of(const struct perf_attr *attr)
{
	static const enum class_family families[] = {
		[ATTR_HARDWARE] = FAMILY_HARDWARE, [ATTR_SOFTWARE] = FAMILY_SOFTWARE,
		[ATTR_TRACEPOINT] = FAMILY_TRACE, [ATTR_HARDWARE_CACHE] = FAMILY_HARDWARE_CACHE,
		[ATTR_RAW] = FAMILY_RAW, [ATTR_BREAKPOINT] = FAMILY_BREAKPOINT,
	};

	return attr->type < ARRAY_LENGTH(families) ? families[attr->type] : FAMILY_RAW;
}

static void describe_payload(struct perf_file *file, struct perf_event *event)
{
	static const struct field byte = { .name = "", .bits = 8, .base = 16, .size = 1 };
	static const struct field raw = { .name = "raw_data", .kind = FIELD_ARRAY, .children = &byte,
					  .child_count = 1, .placement = PLACED_TRAILING };
	struct event_class *cls = &event->cls;

	if (event->attr.type == ATTR_TRACEPOINT && file->tracing_data)
		event->tracepoint_name = tracing_data_bind(file->tracing_data, event->attr.config, cls);
	if (!(event->attr.sample_type & SAMPLE_RAW)) {
		cls->field_count = 0;
		cls->methods.print = NULL;
	} else if (!event->tracepoint_name) {
		cls->fields = &raw;
		cls->field_count = 1;
	}
}

static void publish_event(struct perf_file *file, struct perf_event *event)
{
	const struct perf_attr *attr = &event->attr;
	struct event_class *cls = &event->cls;
	bool is_software = attr->type == ATTR_SOFTWARE;
	AUTO_BUFFER name = { 0 };

	describe_payload(file, event);
	cls->family = family_of(attr);
	cls->methods.read_sample = read_sample;
	cls->sample_parts = attr->sample_type;
	cls->period_unit = is_software && attr->config <= SOFTWARE_TASK_CLOCK ? "ns" : NULL;
	cls->precise_level = (uint8_t)attr_precise_level(attr);
	cls->has_branch_call_stack = attr->branch_sample_type & BRANCH_CALL_STACK;
	cls->is_tracking_only = is_software && attr->config == SOFTWARE_DUMMY;
	if (event->given_name || event->tracepoint_name)
		buffer_string(&name, event->given_name ? event->given_name : event->tracepoint_name);
	else
		attr_print_name(&name, attr);
	trace_add_class(file->trace, cls, buffer_as_text(&name));
}

static void form_groups(struct perf_file *file)
{
	struct feature_values values = file->features[FEATURE_GROUP_DESC].values;

	for (uint64_t left = feature_number(&values); left; left--) {
		struct text name = feature_text(&values);
		uint64_t first = feature_number(&values), count = feature_number(&values);

		if (!count || first + count > file->events.count)
			continue;
		struct perf_event **members = &file->events.items[first];
		uint64_t counters = 0;

		if (!text_is(name, "{anon_group}"))
			members[0]->cls.group_name = arena_string(&file->trace->arena, name);
		for (size_t i = 0; i < count; i++)
			counters |= members[i]->shape.branch_type & BRANCH_COUNTERS;
		for (size_t i = 0; i < count; i++) {
			members[i]->cls.group_leader = &members[0]->cls;
			members[i]->shape.branch_type |= counters;
		}
	}
}

void perf_file_publish(struct perf_file *file)
{
	if (file->events.count && !file->events.items[0]->cls.trace)
		form_groups(file);
	vector_each(event, &file->events)
		if (!(*event)->cls.trace)
			publish_event(file, *event);
}
