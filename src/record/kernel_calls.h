// The system calls on events, so that a test can stand in for the kernel.
#pragma once

#include "formats/perf/attr.h"

// Each returns the negative of errno on failure.
struct kernel_calls {
	int (*open)(void *context, const struct perf_attr *attr, int tid, int cpu, int leader);
	int (*control)(void *context, int descriptor, unsigned long request, uintptr_t argument);
	void *context;
};

extern const struct kernel_calls real_kernel;
