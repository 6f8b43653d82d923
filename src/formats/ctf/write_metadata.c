#include "formats/ctf/write_metadata.h"

#include "base/text.h"

// Trace Compass gives its kernel views to a trace that claims to come from LTTng's kernel tracer.
static const struct environment_entry rtems_environment[] = {
	{ "hostname", "RTEMS", false },     { "domain", "kernel", false },
	{ "sysname", "Linux", false },      { "kernel_release", "5", false },
	{ "kernel_version", "0", false },   { "tracer_name", "lttng-modules", false },
	{ "tracer_major", "2", true },      { "tracer_minor", "11", true },
	{ "tracer_patchlevel", "0", true },
};

// The first entry of a name stands.
static void add_entry(struct written_metadata *metadata, struct environment_entry entry)
{
	if (!entry.value)
		return;
	vector_each(earlier, &metadata->environment)
		if (!strcmp(earlier->name, entry.name))
			return;
	vector_push(&metadata->environment, entry);
}

static void add_text(struct written_metadata *metadata, const char *name, const char *value)
{
	add_entry(metadata, (struct environment_entry){ name, value, false });
}

static bool is_plain_integer(const char *string)
{
	int64_t number;

	return text_to_signed(text_of(string), 10, &number) && number >= 0 &&
	       (*string > '0' || !strcmp(string, "0"));
}

static void describe_environment(struct written_metadata *metadata, const struct trace *trace)
{
	if (takes_rtems_form(trace)) {
		for (size_t i = 0; i < ARRAY_LENGTH(rtems_environment); i++)
			add_entry(metadata, rtems_environment[i]);
	} else if (trace->style == STYLE_BABELTRACE) {
		add_text(metadata, "hostname", trace->hostname);
		add_text(metadata, "kernel_release", trace->os_release);
	} else {
		// perf's names, which go with its names for events and fields.
		add_text(metadata, "host", trace->hostname);
		add_text(metadata, "release", trace->os_release);
		add_text(metadata, "domain", "kernel");
		add_text(metadata, "tracer_name", trace->style == STYLE_FTRACE ? "ftrace" : "perf");
	}
	add_text(metadata, "sysname", trace->os_name);
	add_text(metadata, "machine", trace->machine);
	vector_each(property, &trace->properties)
		add_entry(metadata, (struct environment_entry){
					    stored_name(property->name, &metadata->arena),
					    property->value, is_plain_integer(property->value) });
}

void written_metadata_describe(struct written_metadata *metadata, const struct trace *trace)
{
	const struct trace_clock *clock = &trace->clock;
	// A CTF clock may have an offset from an unknown origin.
	int64_t offset =
		clock->has_epoch || trace->style == STYLE_BABELTRACE ? clock->epoch_offset : 0;
	int64_t second = (int64_t)NS_PER_SECOND, rest = offset % second;

	describe_environment(metadata, trace);
	metadata->clock.name = stored_name(clock->name, &metadata->arena);
	metadata->clock.has_epoch = clock->has_epoch;
	metadata->clock.offset_seconds = offset / second - (rest < 0);
	metadata->clock.offset_nanoseconds = (uint32_t)(rest < 0 ? rest + second : rest);
}

void written_metadata_deinit(struct written_metadata *metadata)
{
	vector_deinit(&metadata->environment);
	arena_deinit(&metadata->arena);
}
