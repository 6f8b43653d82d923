// `sched timehist --summary`: each thread's runs and waits, and each CPU's idle time.
#pragma once

#include "views/sched/view.h"

// A zeroed summary is empty.
struct run_summary {
	VECTOR(struct thread_runs) threads; // by thread index
	VECTOR(struct input_runs) inputs;   // by trace index
};

void run_summary_deinit(struct run_summary *summary);
void run_summary_add(struct run_summary *summary, const struct run *run);
void run_summary_add_migration(struct run_summary *summary, const struct timeline_thread *thread);
// With `of_waits`, the columns say how the threads waited, and not how long they ran at a time.
void run_summary_print(struct run_summary *summary, const struct sched_view *view, bool of_waits,
		       struct buffer *out);
