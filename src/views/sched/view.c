#include "views/sched/view.h"

#include <inttypes.h>

#include "base/escape.h"

static void process(struct sink *sink, struct worker *worker, const struct batch *batch)
{
	timeline_extract(CONTAINER_OF(sink, struct sched_view, sink)->timeline, worker, batch);
}

static struct error *commit(struct sink *sink, struct worker *worker, const struct batch *batch)
{
	struct sched_view *view = CONTAINER_OF(sink, struct sched_view, sink);

	view->worker = worker;
	timeline_apply(view->timeline, worker, batch);
	return NULL;
}

void sched_view_init(struct sched_view *view, const struct sched_setting *setting)
{
	view->sink = (struct sink){ .kinds = TIMELINE_KINDS,
				    .output = setting->output,
				    .process = process,
				    .commit = commit };
	view->catalog = setting->catalog;
	view->timeline = timeline_create(setting->catalog, setting->filter, &view->listener);
}

bool sched_view_begin_input(const struct sched_view *view, const struct trace *trace,
			    struct buffer *out)
{
	if (!timeline_coverage(view->timeline, trace)->switch_count)
		return false;
	if (view->catalog->traces.count > 1) {
		buffer_string(out, "\n# ");
		buffer_plain(out, text_of(trace->path));
		buffer_char(out, '\n');
	}
	return true;
}

// ---- what a recording lacks, and how to record it

struct advice {
	const char *for_switches, *for_wakeups;
};

static struct advice advise(const struct trace *trace)
{
	static const char *const perf = "record with `crosstrace record -a -e sched:sched_switch "
					"-e sched:sched_waking -e sched:sched_wakeup_new`";
	static const char *const ftrace = "record with `trace-cmd record -e sched_switch "
					  "-e sched_waking -e sched_wakeup_new`";
	static const char *const lttng = "record after `lttng enable-event -k "
					 "sched_switch,sched_waking,sched_wakeup_new`";

	if (trace_is_rtems(trace))
		return (struct advice){ "build with CONFIGURE_RECORD_EXTENSIONS_ENABLED",
					"RTEMS records none" };
	const char *command = trace->style == STYLE_FTRACE       ? ftrace
			      : trace->style == STYLE_BABELTRACE ? lttng
								 : perf;

	return (struct advice){ command, command };
}

static void note_gaps(const struct trace *trace, const struct timeline_coverage *coverage)
{
	if (!coverage->has_wakeups)
		trace_note(trace, "%s: has no wake-up events, so delays are unknown; %s",
			   trace->path, advise(trace).for_wakeups);
	if (coverage->is_thinned)
		trace_note(
			trace,
			"%s: has only a sample of its switches, so its figures are wrong; record without -F and -c",
			trace->path);
	if (coverage->unseen_start_count)
		trace_note(trace,
			   "%s: %" PRIu64 " of %" PRIu64
			   " runs have no recorded start, so run times "
			   "and delays leave them out; record all threads, with -a",
			   trace->path, coverage->unseen_start_count, coverage->switch_count);
	if (coverage->loss_count)
		trace_note(trace,
			   "%s: events were lost in %" PRIu64 " place%s, and the runs and delays "
			   "that span a loss are left out; record with larger buffers",
			   trace->path, coverage->loss_count, coverage->loss_count == 1 ? "" : "s");
}

struct error *sched_view_finish(struct sched_view *view)
{
	const struct catalog *catalog = view->catalog;
	bool has_switches = false;

	timeline_finish(view->timeline);
	vector_each(each, &catalog->traces) {
		const struct trace *trace = *each;
		const struct timeline_coverage *coverage = timeline_coverage(view->timeline, trace);

		if (coverage->switch_count) {
			has_switches = true;
			note_gaps(trace, coverage);
			continue;
		}
		AUTO_FREE char *lack = format_string("%s: has no context switches; %s", trace->path,
						     advise(trace).for_switches);

		if (!has_switches && trace->index + 1 == catalog->traces.count)
			return error_failed("%s", lack);
		trace_note(trace, "%s", lack);
	}
	return NULL;
}
