// Two halves of a job at once, for work that comes after the last batch.
#pragma once

#include <pthread.h>

// Returns when both are done. If the system refuses a thread, the caller does both.
static inline void run_side_by_side(void *(*job)(void *half), void *first, void *second)
{
	pthread_t thread;
	int is_refused = pthread_create(&thread, NULL, job, second);

	job(first);
	if (is_refused)
		job(second);
	else
		pthread_join(thread, NULL);
}
