// The distribution of scheduling delays, in nanoseconds. Zeroed structs are empty.
#pragma once

#include "base/buffer.h"
#include "views/latencies.h"

// Most threads have few delays, for which a list is far smaller than the buckets.
struct delays {
	VECTOR(uint64_t) listed;
	struct latencies buckets;
};

void delays_deinit(struct delays *delays);
void delays_add(struct delays *delays, uint64_t delay);
void delays_merge(struct latencies *into, const struct delays *from);

// Counts below 1 us, and then by powers of two.
struct delay_histogram {
	uint64_t counts[64];
};

void delay_histogram_add(struct delay_histogram *histogram, uint64_t delay);
// Nothing if it is empty.
void delay_histogram_print(const struct delay_histogram *histogram, struct buffer *out);
