#include "record/cpu_set.h"

#include "base/ranges.h"

bool cpu_set_parse(struct text list, struct cpu_set *ret)
{
	*ret = (struct cpu_set){ 0 };
	for (struct range cpus; text_next_range(&list, &cpus);) {
		if (cpus.last >= MAX_RECORDED_CPUS)
			return false;
		for (uint64_t cpu = cpus.first; cpu <= cpus.last; cpu++)
			ret->words[cpu / 64] |= BIT(cpu % 64);
	}
	return !list.length;
}

int cpu_set_next(const struct cpu_set *set, int cpu)
{
	for (; cpu < MAX_RECORDED_CPUS; cpu = (cpu | 63) + 1) {
		uint64_t rest = set->words[cpu / 64] >> cpu % 64;

		if (rest)
			return cpu + __builtin_ctzll(rest);
	}
	return -1;
}

unsigned cpu_set_count(const struct cpu_set *set)
{
	unsigned count = 0;

	for (size_t i = 0; i < ARRAY_LENGTH(set->words); i++)
		count += (unsigned)__builtin_popcountll(set->words[i]);
	return count;
}

void cpu_set_intersect(struct cpu_set *set, const struct cpu_set *other)
{
	for (size_t i = 0; i < ARRAY_LENGTH(set->words); i++)
		set->words[i] &= other->words[i];
}
