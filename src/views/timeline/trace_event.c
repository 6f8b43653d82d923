// The format has only processes and threads, so each input becomes three processes, whose threads
// are the tracks. Slices on one track must nest, which a thread's runs and its calls do not.
#include "views/timeline/trace_event.h"

#include <inttypes.h>

#include "base/escape.h"
#include "event/per_worker.h"
#include "symbols/resolver.h"
#include "views/json_value.h"

enum group {
	GROUP_CPUS,    // a track for each lane of each CPU, and track 0 for what has no place
	GROUP_STATES,  // for each thread, when it waited for a CPU and when it ran
	GROUP_THREADS, // for each thread, its calls and other events
	GROUP_COUNT,
};

enum lane {
	LANE_RUNS,
	LANE_INTERRUPTS,
	LANE_EVENTS, // outside any thread but the idle one
	LANE_COUNT,
};

struct track {
	uint32_t pid, tid;
};

// Workers spell out the instants, and the commit puts each on its track.
struct drafts {
	const struct event *events;
	struct buffer text;
	size_t starts[BATCH_CAPACITY + 1];
	uint64_t untimed_count; // of this batch
};

struct exporter {
	struct sink sink;
	struct timeline_listener listener;
	struct timeline *timeline;
	struct catalog *catalog;
	VECTOR(uint8_t) thread_groups; // by thread index, a bit for each group with its track
	VECTOR(uint8_t) cpu_lanes;     // likewise
	uint64_t untimed_count;
	PER_WORKER(struct drafts) drafts;
	struct worker *worker; // that is committing
};

static struct exporter *exporter_of(struct timeline_listener *listener)
{
	return CONTAINER_OF(listener, struct exporter, listener);
}

// ---- tracks

static struct track track_in(const struct trace *trace, enum group group, uint32_t tid)
{
	return (struct track){ 1 + trace->index * GROUP_COUNT + group, tid };
}

static struct track cpu_track(struct exporter *exporter, const struct timeline_cpu *cpu,
			      enum lane lane)
{
	*vector_slot(&exporter->cpu_lanes, cpu->index) |= (uint8_t)BIT(lane);
	return track_in(cpu->trace, GROUP_CPUS, 1 + (uint32_t)cpu->number * LANE_COUNT + lane);
}

static struct track thread_track(struct exporter *exporter, const struct timeline_thread *thread,
				 enum group group)
{
	*vector_slot(&exporter->thread_groups, thread->index) |= (uint8_t)BIT(group);
	return track_in(thread->trace, group, (uint32_t)thread->tid);
}

// ---- pieces of JSON

static void print_microseconds(struct buffer *out, struct text key, uint64_t nanoseconds)
{
	char *to = put_text(buffer_reserve(out, key.length + NUMBER_MAX_LENGTH), key);

	to = put_text(put_unsigned(to, nanoseconds / 1000), TEXT("."));
	buffer_commit(out, put_digits(to, (uint32_t)(nanoseconds % 1000), 3));
}

// Chrome adds `ts` and `dur` as doubles, and drops a slice that begins before the last one's sum.
// Where that sum would round up, 0.4 ns come off, which a reader of nanoseconds rounds back.
static void print_length(struct buffer *out, uint64_t start, uint64_t end)
{
	double ts = (double)start / 1000, dur = (double)(end - start) / 1000;
	bool rounds_up = ts + dur > (double)end / 1000 && end > start;

	print_microseconds(out, TEXT(",\"dur\":"), end - start - rounds_up);
	if (rounds_up)
		buffer_char(out, '6');
}

// Leaves the object open.
static struct buffer *begin_event(struct exporter *exporter, struct track track)
{
	struct buffer *out = &exporter->worker->out;
	char *to = put_text(buffer_reserve(out, 64), TEXT(",\n{\"pid\":"));

	to = put_text(put_unsigned(to, track.pid), TEXT(",\"tid\":"));
	buffer_commit(out, put_unsigned(to, track.tid));
	return out;
}

// Leaves its arguments open.
static struct buffer *begin_slice(struct exporter *exporter, struct track track,
				  const char *category, struct text name, uint64_t start,
				  uint64_t end)
{
	struct buffer *out = begin_event(exporter, track);

	print_microseconds(out, TEXT(",\"ph\":\"X\",\"ts\":"), start);
	print_length(out, start, end);
	buffer_string(out, ",\"cat\":\"");
	buffer_string(out, category);
	buffer_string(out, "\",\"name\":");
	buffer_json_string(out, name);
	buffer_string(out, ",\"args\":{");
	return out;
}

static void begin_argument(struct buffer *out, const char *name)
{
	buffer_string(out, out->data[out->length - 1] == '{' ? "\"" : ",\"");
	buffer_string(out, name);
	buffer_string(out, "\":");
}

static void print_number(struct buffer *out, const char *name, int64_t number)
{
	begin_argument(out, name);
	buffer_signed(out, number);
}

static void print_text(struct buffer *out, const char *name, struct text text)
{
	begin_argument(out, name);
	buffer_json_string(out, text);
}

static void end_slice(struct buffer *out, bool has_end)
{
	if (!has_end) {
		begin_argument(out, "unfinished");
		buffer_string(out, "true");
	}
	buffer_string(out, "}}");
}

// ---- slices

static void on_dispatch(struct timeline_listener *listener, const struct run *run)
{
	struct exporter *exporter = exporter_of(listener);

	if (!run->has_ready || !run->thread->tid)
		return;
	struct buffer *out =
		begin_slice(exporter, thread_track(exporter, run->thread, GROUP_STATES), "sched",
			    TEXT("Runnable"), run->ready, run->start);

	if (run->waker) {
		print_text(out, "waker", run->waker->comm->raw);
		print_number(out, "waker_tid", run->waker->tid);
	}
	end_slice(out, true);
}

static void on_run(struct timeline_listener *listener, const struct run *run)
{
	struct exporter *exporter = exporter_of(listener);
	const struct timeline_thread *thread = run->thread;

	if (!run->has_start || !thread->tid)
		return;
	struct buffer *out = begin_slice(exporter, thread_track(exporter, thread, GROUP_STATES),
					 "sched", TEXT("Running"), run->start, run->end);

	if (run->cpu) {
		print_number(out, "cpu", run->cpu->number);
		end_slice(out, run->has_end);
		begin_slice(exporter, cpu_track(exporter, run->cpu, LANE_RUNS), "sched",
			    thread->comm->raw, run->start, run->end);
		print_number(out, "tid", thread->tid);
	}
	if (run->start_priority != NO_PRIORITY)
		print_number(out, "priority", run->start_priority);
	if (run->end_state != '?')
		print_text(out, "end_state", (struct text){ &run->end_state, 1 });
	end_slice(out, run->has_end);
}

static struct track event_track(struct exporter *exporter, const struct trace *trace,
				const struct timeline_cpu *cpu,
				const struct timeline_thread *thread)
{
	if (thread && thread->tid)
		return thread_track(exporter, thread, GROUP_THREADS);
	return cpu ? cpu_track(exporter, cpu, LANE_EVENTS) : track_in(trace, GROUP_CPUS, 0);
}

static void on_span(struct timeline_listener *listener, const struct span *span)
{
	static const char *const categories[] = {
		[SPAN_INTERRUPT] = "irq",
		[SPAN_SOFTIRQ] = "softirq",
		[SPAN_FUNCTION] = "function",
	};
	struct exporter *exporter = exporter_of(listener);
	const struct trace *trace = span->cpu ? span->cpu->trace : span->thread->trace;
	struct track track = span->kind != SPAN_FUNCTION && span->cpu
				     ? cpu_track(exporter, span->cpu, LANE_INTERRUPTS)
				     : event_track(exporter, trace, span->cpu, span->thread);

	end_slice(begin_slice(exporter, track, categories[span->kind], span->name->raw, span->start,
			      span->end),
		  span->has_end);
}

// ---- instants

// Leaves its arguments to the caller.
static void print_instant(struct buffer *out, uint64_t time, struct text name)
{
	print_microseconds(out, TEXT(",\"ph\":\"i\",\"s\":\"t\",\"ts\":"), time);
	buffer_string(out, ",\"cat\":\"event\",\"name\":");
	buffer_json_string(out, name);
	buffer_string(out, ",\"args\":");
}

static void print_sample(struct buffer *out, struct worker *worker, const struct event *event)
{
	const struct frame *frame = resolve(worker->resolver, event->task, event->mode, event->ip);

	buffer_string(out, "{\"ip\":\"0x");
	buffer_hex(out, event->ip);
	buffer_string(out, "\",\"period\":");
	buffer_unsigned(out, event->period);
	if (frame->symbol)
		print_text(out, "symbol", frame->symbol->name.raw);
	buffer_char(out, '}');
}

static void print_fields(struct buffer *out, struct worker *worker, const struct event *event)
{
	const struct event_class *cls = event->cls;
	const struct value *values = event_values(event, &worker->scratch);
	size_t common = 0; // a tracepoint's common_ fields, which the track stands for

	while (cls->tracepoint && common < cls->field_count && cls->fields[common].is_context)
		common++;
	json_print_members(out, values + common, cls->field_count - common);
}

static void process(struct sink *sink, struct worker *worker, const struct batch *batch)
{
	struct exporter *exporter = CONTAINER_OF(sink, struct exporter, sink);
	struct drafts *drafts = per_worker_get(&exporter->drafts, worker);

	timeline_extract(exporter->timeline, worker, batch);
	drafts->events = batch->events;
	drafts->text.length = 0;
	drafts->untimed_count = 0;
	for (size_t i = 0; i < batch->count; i++) {
		const struct event *event = &batch->events[i];
		bool is_sample = event->cls->kind == EVENT_SAMPLE;

		if (is_sample && !(event->has & HAS_TIME)) {
			drafts->untimed_count++;
		} else if (is_sample && !timeline_absorbs(exporter->timeline, worker, i)) {
			print_instant(&drafts->text, event->time, event->cls->name.raw);
			if (!event->cls->field_count && event->has & HAS_IP)
				print_sample(&drafts->text, worker, event);
			else
				print_fields(&drafts->text, worker, event);
			buffer_char(&drafts->text, '}');
		}
		drafts->starts[i + 1] = drafts->text.length;
	}
}

static void on_instant(struct timeline_listener *listener, const struct event *event,
		       const struct timeline_cpu *cpu, const struct timeline_thread *thread)
{
	struct exporter *exporter = exporter_of(listener);
	const struct drafts *drafts = exporter->drafts.items[exporter->worker->index];
	const size_t *starts = &drafts->starts[event - drafts->events];

	buffer_text(begin_event(exporter, event_track(exporter, event->cls->trace, cpu, thread)),
		    (struct text){ drafts->text.data + starts[0], starts[1] - starts[0] });
}

static void on_loss(struct timeline_listener *listener, const struct event *event)
{
	struct buffer *out =
		begin_event(exporter_of(listener), track_in(event->cls->trace, GROUP_CPUS, 0));

	print_instant(out, event->time, TEXT("lost events"));
	buffer_char(out, '{');
	if (event->has & HAS_CPU)
		print_number(out, "cpu", event->cpu);
	if (event->lost)
		print_number(out, "count", (int64_t)MIN(event->lost, INT64_MAX));
	buffer_string(out, "}}");
}

// ---- names, which are complete only at the end

// Takes the name over.
static void print_name(struct exporter *exporter, struct track track, const char *what, char *name)
{
	struct buffer *out = begin_event(exporter, track);

	buffer_printf(
		out,
		",\"ph\":\"M\",\"cat\":\"__metadata\",\"ts\":0,\"name\":\"%s_name\",\"args\":{",
		what);
	print_text(out, "name", text_of(name));
	buffer_string(out, "}}");
	free(name);
}

static void name_tracks(struct exporter *exporter)
{
	static const char *const groups[] = { "CPUs", "thread states", "threads" };
	static const char *const lanes[] = { "", " interrupts", " events" };

	vector_each(trace, &exporter->catalog->traces)
		for (enum group group = 0; group < GROUP_COUNT; group++)
			print_name(exporter, track_in(*trace, group, 0), "process",
				   format_string("%s: %s", (*trace)->path, groups[group]));
	for (size_t i = 0; i < exporter->cpu_lanes.count; i++) {
		const struct timeline_cpu *cpu = timeline_cpu(exporter->timeline, i);

		for (enum lane lane = 0; lane < LANE_COUNT; lane++)
			if (exporter->cpu_lanes.items[i] & BIT(lane))
				print_name(exporter, cpu_track(exporter, cpu, lane), "thread",
					   format_string("CPU %" PRId32 "%s", cpu->number,
							 lanes[lane]));
	}
	for (size_t i = 0; i < exporter->thread_groups.count; i++) {
		const struct timeline_thread *thread = timeline_thread(exporter->timeline, i);

		for (enum group group = 0; group < GROUP_COUNT; group++)
			if (exporter->thread_groups.items[i] & BIT(group))
				print_name(exporter, thread_track(exporter, thread, group),
					   "thread", copy_string(thread->comm->raw.data));
	}
}

// ---- the sink

// The first entry spares the others from asking whether a comma comes before them.
static struct error *start(struct sink *sink UNUSED, struct worker *worker)
{
	buffer_string(&worker->out,
		      "{\"displayTimeUnit\":\"ns\",\"traceEvents\":[\n"
		      "{\"pid\":1,\"tid\":0,\"ph\":\"M\",\"cat\":\"__metadata\",\"ts\":0,"
		      "\"name\":\"process_sort_index\",\"args\":{\"sort_index\":-1}}");
	return NULL;
}

static struct error *commit(struct sink *sink, struct worker *worker, const struct batch *batch)
{
	struct exporter *exporter = CONTAINER_OF(sink, struct exporter, sink);

	exporter->worker = worker;
	exporter->untimed_count += per_worker_get(&exporter->drafts, worker)->untimed_count;
	timeline_apply(exporter->timeline, worker, batch);
	return NULL;
}

static struct error *finish(struct sink *sink, struct worker *worker)
{
	struct exporter *exporter = CONTAINER_OF(sink, struct exporter, sink);

	exporter->worker = worker;
	timeline_finish(exporter->timeline);
	name_tracks(exporter);
	buffer_string(&worker->out, "\n]}\n");
	if (exporter->untimed_count)
		diagnose(&exporter->catalog->diagnostics,
			 "%s: leaves out %" PRIu64 " events that have no time; `script` shows them",
			 sink->output->path, exporter->untimed_count);
	return NULL;
}

static void drafts_deinit(struct drafts *drafts)
{
	buffer_deinit(&drafts->text);
}

static void destroy(struct sink *sink)
{
	struct exporter *exporter = CONTAINER_OF(sink, struct exporter, sink);

	per_worker_deinit(&exporter->drafts, drafts_deinit);
	vector_deinit(&exporter->thread_groups);
	vector_deinit(&exporter->cpu_lanes);
	timeline_destroy(exporter->timeline);
	free(exporter);
}

struct sink *trace_event_sink_create(struct catalog *catalog, struct filter *filter,
				     struct output *output)
{
	struct exporter *exporter = NEW(struct exporter);

	exporter->sink = (struct sink){ .kinds = TIMELINE_KINDS,
					.output = output,
					.start = start,
					.process = process,
					.commit = commit,
					.finish = finish,
					.destroy = destroy };
	exporter->listener = (struct timeline_listener){ .on_dispatch = on_dispatch,
							 .on_run = on_run,
							 .on_span = on_span,
							 .on_loss = on_loss,
							 .on_instant = on_instant };
	exporter->catalog = catalog;
	exporter->timeline = timeline_create(catalog, filter, &exporter->listener);
	return &exporter->sink;
}
