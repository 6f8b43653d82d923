// Two jobs at once, for work that comes after the last batch.
#pragma once

#include <pthread.h>

struct side_job {
	void *(*run)(void *argument);
	void *argument;
};

// Returns when both are done. With fewer than two threads, or if the system refuses one, the
// caller does both.
static inline void run_side_by_side(struct side_job first, struct side_job second,
				    unsigned thread_count)
{
	pthread_t thread;
	int is_alone =
		thread_count < 2 || pthread_create(&thread, NULL, second.run, second.argument);

	first.run(first.argument);
	if (is_alone)
		second.run(second.argument);
	else
		pthread_join(thread, NULL);
}
