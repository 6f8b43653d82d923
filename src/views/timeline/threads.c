// Finds and names the timeline's threads and CPUs.
#include <inttypes.h>

#include "views/timeline/state.h"

struct cpu *add_cpu(struct timeline *timeline, struct machine *machine, int32_t number)
{
	struct cpu *cpu = ARENA_NEW(&timeline->arena, struct cpu);

	cpu->public =
		(struct timeline_cpu){ machine->trace, (uint32_t)timeline->cpus.count, number };
	vector_push(&timeline->cpus, cpu);
	*vector_slot(&machine->cpus, number) = cpu;
	return cpu;
}

static struct thread *add_thread(const struct moment *moment, int32_t tid)
{
	struct timeline *timeline = moment->timeline;
	struct thread *thread = ARENA_NEW(&timeline->arena, struct thread);
	const char *idle_name = moment->machine->trace->idle_name;
	AUTO_FREE char *number = format_string(":%" PRId32, tid);

	thread->public = (struct timeline_thread){
		.trace = moment->machine->trace,
		.index = (uint32_t)timeline->threads.count,
		.tid = tid,
		.pid = tid ? -1 : 0,
		.parent_pid = -1,
		.comm = names_intern(&timeline->names,
				     text_of(!tid && idle_name ? idle_name : number)),
	};
	vector_push(&timeline->threads, thread);
	if (tid || !moment->cpu) {
		table_put(&moment->machine->threads, (uint32_t)tid, thread);
	} else {
		thread->public.idle_on = &moment->cpu->public;
		moment->cpu->idle = thread;
	}
	return thread;
}

static void rename_thread(struct timeline *timeline, struct thread *thread, struct text comm)
{
	if (comm.length && !text_equal(comm, thread->public.comm->raw))
		thread->public.comm = names_intern(&timeline->names, comm);
}

struct thread *find_thread(const struct moment *moment, int32_t tid, struct text comm)
{
	const struct task *task = moment->event->task;

	if (tid < 0)
		return NULL;
	struct thread *thread = tid || !moment->cpu
					? table_get(&moment->machine->threads, (uint32_t)tid)
					: moment->cpu->idle;

	if (!thread)
		thread = add_thread(moment, tid);
	if (tid && task->tid == tid) {
		thread->public.pid = task->pid;
		thread->is_named = task->is_named;
		if (task->is_named)
			thread->public.comm = task->comm;
	}
	if (!thread->is_named)
		rename_thread(moment->timeline, thread, comm);
	return thread;
}

struct thread *find_new_thread(const struct moment *moment, int32_t tid, struct text comm)
{
	struct thread *thread = find_thread(moment, tid, comm);

	if (tid > 0 && thread->has_run) {
		add_thread(moment, tid);
		thread = find_thread(moment, tid, comm);
	}
	return thread;
}

struct thread *current_thread(const struct moment *moment)
{
	if (moment->event->tid >= 0)
		return find_thread(moment, moment->event->tid, TEXT(""));
	return moment->cpu ? moment->cpu->running : NULL;
}

void apply_task_change(const struct moment *moment)
{
	const struct task_change *change = moment->event->task_change;

	if (change->tid <= 0)
		return;
	if (moment->event->cls->kind == EVENT_FORK)
		find_new_thread(moment, change->tid, TEXT(""))->public.parent_pid =
			change->other_tid;
	else
		find_thread(moment, change->tid, TEXT(""));
}

bool is_selected(const struct moment *moment, const struct thread *thread)
{
	if (likely(!moment->timeline->filter))
		return true;
	struct event event = *moment->event;
	struct task task = *event.task;

	if (thread) {
		task.comm = thread->public.comm;
		event.task = &task;
		event.tid = thread->public.tid;
		event.pid = thread->public.pid;
		event.has |= HAS_TID | HAS_PID;
	}
	return filter_accepts(moment->timeline->filter, moment->worker, &event);
}
