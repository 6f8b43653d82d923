// The events other than samples, which the --show-*-events flags add.
#include "base/escape.h"
#include "views/script/script.h"

static unsigned flag_for(const struct event_class *cls)
{
	static const struct {
		const char *name;
		unsigned flag;
	} by_name[] = {
		{ "PERF_RECORD_KSYMBOL", SHOW_BPF },
		{ "PERF_RECORD_BPF_EVENT", SHOW_BPF },
		{ "PERF_RECORD_NAMESPACES", SHOW_NAMESPACE },
		{ "PERF_RECORD_CGROUP", SHOW_CGROUP },
		{ "PERF_RECORD_FINISHED_ROUND", SHOW_ROUND },
		{ "PERF_RECORD_TEXT_POKE", SHOW_TEXT_POKE },
		{ "PERF_RECORD_LOST_SAMPLES", 0 },
	};
	static const unsigned by_kind[EVENT_OTHER + 1] = {
		[EVENT_MAPPING] = SHOW_MMAP, [EVENT_COMM] = SHOW_TASK,     [EVENT_FORK] = SHOW_TASK,
		[EVENT_EXIT] = SHOW_TASK,    [EVENT_SWITCH] = SHOW_SWITCH, [EVENT_LOST] = SHOW_LOST,
	};

	for (size_t i = 0; i < ARRAY_LENGTH(by_name); i++)
		if (text_is(cls->name.raw, by_name[i].name))
			return by_name[i].flag;
	return by_kind[cls->kind];
}

bool script_shows_class(const struct script_options *options, const struct event_class *cls)
{
	return options->shown_records & flag_for(cls);
}

void script_print_bookkeeping(const struct event *event, struct worker *worker)
{
	struct buffer *out = &worker->out;

	if (event->cls->methods.print) {
		event_print(event, &worker->print, out);
	} else if (event->cls->kind == EVENT_LOST) {
		buffer_string(out, " lost ");
		if (event->lost)
			buffer_unsigned(out, event->lost);
		else
			buffer_string(out, "some");
	} else if (event->cls->kind == EVENT_MAPPING) {
		buffer_string(out, ": ");
		buffer_plain(out, event->mapping->path);
	} else {
		buffer_string(out, ": ");
		buffer_text(out, event->task->comm->plain);
		buffer_char(out, ':');
		buffer_signed(out, event->task->tid);
	}
}
