// Lets threads through one at a time, in the order of their tickets.
#pragma once

#include <pthread.h>
#include <stdatomic.h>

#include "base/compiler.h"

struct turnstile {
	atomic_size_t serving; // starts at ticket 0
	pthread_mutex_t lock;
	pthread_cond_t moved;
};

void turnstile_init(struct turnstile *turnstile);
void turnstile_deinit(struct turnstile *turnstile);
void turnstile_enter(struct turnstile *turnstile, size_t ticket);
void turnstile_leave(struct turnstile *turnstile);
