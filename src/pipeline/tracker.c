#include "pipeline/tracker.h"

#include <inttypes.h>
#include <stdio.h>

#include "symbols/address_space.h"

#define RECENT_TASK_COUNT 64

// What the threads of a process share.
struct process {
	const struct address_space *space;
};

struct thread {
	struct process *process;
	const struct task *task; // the latest version; its address spaces may be out of date
};

struct tracker {
	const struct trace *trace;
	struct modules *modules;
	const struct address_space *kernel;
	struct table threads; // by thread_key
	struct names names;
	struct arena arena;
};

struct tracker *tracker_create(const struct trace *trace, struct modules *modules)
{
	struct tracker *tracker = NEW(struct tracker);

	tracker->trace = trace;
	tracker->modules = modules;
	return tracker;
}

void tracker_destroy(struct tracker *tracker)
{
	if (!tracker)
		return;
	table_deinit(&tracker->threads);
	names_deinit(&tracker->names);
	arena_deinit(&tracker->arena);
	free(tracker);
}

// A thread that has all but exited has tid -1, and may still have its process.
static uint64_t thread_key(int32_t pid, int32_t tid)
{
	return tid == -1 ? BIT(32) | (uint32_t)pid : (uint32_t)tid;
}

// A copy of the thread's task, to be changed before any event is stamped with it.
static struct task *next_version(struct tracker *tracker, struct thread *thread)
{
	struct task *task = arena_copy(&tracker->arena, thread->task, sizeof(*task));

	task->user = thread->process->space;
	task->kernel = tracker->kernel;
	thread->task = task;
	return task;
}

static struct thread *find_thread(struct tracker *tracker, int32_t pid, int32_t tid);

static struct process *process_for(struct tracker *tracker, int32_t pid, int32_t tid)
{
	if (pid == tid || pid == -1)
		return ARENA_NEW(&tracker->arena, struct process);
	return find_thread(tracker, pid, pid)->process;
}

// Replaces any earlier thread with that id.
static struct thread *new_thread(struct tracker *tracker, int32_t pid, int32_t tid)
{
	struct thread *thread = ARENA_NEW(&tracker->arena, struct thread);
	struct task task = { .pid = pid,
			     .tid = tid,
			     .is_named = !tid && tracker->trace->idle_name };
	char number[16];

	snprintf(number, sizeof(number), ":%" PRId32, tid);
	task.comm = names_intern(&tracker->names,
				 text_of(task.is_named ? tracker->trace->idle_name : number));
	thread->process = process_for(tracker, pid, tid);
	thread->task = &task;
	next_version(tracker, thread);
	table_put(&tracker->threads, thread_key(pid, tid), thread);
	return thread;
}

static struct thread *find_thread(struct tracker *tracker, int32_t pid, int32_t tid)
{
	struct thread *thread = table_get(&tracker->threads, thread_key(pid, tid));

	if (unlikely(!thread))
		return new_thread(tracker, pid, tid);
	if (unlikely(thread->task->pid == -1 && pid != -1)) {
		next_version(tracker, thread)->pid = pid;
		if (pid != tid)
			thread->process = process_for(tracker, pid, tid);
	}
	return thread;
}

static const struct task *current_task(struct tracker *tracker, struct thread *thread)
{
	const struct task *task = thread->task;

	if (likely(task->user == thread->process->space && task->kernel == tracker->kernel))
		return task;
	return next_version(tracker, thread);
}

static struct thread *apply_mapping(struct tracker *tracker, const struct mapping_change *change)
{
	struct thread *thread = find_thread(tracker, change->pid, change->tid);
	const struct address_space **space =
		change->kind == MAPPING_USER ? &thread->process->space : &tracker->kernel;

	if (!change->size)
		return thread;
	struct mapping mapping = {
		.start = change->start,
		.end = change->start + MIN(change->size, UINT64_MAX - change->start),
		.file_offset = change->file_offset,
		.module = change->is_removal ? NULL : modules_intern(tracker->modules, change),
		.is_executable = change->is_executable,
	};

	// A jitdump maps such memory, function by function.
	if (!mapping.module && !change->is_removal)
		return thread;
	*space = address_space_map(*space, &mapping, &tracker->arena);
	return thread;
}

static void rename_thread(struct tracker *tracker, struct thread *thread, const struct name *comm)
{
	if (thread->task->comm == comm)
		return;
	struct task *task = next_version(tracker, thread);

	task->comm = comm;
	task->is_named = true;
}

static struct thread *apply_fork(struct tracker *tracker, const struct task_change *change)
{
	const struct thread *parent = find_thread(tracker, change->other_pid, change->other_tid);
	struct thread *child = new_thread(tracker, change->pid, change->tid);

	if (parent->task->is_named)
		rename_thread(tracker, child, parent->task->comm);
	// The mappings of a process that was already running come in records of their own.
	if (change->pid == change->tid && !change->is_snapshot)
		child->process->space = parent->process->space;
	return child;
}

// An exec leaves the mappings alone: the kernel samples that follow it still show the old program.
// An exit leaves the name, for the samples that come after the record.
static struct thread *apply(struct tracker *tracker, const struct event *event)
{
	const struct task_change *change = event->task_change;
	struct thread *thread;

	switch (event->cls->kind) {
	case EVENT_MAPPING:
		return apply_mapping(tracker, event->mapping);
	case EVENT_FORK:
		return apply_fork(tracker, change);
	case EVENT_COMM:
		thread = find_thread(tracker, change->pid, change->tid);
		rename_thread(tracker, thread, names_intern(&tracker->names, change->comm));
		return thread;
	case EVENT_EXIT:
		return find_thread(tracker, change->pid, change->tid);
	default:
		return find_thread(tracker, event->pid, event->tid);
	}
}

// The tasks of recent samples, by the low bits of the tid, while nothing has changed.
struct recent_tasks {
	const struct task *items[RECENT_TASK_COUNT];
	uint64_t valid; // a bit for each
};

// Maps the functions that jitdumps say were made by `time`. Returns the time of the next.
static uint64_t apply_jit_code(struct tracker *tracker, uint64_t time)
{
	struct mapping_change code;

	while (modules_next_jit_code(tracker->modules, time, &code))
		apply_mapping(tracker, &code);
	return modules_next_jit_time(tracker->modules);
}

void tracker_stamp(struct tracker *tracker, struct batch *batch)
{
	struct recent_tasks recent = { 0 };
	uint64_t jit_time = modules_next_jit_time(tracker->modules);

	batch->has_only_samples = true;
	for (struct event *event = batch->events, *end = event + batch->count; event < end;
	     event++) {
		if (unlikely(event->time >= jit_time)) {
			jit_time = apply_jit_code(tracker, event->time);
			recent.valid = 0;
		}
		if (unlikely(event->cls->kind != EVENT_SAMPLE)) {
			struct thread *thread = apply(tracker, event);

			// Mappings come in bursts, and need no version each.
			event->task = event->cls->kind == EVENT_MAPPING
					      ? thread->task
					      : current_task(tracker, thread);
			jit_time = modules_next_jit_time(tracker->modules);
			batch->has_only_samples = false;
			recent.valid = 0;
			continue;
		}
		size_t slot = (uint32_t)event->tid % RECENT_TASK_COUNT;

		if (unlikely(!(recent.valid & BIT(slot)) || recent.items[slot]->tid != event->tid ||
			     recent.items[slot]->pid != event->pid)) {
			recent.items[slot] =
				current_task(tracker, find_thread(tracker, event->pid, event->tid));
			recent.valid |= BIT(slot);
		}
		event->task = recent.items[slot];
	}
}
