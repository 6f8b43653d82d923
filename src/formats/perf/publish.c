// Tells the common model what a perf.data holds: the machine, and a class for each event.
#include "formats/perf/file.h"

#include <inttypes.h>

#include "tracepoint/tracing_data.h"

static void read_sample(const struct event *event, struct sample *ret)
{
	struct perf_file *file = (struct perf_file *)event->cls->trace->format_data;

	perf_parse_sample(perf_record_owner(event), event->record,
			  record_header_at(event->record, file->big_endian).size, file->big_endian,
			  ret);
	if (ret->cgroup)
		ret->cgroup_name = perf_file_cgroup_name(file, ret->cgroup);
}

static enum class_family family_of(const struct perf_attr *attr)
{
	static const enum class_family families[] = {
		[ATTR_HARDWARE] = FAMILY_HARDWARE, [ATTR_SOFTWARE] = FAMILY_SOFTWARE,
		[ATTR_TRACEPOINT] = FAMILY_TRACE,  [ATTR_HARDWARE_CACHE] = FAMILY_HARDWARE_CACHE,
		[ATTR_RAW] = FAMILY_RAW,           [ATTR_BREAKPOINT] = FAMILY_BREAKPOINT,
	};

	return attr->type < ARRAY_LENGTH(families) ? families[attr->type] : FAMILY_RAW;
}

static void describe_payload(struct perf_file *file, struct perf_event *event)
{
	static const struct field byte = { .name = "", .bits = 8, .base = 16, .size = 1 };
	static const struct field raw = { .name = "raw_data",
					  .kind = FIELD_ARRAY,
					  .children = &byte,
					  .child_count = 1,
					  .placement = PLACED_TRAILING };
	struct event_class *cls = &event->cls;

	if (event->attr.type == ATTR_TRACEPOINT && file->tracing_data)
		event->tracepoint_name =
			tracing_data_bind(file->tracing_data, event->attr.config, cls);
	tracing_data_note_limit(file->trace, cls);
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
	cls->period_unit = attr_is_timer(attr) ? "ns" : NULL;
	cls->precise_level = (uint8_t)attr_precise_level(attr);
	cls->has_branch_call_stack = attr->branch_sample_type & BRANCH_CALL_STACK;
	cls->has_symbolic_address = is_software && (attr->config == SOFTWARE_PAGE_FAULTS ||
						    attr->config == SOFTWARE_MINOR_FAULTS ||
						    attr->config == SOFTWARE_MAJOR_FAULTS);
	cls->is_tracking_only = is_software && attr->config == SOFTWARE_DUMMY;
	if (event->given_name || event->tracepoint_name)
		buffer_string(&name,
			      event->given_name ? event->given_name : event->tracepoint_name);
	else
		attr_print_name(&name, attr);
	trace_add_class(file->trace, cls, buffer_as_text(&name));
	if (!sample_shape_is_known(&event->shape))
		trace_damage(
			file->trace, file->header.attrs.offset,
			"event %s has sample_type 0x%" PRIx64 " and read_format 0x%" PRIx64
			", with a bit that this version does not know; its samples are left out",
			cls->name.raw.data, attr->sample_type, attr->read_format);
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

static void describe_clock(const struct perf_file *file, struct trace_clock *clock)
{
	struct feature_values data = file->features[FEATURE_CLOCK_DATA].values;
	const struct perf_attr *attr = file->events.count ? &file->events.items[0]->attr : NULL;

	if (!attr || !attr_flag(attr, ATTR_USE_CLOCKID)) {
		clock->name = "perf";
		return;
	}
	clock->name = perf_clock_name((uint64_t)attr->clockid);
	clock->has_epoch = !attr->clockid; // CLOCK_REALTIME counts from it
	feature_number(&data);             // version
	feature_number(&data);             // clock id
	uint64_t time_of_day = feature_number(&data), reading = feature_number(&data);

	if (time_of_day && attr->clockid) {
		clock->has_epoch = true;
		clock->epoch_offset = (int64_t)(time_of_day - reading);
	}
}

static void describe_command_line(const struct perf_file *file)
{
	struct feature_values words = file->features[FEATURE_CMDLINE].values;
	AUTO_BUFFER line = { 0 };

	for (uint64_t left = feature_number(&words); left; left--) {
		buffer_text(&line, feature_text(&words));
		buffer_string(&line, left > 1 ? " " : "");
	}
	if (line.length)
		trace_add_property(file->trace, "command", buffer_terminate(&line));
}

static void describe_machine(const struct perf_file *file, struct trace *trace)
{
	struct feature_values elf = file->features[FEATURE_E_MACHINE].values;
	const char *machine = perf_file_string(file, FEATURE_ARCH);
	const char *processor = perf_file_string(file, FEATURE_CPUDESC);

	if (file->tracing_data)
		tracing_data_describe(file->tracing_data, trace);
	if (machine)
		trace_set_machine(trace, text_of(machine));
	if (!trace->arch && elf.count)
		trace->arch = arch_by_elf_machine((uint16_t)feature_number(&elf), trace->word_size);
	trace->cpu_count = perf_file_cpu_count(file);
	trace->hostname = perf_file_string(file, FEATURE_HOSTNAME);
	trace->os_name = "Linux";
	trace->os_release = perf_file_string(file, FEATURE_OSRELEASE);
	trace->idle_name = "swapper";
	if (processor)
		trace_add_property(trace, "processor", processor);
}

static void describe_trace(struct perf_file *file)
{
	struct trace *trace = file->trace;
	struct feature_values times = file->features[FEATURE_SAMPLE_TIME].values;
	struct feature_values compression = file->features[FEATURE_COMPRESSED].values;
	const char *version = perf_file_string(file, FEATURE_VERSION);

	feature_number(&compression); // version
	file->is_compressed |= feature_number(&compression) != 0;
	trace->form = arena_printf(&trace->arena, "%s%s%s",
				   file->is_directory ? "directory"
				   : file->is_pipe    ? "pipe"
						      : "file",
				   file->is_compressed ? ", zstd" : "",
				   file->is_unfinished ? ", unfinished" : "");
	trace->first_time = feature_number(&times);
	trace->last_time = feature_number(&times);
	describe_machine(file, trace);
	describe_clock(file, &trace->clock);
	if (version && *version)
		trace_add_property(trace, "recorder version", version);
	describe_command_line(file);
}

void perf_file_publish(struct perf_file *file)
{
	if (!file->is_described) {
		describe_trace(file);
		form_groups(file);
		file->is_described = true;
	}
	size_t first_new = file->events.count;

	while (first_new && !file->events.items[first_new - 1]->cls.trace)
		first_new--;
	for (size_t i = first_new; i < file->events.count; i++)
		publish_event(file, file->events.items[i]);
}
