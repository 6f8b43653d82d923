// Sets of CPUs, as sysfs and -C list them: "0-3,8".
#pragma once

#include "base/bytes.h"

#define MAX_RECORDED_CPUS 8192 // the most that a kernel can be built for

struct cpu_set {
	uint64_t words[MAX_RECORDED_CPUS / 64];
};

bool cpu_set_parse(struct text list, struct cpu_set *ret);
// The lowest member that is not below `cpu`, or -1.
int cpu_set_next(const struct cpu_set *set, int cpu);
unsigned cpu_set_count(const struct cpu_set *set);
void cpu_set_intersect(struct cpu_set *set, const struct cpu_set *other);
