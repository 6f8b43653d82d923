// The timeline's own record of machines, CPUs and threads, shared by the files of this folder.
#pragma once

#include "views/timeline/marks.h"

struct open_span {
	struct span span;
	uint64_t key;
	bool is_selected;
};

struct span_stack {
	VECTOR(struct open_span) open;
	uint64_t last_time; // of an entry or exit
};

struct thread {
	struct timeline_thread public;
	bool is_named;  // by the trace's own list of names, which wins over events' fields
	bool is_traced; // its own switches are recorded, unlike those of a per-task outsider
	bool has_run, is_running;
	bool is_selected;           // by the filter, at the start of `run`
	struct run run;             // the present one, or the next as far as it is known
	struct cpu *cpu;            // of the present one
	const struct cpu *woken_on; // if its waker was there, and queued it there
	struct span_stack calls;
};

struct cpu {
	struct timeline_cpu public;
	struct thread *running; // NULL if unknown
	struct thread *idle;
	bool is_followed;       // a switch was seen, and no loss since
	uint64_t dispatch_time; // of the latest run
	struct span_stack interrupts, calls;
};

struct machine {
	const struct trace *trace;
	struct timeline_coverage coverage;
	bool has_waking, has_whole_switches;
	bool has_gaps;      // a switch went unrecorded without a loss, as in a per-task recording
	uint64_t loss_time; // of the latest; what began before it may have ended unseen
	VECTOR(struct cpu *) cpus; // by number
	struct table threads;      // by tid
};

struct timeline {
	struct timeline_listener *listener;
	struct filter *filter;
	struct machine *machines; // by trace index
	VECTOR(struct thread *) threads;
	VECTOR(struct cpu *) cpus;
	struct names names;
	struct arena arena;
	struct buffer text; // for making a name
	struct marker markers[MAX_WORKERS];
	size_t machine_count;
};

// An event that is being applied, and where it happened.
struct moment {
	struct timeline *timeline;
	struct worker *worker;
	const struct event *event;
	struct machine *machine;
	struct cpu *cpu; // NULL if unknown
};

#define PUBLIC(pointer) ((pointer) ? &(pointer)->public : NULL)

// threads.c
struct cpu *add_cpu(struct timeline *timeline, struct machine *machine, int32_t number);
// NULL for a negative id. `comm` may be empty.
struct thread *find_thread(const struct moment *moment, int32_t tid, struct text comm);
// Likewise, for one that has just been made.
struct thread *find_new_thread(const struct moment *moment, int32_t tid, struct text comm);
// The one that the event happened in; NULL if unknown.
struct thread *current_thread(const struct moment *moment);
void apply_task_change(const struct moment *moment);
// Whether the filter would accept the event if it had happened in `thread`, which may be NULL.
bool is_selected(const struct moment *moment, const struct thread *thread);

// runs.c
void apply_switch(const struct moment *moment, const struct mark *mark);
void apply_half_switch(const struct moment *moment);
void apply_wakeup(const struct moment *moment, const struct mark *mark);
void apply_migration(const struct moment *moment, const struct mark *mark);
// Ends the run, if there is one, where it was last seen. `thread` may be NULL.
void cut_run(struct timeline *timeline, struct thread *thread);

// spans.c
void apply_span_end(const struct moment *moment, const struct mark *mark);
// Ends all but the `kept` outermost, whose exits will not be seen.
void cut_spans(struct timeline *timeline, struct span_stack *stack, size_t kept);
void cut_cpu_spans(struct timeline *timeline, struct cpu *cpu);
