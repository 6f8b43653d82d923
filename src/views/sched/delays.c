#include "views/sched/delays.h"

#include <inttypes.h>

#define MOST_LISTED 16384 // about as many as there are buckets up to 30 ms
#define BAR_WIDTH 50

void delays_deinit(struct delays *delays)
{
	vector_deinit(&delays->listed);
	latencies_deinit(&delays->buckets);
}

void delays_add(struct delays *delays, uint64_t delay)
{
	if (delays->listed.count < MOST_LISTED)
		vector_push(&delays->listed, delay);
	else
		latencies_add(&delays->buckets, delay);
}

void delays_merge(struct latencies *into, const struct delays *from)
{
	latencies_merge(into, &from->buckets);
	vector_each(delay, &from->listed)
		latencies_add(into, *delay);
}

void delay_histogram_add(struct delay_histogram *histogram, uint64_t delay)
{
	histogram->counts[delay < 1000 ? 0 : 64 - __builtin_clzll(delay / 1000)]++;
}

void delay_histogram_print(const struct delay_histogram *histogram, struct buffer *out)
{
	size_t first = SIZE_MAX, last = 0;
	uint64_t most = 0;

	for (size_t i = 0; i < ARRAY_LENGTH(histogram->counts); i++) {
		if (!histogram->counts[i])
			continue;
		first = MIN(first, i);
		last = i;
		most = MAX(most, histogram->counts[i]);
	}
	if (!most)
		return;
	buffer_printf(out, "  %21s |%9s |\n", "Delay us", "Count");
	for (size_t i = first; i <= last; i++) {
		uint64_t count = histogram->counts[i];

		buffer_printf(out, "  %9" PRIu64 " - %9" PRIu64 " |%9" PRIu64 " |", BIT(i) / 2,
			      BIT(i), count);
		buffer_repeat(out, '#', (ptrdiff_t)((count * BAR_WIDTH + most - 1) / most));
		buffer_char(out, '\n');
	}
	buffer_char(out, '\n');
}
