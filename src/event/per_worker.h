// State of which each worker has its own, so that a sink's `process` takes no locks. Each is made,
// zeroed, when its worker first asks for it. A zeroed set is empty.
#pragma once

#include "event/sink.h"

// By worker index; NULL for a worker that has not asked.
#define PER_WORKER(type)                              \
	struct {                                      \
		__typeof__(type) *items[MAX_WORKERS]; \
	}

static inline void *per_worker_made(void *state, size_t size)
{
	return likely(state) ? state : allocate(1, size);
}

#define per_worker_get(states, worker)      \
	((states)->items[(worker)->index] = \
		 per_worker_made((states)->items[(worker)->index], sizeof(**(states)->items)))

// Calls `deinit` on each state that was made, and frees it.
#define per_worker_deinit(states, deinit)                           \
	do {                                                        \
		for (size_t each = 0; each < MAX_WORKERS; each++) { \
			if ((states)->items[each])                  \
				deinit((states)->items[each]);      \
			free((states)->items[each]);                \
		}                                                   \
	} while (0)
