// `evlist`: a line for each event or group.
#include <inttypes.h>

#include "base/escape.h"
#include "views/perf_file/perf_file.h"

void print_group(struct buffer *out, const struct perf_file *file, const struct perf_event *leader)
{
	buffer_plain(out, text_of(leader->cls.group_name ? leader->cls.group_name : ""));
	for (size_t i = leader->index;
	     i < file->events.count && file->events.items[i]->cls.group_leader == &leader->cls; i++)
		buffer_printf(out, "%c%s", i == leader->index ? '{' : ',',
			      file->events.items[i]->cls.name.plain.data);
	buffer_char(out, '}');
}

static void print_trace_fields(struct buffer *out, const struct event_class *cls)
{
	const char *separator = " trace_fields: ";

	for (size_t i = 0; cls->tracepoint && i < cls->field_count; i++) {
		if (cls->fields[i].is_context)
			continue;
		buffer_string(out, separator);
		buffer_plain(out, text_of(cls->fields[i].name));
		separator = ",";
	}
	if (*separator != ',')
		buffer_string(out, cls->tracepoint ? " (no trace field)" : " (not a tracepoint)");
}

static void print_event(struct buffer *out, const struct perf_file *file,
			const struct perf_event *event, const struct evlist_options *options)
{
	buffer_text(out, event->cls.name.plain);
	if (options->verbose || options->frequency || options->trace_fields)
		buffer_char(out, ':');
	if (options->verbose)
		attr_print_fields(out, file, event, ": ");
	else if (options->frequency)
		buffer_printf(out, " sample_%s=%" PRIu64,
			      attr_flag(&event->attr, ATTR_FREQ) ? "freq" : "period",
			      event->attr.sample_period);
	if (options->trace_fields) {
		buffer_repeat(out, ',', options->verbose || options->frequency);
		print_trace_fields(out, &event->cls);
	}
}

void evlist_print(struct buffer *out, const struct perf_file *file,
		  const struct evlist_options *options)
{
	bool has_tracepoint = false, has_group = false;

	vector_each(each, &file->events) {
		const struct perf_event *event = *each;
		const struct event_class *leader = event->cls.group_leader;

		has_tracepoint |= event->attr.type == ATTR_TRACEPOINT;
		has_group |= leader != NULL;
		if (!options->groups || !leader)
			print_event(out, file, event, options);
		else if (leader == &event->cls)
			print_group(out, file, event);
		else
			continue;
		buffer_char(out, '\n');
	}
	if (has_tracepoint && !options->trace_fields)
		buffer_string(
			out,
			"# Tip: use 'crosstrace evlist --trace-fields' to show fields for tracepoint events\n");
	if (has_group && !options->groups)
		buffer_string(out, "# Tip: use 'crosstrace evlist -g' to show group information\n");
}
