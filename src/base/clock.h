// The host's own clock, for pacing work. No time in a trace comes from here.
#pragma once

#include <time.h>

#include "base/compiler.h"

// Since some moment in the past, to within a timer tick.
static inline uint64_t milliseconds_now(void)
{
	struct timespec now;

	clock_gettime(CLOCK_MONOTONIC_COARSE, &now);
	return (uint64_t)now.tv_sec * 1000 + (uint64_t)now.tv_nsec / NS_PER_MS;
}
