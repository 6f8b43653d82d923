// Each power of two has STEPS buckets, as a floating-point number has steps of its mantissa.
#include "views/latencies.h"

#define STEP_BITS 10
#define STEPS (1U << STEP_BITS)

void latencies_deinit(struct latencies *latencies)
{
	vector_deinit(&latencies->counts);
}

void latencies_add(struct latencies *latencies, uint64_t latency)
{
	unsigned dropped = (unsigned)(63 - STEP_BITS - __builtin_clzll(latency | STEPS));
	size_t bucket = dropped * STEPS + (size_t)(latency >> dropped);

	++*vector_slot(&latencies->counts, bucket);
	latencies->count++;
	latencies->longest = MAX(latencies->longest, latency);
}

void latencies_merge(struct latencies *into, const struct latencies *from)
{
	for (size_t bucket = from->counts.count; bucket--;)
		*vector_slot(&into->counts, bucket) += from->counts.items[bucket];
	into->count += from->count;
	into->longest = MAX(into->longest, from->longest);
}

uint64_t latencies_percentile(const struct latencies *latencies, unsigned percent)
{
	uint64_t rank = MAX((latencies->count * percent + 99) / 100, 1), seen = 0;
	size_t bucket = 0;

	while ((seen += latencies->counts.items[bucket]) < rank)
		bucket++;
	size_t dropped = MAX(bucket / STEPS, 1) - 1;

	return (uint64_t)(bucket - dropped * STEPS) << dropped;
}
