// A per-task recording with switch records, in which every run of the task is whole.
#include "views/timeline/timeline.h"

#include "testing.h"

#define WORD(name, index)                                                        \
	{                                                                        \
		name, FIELD_SIGNED, .bits = 32, .offset = 4 * (index), .size = 4 \
	}

enum {
	TASK = 5,
	OUTSIDER = 8
};

static const struct field switch_fields[] = { WORD("prev_pid", 0), WORD("next_pid", 1) };
static const struct field waking_fields[] = { WORD("pid", 0), WORD("target_cpu", 1) };
static const struct task task = { .pid = TASK, .tid = TASK };
static const struct task_change in = { .tid = TASK }, out = { .tid = TASK, .is_out = true };

struct heard {
	struct timeline_listener listener;
	uint64_t run_time;
	size_t run_count, delay_count;
};

static void on_dispatch(struct timeline_listener *listener, const struct run *run)
{
	CONTAINER_OF(listener, struct heard, listener)->delay_count += run->has_ready;
}

static void on_run(struct timeline_listener *listener, const struct run *run)
{
	struct heard *heard = CONTAINER_OF(listener, struct heard, listener);

	assert_int_equal(run->thread->tid, TASK);
	heard->run_time += run->end - run->start;
	heard->run_count++;
}

static const struct event_class *add_class(struct trace *trace, const char *name,
					   const struct field fields[2])
{
	struct event_class *cls = trace_new_class(trace, EVENT_SAMPLE, name);

	cls->fields = fields;
	cls->field_count = 2;
	cls->big_endian = HOST_BIG_ENDIAN;
	return cls;
}

static struct event *add(struct batch *batch, const struct event_class *cls, uint64_t time,
			 int32_t first, int32_t second)
{
	struct event *event = batch_add(batch, cls);
	const int32_t words[] = { first, second };

	event->task = &task;
	event->time = time;
	event->cpu = 0;
	event->tid = TASK;
	event->has = HAS_TIME | HAS_CPU | HAS_TID;
	event->payload =
		(struct bytes){ arena_copy(&batch->arena, words, sizeof(words)), sizeof(words) };
	return event;
}

TEST(an_outsider_has_no_runs_and_no_delay)
{
	struct catalog catalog = { 0 };
	struct trace *trace = trace_create(&catalog, "made", "perf.data");
	const struct event_class *whole = add_class(trace, "sched:sched_switch", switch_fields);
	const struct event_class *waking = add_class(trace, "sched:sched_waking", waking_fields);
	const struct event_class *half = trace_new_class(trace, EVENT_SWITCH, "switch");
	struct heard heard = { .listener = { .on_dispatch = on_dispatch, .on_run = on_run } };
	struct timeline *timeline = timeline_create(&catalog, NULL, &heard.listener);
	AUTO_FREE struct batch *batch = NEW(struct batch);
	struct worker worker = { 0 };

	add(batch, half, 100, 0, 0)->task_change = &in;
	add(batch, whole, 200, TASK, 0);
	add(batch, half, 201, 0, 0)->task_change = &out;
	add(batch, half, 500, 0, 0)->task_change = &in;
	add(batch, waking, 510, OUTSIDER, 1); // and it runs on CPU 1, unseen
	add(batch, whole, 900, TASK, OUTSIDER);
	timeline_extract(timeline, &worker, batch);
	timeline_apply(timeline, &worker, batch);
	timeline_finish(timeline);

	assert_int_equal(heard.run_count, 2);
	assert_int_equal(heard.run_time, 500);
	assert_int_equal(heard.delay_count, 0);
	assert_false(timeline_coverage(timeline, trace)->is_thinned);

	batch_clear(batch);
	add(batch, whole, 1000, TASK, 0)->period = 10;
	timeline_extract(timeline, &worker, batch);
	timeline_apply(timeline, &worker, batch);
	assert_true(timeline_coverage(timeline, trace)->is_thinned);
	timeline_destroy(timeline);
	arena_deinit(&worker.scratch);
	arena_deinit(&batch->arena);
	catalog_deinit(&catalog);
}

RUN_TESTS(cmocka_unit_test(an_outsider_has_no_runs_and_no_delay))
