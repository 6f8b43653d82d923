#include "views/timeline/state.h"

struct timeline *timeline_create(const struct catalog *catalog, struct filter *filter,
				 struct timeline_listener *listener)
{
	struct timeline *timeline = NEW(struct timeline);

	timeline->listener = listener;
	timeline->filter = filter;
	timeline->machine_count = catalog->traces.count;
	timeline->machines = ARENA_ARRAY(&timeline->arena, struct machine, catalog->traces.count);

	vector_each(trace, &catalog->traces)
		timeline->machines[(*trace)->index].trace = *trace;
	vector_each(cls, &catalog->classes)
		timeline->machines[(*cls)->trace->index].coverage.has_wakeups |=
			class_is_wakeup(*cls);
	return timeline;
}

void timeline_destroy(struct timeline *timeline)
{
	if (!timeline)
		return;
	vector_each(thread, &timeline->threads)
		vector_deinit(&(*thread)->calls.open);
	vector_each(cpu, &timeline->cpus) {
		vector_deinit(&(*cpu)->interrupts.open);
		vector_deinit(&(*cpu)->calls.open);
	}
	for (size_t i = 0; i < timeline->machine_count; i++) {
		vector_deinit(&timeline->machines[i].cpus);
		table_deinit(&timeline->machines[i].threads);
	}
	for (size_t i = 0; i < MAX_WORKERS; i++)
		marker_deinit(&timeline->markers[i]);
	vector_deinit(&timeline->threads);
	vector_deinit(&timeline->cpus);
	names_deinit(&timeline->names);
	buffer_deinit(&timeline->text);
	arena_deinit(&timeline->arena);
	free(timeline);
}

void timeline_extract(struct timeline *timeline, struct worker *worker, const struct batch *batch)
{
	marker_read(&timeline->markers[worker->index], worker, batch, timeline->listener->on_span);
}

bool timeline_absorbs(const struct timeline *timeline, const struct worker *worker, size_t position)
{
	return timeline->markers[worker->index].marks[position].kind >= MARK_SWITCH;
}

static void forget_cpu(struct timeline *timeline, struct cpu *cpu)
{
	cut_run(timeline, cpu->running);
	cut_cpu_spans(timeline, cpu);
	cpu->is_followed = false;
}

static void apply_loss(const struct moment *moment)
{
	struct timeline *timeline = moment->timeline;
	struct machine *machine = moment->machine;

	// Nothing says where a loss without a time belongs.
	if (!moment->event->time)
		return;
	machine->coverage.loss_count++;
	machine->loss_time = moment->event->time;
	if (moment->cpu)
		forget_cpu(timeline, moment->cpu);
	else
		vector_each(cpu, &machine->cpus)
			if (*cpu)
				forget_cpu(timeline, *cpu);
	if (timeline->listener->on_loss)
		timeline->listener->on_loss(timeline->listener, moment->event);
}

// An event in the running thread shows that its run has lasted until now.
static void extend_run(const struct moment *moment)
{
	const struct event *event = moment->event;
	struct thread *running = moment->cpu ? moment->cpu->running : NULL;

	if (running && (event->tid == running->public.tid || !(event->has & HAS_TID)))
		running->run.end = MAX(running->run.end, event->time);
}

static void apply_sample(const struct moment *moment, const struct mark *mark)
{
	struct timeline_listener *listener = moment->timeline->listener;

	if (mark->kind == MARK_SWITCH) {
		apply_switch(moment, mark);
		return;
	}
	extend_run(moment);
	if (mark->kind >= MARK_ENTRY) {
		apply_span_end(moment, mark);
		return;
	}
	if (mark->kind == MARK_MIGRATION)
		apply_migration(moment, mark);
	else if (mark->kind != MARK_NONE)
		apply_wakeup(moment, mark);
	if (!listener->on_instant)
		return;
	const struct thread *thread = current_thread(moment);

	if (is_selected(moment, thread))
		listener->on_instant(listener, moment->event, PUBLIC(moment->cpu), PUBLIC(thread));
}

static struct cpu *find_cpu(struct timeline *timeline, struct machine *machine, int32_t number)
{
	if (likely((uint32_t)number < machine->cpus.count && machine->cpus.items[number]))
		return machine->cpus.items[number];
	return (uint32_t)number < TIMELINE_MAX_CPUS ? add_cpu(timeline, machine, number) : NULL;
}

void timeline_apply(struct timeline *timeline, struct worker *worker, const struct batch *batch)
{
	const struct mark *marks = timeline->markers[worker->index].marks;

	for (size_t i = 0; i < batch->count; i++) {
		const struct event *event = &batch->events[i];
		struct machine *machine = &timeline->machines[event->cls->trace->index];
		struct moment moment = { timeline, worker, event, machine,
					 find_cpu(timeline, machine, event->cpu) };
		enum event_kind kind = event->cls->kind;

		if (kind == EVENT_SAMPLE && event->has & HAS_TIME)
			apply_sample(&moment, &marks[i]);
		else if (kind == EVENT_SWITCH && event->has & HAS_TIME)
			apply_half_switch(&moment);
		else if (kind == EVENT_LOST)
			apply_loss(&moment);
		else if (kind == EVENT_COMM || kind == EVENT_FORK)
			apply_task_change(&moment);
	}
}

void timeline_finish(struct timeline *timeline)
{
	vector_each(cpu, &timeline->cpus)
		forget_cpu(timeline, *cpu);
	vector_each(thread, &timeline->threads)
		cut_spans(timeline, &(*thread)->calls, 0);
}

const struct timeline_thread *timeline_thread(const struct timeline *timeline, size_t index)
{
	return index < timeline->threads.count ? &timeline->threads.items[index]->public : NULL;
}

const struct timeline_cpu *timeline_cpu(const struct timeline *timeline, size_t index)
{
	return index < timeline->cpus.count ? &timeline->cpus.items[index]->public : NULL;
}

const struct timeline_coverage *timeline_coverage(const struct timeline *timeline,
						  const struct trace *trace)
{
	return &timeline->machines[trace->index].coverage;
}

struct error *timeline_check_clocks(const struct catalog *catalog)
{
	vector_each(trace, &catalog->traces)
		if ((*trace)->clock.counts_ticks)
			return error_failed(
				"%s: its clock counts ticks of unknown length; record "
				"with one that counts time, such as trace-cmd's -C mono",
				(*trace)->path);
	return NULL;
}
