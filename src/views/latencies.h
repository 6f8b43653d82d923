// A histogram of latencies: exact below 2048, and within 0.1% above. A zeroed one is empty.
#pragma once

#include "base/vector.h"

struct latencies {
	VECTOR(uint64_t) counts;
	uint64_t count, longest;
};

void latencies_deinit(struct latencies *latencies);
void latencies_add(struct latencies *latencies, uint64_t latency);
void latencies_merge(struct latencies *into, const struct latencies *from);
// By nearest rank; 0 gives the least. There must be at least one latency.
uint64_t latencies_percentile(const struct latencies *latencies, unsigned percent);
