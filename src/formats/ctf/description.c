// The environment and the clocks of CTF, as the description of a trace.
#include "formats/ctf/description.h"

struct traces {
	struct ctf_layout *const *layouts;
	size_t count;
};

static const char *common_string(const char *a, const char *b)
{
	return a && b && !strcmp(a, b) ? a : NULL;
}

static const char *kept_string(struct trace *trace, const char *string)
{
	return string ? arena_string(&trace->arena, text_of(string)) : NULL;
}

// NULL unless the traces that have the setting agree on it. LTTng and perf name some differently.
static const char *common_setting(struct trace *trace, struct traces traces, const char *name,
				  const char *other_name)
{
	const char *common = NULL;

	for (size_t i = 0; i < traces.count; i++) {
		const struct ctf_metadata *metadata = &traces.layouts[i]->metadata;
		const char *value = ctf_setting(metadata, name);

		if (!value && other_name)
			value = ctf_setting(metadata, other_name);
		if (value && common && strcmp(value, common) != 0)
			return NULL;
		common = value ? value : common;
	}
	return kept_string(trace, common);
}

static bool is_shared(struct traces traces, const struct ctf_setting *setting)
{
	for (size_t i = 1; i < traces.count; i++)
		if (!common_string(ctf_setting(&traces.layouts[i]->metadata, setting->name),
				   setting->value))
			return false;
	return true;
}

static bool is_described(const char *name)
{
	static const char *const names[] = { "machine", "hostname",       "host",
					     "sysname", "kernel_release", "release" };

	for (size_t i = 0; i < ARRAY_LENGTH(names); i++)
		if (!strcmp(names[i], name))
			return true;
	return false;
}

static void describe_machine(struct trace *trace, struct traces traces)
{
	const struct ctf_metadata *first = &traces.layouts[0]->metadata;
	const char *machine = common_setting(trace, traces, "machine", NULL);

	trace->big_endian = first->big_endian;
	trace->hostname = common_setting(trace, traces, "hostname", "host");
	trace->os_name = common_setting(trace, traces, "sysname", NULL);
	trace->os_release = common_setting(trace, traces, "kernel_release", "release");
	if (machine)
		trace_set_machine(trace, text_of(machine));
	vector_each(setting, &first->environment)
		if (is_shared(traces, setting) && !is_described(setting->name))
			trace_add_property(trace, setting->name, setting->value);
}

static struct trace_clock merge_clocks(struct trace_clock a, struct trace_clock b)
{
	return (struct trace_clock){
		.name = common_string(a.name, b.name),
		.has_epoch = a.has_epoch && b.has_epoch,
		.epoch_offset = MIN(a.epoch_offset, b.epoch_offset),
		.identity = a.epoch_offset == b.epoch_offset ? common_string(a.identity, b.identity)
							     : NULL,
	};
}

// The trace's time starts where the earliest of the clocks does.
static struct trace_clock common_clock(struct traces traces)
{
	struct trace_clock common = { 0 };
	size_t count = 0;

	for (size_t i = 0; i < traces.count; i++) {
		table_each(const struct ctf_stream_layout, stream, &traces.layouts[i]->streams) {
			const struct ctf_clock *clock = stream->clock;

			if (!clock)
				continue;
			struct trace_clock own = { .name = clock->name,
						   .has_epoch = clock->counts_from_epoch,
						   .epoch_offset = ctf_clock_offset(clock),
						   .identity = clock->identity };

			common = count++ ? merge_clocks(common, own) : own;
		}
	}
	return common;
}

void ctf_describe(struct trace *trace, struct ctf_layout *const *layouts, size_t count)
{
	struct traces traces = { layouts, count };
	const char *version = layouts[0]->metadata.version == 1 ? "version 1.8" : "version 2";

	trace->style = STYLE_BABELTRACE;
	trace->form = count == 1 ? version
				 : arena_printf(&trace->arena, "%s, %zu traces", version, count);
	describe_machine(trace, traces);
	trace->clock = common_clock(traces);
	trace->clock.name = kept_string(trace, trace->clock.name);
	trace->clock.identity = kept_string(trace, trace->clock.identity);
	for (size_t i = 0; i < count; i++)
		table_each(struct ctf_stream_layout, stream, &layouts[i]->streams)
			if (stream->clock)
				stream->time_shift = (uint64_t)ctf_clock_offset(stream->clock) -
						     (uint64_t)trace->clock.epoch_offset;
}
