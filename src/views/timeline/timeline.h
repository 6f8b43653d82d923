// Turns events into what happened over time: runs of threads on CPUs, wake-ups, interrupts and
// function calls. Each input is a machine of its own. Nothing is reported that the events do not
// show: where a loss or a per-task recording hides one end of something, its flags say so.
//
// A sink asks for TIMELINE_KINDS, and calls timeline_extract from `process`, timeline_apply from
// `commit` and timeline_finish from `finish`. The listener is called from the last two.
#pragma once

#include "pipeline/filter.h"

#define TIMELINE_KINDS                                                                   \
	(KIND(EVENT_SAMPLE) | KIND(EVENT_SWITCH) | KIND(EVENT_LOST) | KIND(EVENT_COMM) | \
	 KIND(EVENT_FORK))

#define TIMELINE_MAX_CPUS 65536 // a higher number counts as unknown
#define TIMELINE_MAX_DEPTH 4096 // of open calls; one more ends them all
#define NO_PRIORITY INT32_MIN

// CPUs and threads live as long as the timeline. An `index` is dense, for views' own tables.
struct timeline_cpu {
	const struct trace *trace;
	uint32_t index;
	int32_t number;
};

// One life of a thread: an id that is used again is another thread. Each CPU has its own thread 0.
struct timeline_thread {
	const struct trace *trace;
	uint32_t index;
	int32_t tid;
	int32_t pid, parent_pid;            // -1 if unknown
	const struct name *comm;            // the latest; ":TID" if it has none
	const struct timeline_cpu *idle_on; // NULL unless it is that CPU's idle thread
};

// A stretch of one thread on one CPU, and the wait before it.
struct run {
	const struct timeline_thread *thread;
	const struct timeline_cpu *cpu; // NULL if the recording does not say
	uint64_t start, end;
	bool has_start; // if not, `start` equals `end`, and nothing is known of the wait
	bool has_end;   // if not, `end` is when it was last seen running

	bool has_left, has_ready;
	uint64_t left;                       // when its previous run ended
	uint64_t ready;                      // when it was woken or preempted
	const struct timeline_thread *waker; // NULL if it was preempted, or if unknown

	// ps's letters: 'R' if it was preempted, 'S', 'D' and so on. '?' if unknown.
	char left_state, end_state;
	int32_t start_priority, end_priority; // as recorded, or NO_PRIORITY
	const struct timeline_thread *next;   // NULL if unknown
	const struct event *end_event;        // NULL unless `has_end`
};

// One thread wakes another, or moves it between CPUs.
struct nudge {
	const struct event *event;
	const struct timeline_cpu *cpu;   // NULL if unknown
	const struct timeline_thread *by; // likewise
	const struct timeline_thread *thread;
	int32_t from_cpu, to_cpu; // of a migration
};

enum span_kind {
	SPAN_INTERRUPT,
	SPAN_SOFTIRQ,
	SPAN_FUNCTION,
};

// Interrupts and softirqs nest on their CPU. Calls nest in their thread, or on their CPU while
// the thread is unknown.
struct span {
	enum span_kind kind;
	const struct name *name;        // "irq 27 eth0", "softirq TIMER", "vfs_read", "0x4010"
	const struct timeline_cpu *cpu; // where it began; NULL only for a call
	const struct timeline_thread *thread; // NULL if unknown
	uint64_t start, end;
	bool has_end;   // if not, `end` is the last time at which it is known to be open
	uint32_t depth; // 0 is outermost
};

// A view embeds this. Each may be NULL. Runs and spans come when they end, so inner spans come
// first; what they point to, other than CPUs, threads and names, is valid only during the call.
struct timeline_listener {
	// A run has begun; its end is not filled in.
	void (*on_dispatch)(struct timeline_listener *listener, const struct run *run);
	void (*on_run)(struct timeline_listener *listener, const struct run *run);
	void (*on_wakeup)(struct timeline_listener *listener, const struct nudge *wakeup);
	void (*on_migration)(struct timeline_listener *listener, const struct nudge *migration);
	void (*on_span)(struct timeline_listener *listener, const struct span *span);
	void (*on_loss)(struct timeline_listener *listener, const struct event *event);
	// Each timed sample that is not timeline_absorbs'. `cpu` and `thread` may be NULL.
	void (*on_instant)(struct timeline_listener *listener, const struct event *event,
			   const struct timeline_cpu *cpu, const struct timeline_thread *thread);
};

// What one input has turned out to hold.
struct timeline_coverage {
	bool has_wakeups; // without them, no run has `ready`
	bool is_thinned;  // a switch stands for several, as with record's -F or -c
	uint64_t switch_count;
	uint64_t unseen_start_count; // of runs, apart from each CPU's first and those after a loss
	uint64_t loss_count;
};

struct timeline;

// `filter` may be NULL. It chooses what the listener hears, and is given the thread that a run or
// a wake-up is about. A filter in the session would hide the switches of the other threads.
struct timeline *timeline_create(const struct catalog *catalog, struct filter *filter,
				 struct timeline_listener *listener);
void timeline_destroy(struct timeline *timeline);

void timeline_extract(struct timeline *timeline, struct worker *worker, const struct batch *batch);
// After timeline_extract: whether the batch's event at `position` is one end of a run or a span.
bool timeline_absorbs(const struct timeline *timeline, const struct worker *worker,
		      size_t position);
void timeline_apply(struct timeline *timeline, struct worker *worker, const struct batch *batch);
// Reports the runs and spans that are still open.
void timeline_finish(struct timeline *timeline);

// By `index`; NULL past the last. Some threads are only named, and never run.
const struct timeline_thread *timeline_thread(const struct timeline *timeline, size_t index);
const struct timeline_cpu *timeline_cpu(const struct timeline *timeline, size_t index);
const struct timeline_coverage *timeline_coverage(const struct timeline *timeline,
						  const struct trace *trace);
// An error if an input's times are ticks, of which no duration can be made.
struct error *timeline_check_clocks(const struct catalog *catalog);
