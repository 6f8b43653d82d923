#include "pipeline/turnstile.h"

#include <sched.h>

// A turn usually comes within a fraction of a millisecond, which is less than it takes to put a
// CPU to sleep and wake it. Yielding meanwhile gives the CPU to whoever reads our output.
#define YIELDS_BEFORE_SLEEP 1000

void turnstile_init(struct turnstile *turnstile)
{
	atomic_init(&turnstile->serving, 0);
	pthread_mutex_init(&turnstile->lock, NULL);
	pthread_cond_init(&turnstile->moved, NULL);
}

void turnstile_deinit(struct turnstile *turnstile)
{
	pthread_mutex_destroy(&turnstile->lock);
	pthread_cond_destroy(&turnstile->moved);
}

void turnstile_enter(struct turnstile *turnstile, size_t ticket)
{
	for (unsigned i = 0; i < YIELDS_BEFORE_SLEEP; i++) {
		if (atomic_load(&turnstile->serving) == ticket)
			return;
		sched_yield();
	}
	pthread_mutex_lock(&turnstile->lock);
	while (atomic_load(&turnstile->serving) != ticket)
		pthread_cond_wait(&turnstile->moved, &turnstile->lock);
	pthread_mutex_unlock(&turnstile->lock);
}

void turnstile_leave(struct turnstile *turnstile)
{
	pthread_mutex_lock(&turnstile->lock);
	atomic_fetch_add(&turnstile->serving, 1);
	pthread_cond_broadcast(&turnstile->moved);
	pthread_mutex_unlock(&turnstile->lock);
}
