// Follows each thread through waking, running and leaving its CPU.
#include "views/timeline/state.h"

static void stop(struct timeline *timeline, struct thread *thread, bool is_reported)
{
	if (is_reported && timeline->listener->on_run)
		timeline->listener->on_run(timeline->listener, &thread->run);
	if (thread->cpu)
		thread->cpu->running = NULL;
	thread->cpu = NULL;
	thread->is_running = false;
	thread->run = (struct run){ 0 };
}

void cut_run(struct timeline *timeline, struct thread *thread)
{
	if (thread && thread->is_running)
		stop(timeline, thread, thread->is_selected && thread->run.end > thread->run.start);
}

// Clears the way for a run of `thread` here: whatever was thought to be running has left unseen.
static void cut_rivals(const struct moment *moment, struct thread *thread)
{
	struct thread *rival = moment->cpu ? moment->cpu->running : NULL;

	if (likely(!rival && !thread->is_running))
		return;
	moment->machine->has_gaps = true;
	cut_run(moment->timeline, thread);
	cut_run(moment->timeline, rival);
}

// A wait counts only if the thread cannot have run unseen in the middle of it. In a per-task
// recording, an outsider's does if it took the CPU straight from the thread that woke it.
static bool is_unbroken(const struct moment *moment, const struct thread *thread, uint64_t since)
{
	const struct machine *machine = moment->machine;
	bool follows_waker = moment->cpu && thread->woken_on == moment->cpu &&
			     moment->cpu->dispatch_time <= since;

	return since >= machine->loss_time && since <= moment->event->time &&
	       (thread->is_traced || !machine->has_gaps || follows_waker);
}

static void switch_in(const struct moment *moment, struct thread *thread, int32_t priority)
{
	struct timeline_listener *listener = moment->timeline->listener;
	struct run *run = &thread->run;

	cut_rivals(moment, thread);
	run->thread = &thread->public;
	run->cpu = PUBLIC(moment->cpu);
	run->start = run->end = moment->event->time;
	run->has_start = true;
	run->has_left = run->has_left && is_unbroken(moment, thread, run->left);
	run->has_ready = run->has_ready && is_unbroken(moment, thread, run->ready);
	run->end_state = '?';
	run->start_priority = run->end_priority = priority;

	thread->has_run = thread->is_running = true;
	thread->is_selected = is_selected(moment, thread);
	thread->cpu = moment->cpu;
	if (moment->cpu) {
		moment->cpu->running = thread;
		moment->cpu->is_followed = true;
		moment->cpu->dispatch_time = run->start;
	}
	if (listener->on_dispatch && thread->is_selected)
		listener->on_dispatch(listener, run);
}

static bool is_running_here(const struct moment *moment, const struct thread *thread)
{
	return thread->is_running && thread->cpu == moment->cpu &&
	       thread->run.start <= moment->event->time &&
	       (moment->cpu || thread->run.start >= moment->machine->loss_time);
}

static void switch_out(const struct moment *moment, struct thread *thread, const struct mark *mark,
		       const struct thread *next)
{
	struct timeline_coverage *coverage = &moment->machine->coverage;
	uint64_t time = moment->event->time;
	struct run *run = &thread->run;

	if (!is_running_here(moment, thread)) {
		coverage->unseen_start_count +=
			moment->cpu ? moment->cpu->is_followed : thread->has_run;
		moment->machine->has_gaps |= coverage->unseen_start_count > 0;
		cut_rivals(moment, thread);
		*run = (struct run){ .thread = &thread->public,
				     .cpu = PUBLIC(moment->cpu),
				     .start = time,
				     .start_priority = NO_PRIORITY };
	}
	coverage->switch_count++;
	if (moment->cpu)
		cut_cpu_spans(moment->timeline, moment->cpu);
	run->end = time;
	run->has_end = true;
	run->end_state = mark->state;
	run->end_priority = mark->thread.priority;
	run->next = PUBLIC(next);
	run->end_event = moment->event;
	stop(moment->timeline, thread, is_selected(moment, thread));

	thread->has_run = thread->is_traced = true;
	run->has_left = true;
	run->left = run->ready = time;
	run->left_state = mark->state;
	// Without wake-ups, preemptions alone would pass for all of a thread's delays.
	run->has_ready = mark->state == 'R' && coverage->has_wakeups;
}

void apply_switch(const struct moment *moment, const struct mark *mark)
{
	struct thread *previous = find_thread(moment, mark->thread.tid, mark->thread.comm);
	struct thread *next = find_thread(moment, mark->next.tid, mark->next.comm);

	moment->machine->has_whole_switches = true;
	moment->machine->coverage.is_thinned |= moment->event->period > 1;
	if (previous)
		switch_out(moment, previous, mark, next);
	if (next)
		switch_in(moment, next, mark->next.priority);
}

// Beside sched_switch, a half either repeats it or adds what a per-task recording lacks.
void apply_half_switch(const struct moment *moment)
{
	const struct task_change *change = moment->event->task_change;
	bool may_repeat = moment->machine->has_whole_switches;
	struct mark mark = { .thread.priority = NO_PRIORITY,
			     .state = change->is_preempted ? 'R' : '?' };
	struct thread *thread = change->is_out ? current_thread(moment)
					       : find_thread(moment, change->tid, TEXT(""));

	if (!thread)
		return;
	if (!change->is_out) {
		if (!may_repeat || !is_running_here(moment, thread))
			switch_in(moment, thread, NO_PRIORITY);
	} else if (!may_repeat || (thread->is_running && moment->event->tid >= 0)) {
		switch_out(moment, thread, &mark, find_thread(moment, change->other_tid, TEXT("")));
	}
}

static void tell(const struct moment *moment, const struct mark *mark, const struct thread *thread,
		 void (*hear)(struct timeline_listener *listener, const struct nudge *nudge))
{
	const struct thread *by = hear ? current_thread(moment) : NULL;

	if (hear && (is_selected(moment, thread) || is_selected(moment, by)))
		hear(moment->timeline->listener,
		     &(struct nudge){ moment->event, PUBLIC(moment->cpu), PUBLIC(by),
				      &thread->public, mark->from_cpu, mark->to_cpu });
}

// As in perf, a delay counts from sched_waking where that is recorded.
void apply_wakeup(const struct moment *moment, const struct mark *mark)
{
	struct machine *machine = moment->machine;
	bool is_new = mark->kind == MARK_WAKEUP_NEW;

	machine->has_waking |= mark->kind == MARK_WAKING;
	machine->coverage.has_wakeups |= !is_new;
	if (mark->thread.tid < 0 || (mark->kind == MARK_WAKEUP && machine->has_waking))
		return;
	struct thread *thread = (is_new ? find_new_thread : find_thread)(moment, mark->thread.tid,
									 mark->thread.comm);
	struct run *run = &thread->run;

	thread->is_traced |= is_new;
	// A thread that is already waiting goes on waiting, unless it may have run unseen.
	if (!thread->is_running &&
	    (!run->has_ready || run->ready < machine->loss_time || !thread->is_traced)) {
		const struct thread *waker = current_thread(moment);

		run->has_ready = machine->coverage.has_wakeups;
		run->ready = moment->event->time;
		run->waker = PUBLIC(waker);
		thread->woken_on = mark->to_cpu == moment->event->cpu ? moment->cpu : NULL;
	}
	tell(moment, mark, thread, moment->timeline->listener->on_wakeup);
}

void apply_migration(const struct moment *moment, const struct mark *mark)
{
	const struct thread *thread = find_thread(moment, mark->thread.tid, mark->thread.comm);

	if (thread)
		tell(moment, mark, thread, moment->timeline->listener->on_migration);
}
