// The rule for each place that a worker has met. A hit is an index into an array.
#pragma once

#include "unwind/rule.h"

// A zeroed cache is empty.
struct rule_cache {
	VECTOR(const struct rule *) by_frame[ARRIVAL_COUNT];
	struct arena arena;
};

void rule_cache_deinit(struct rule_cache *cache);
const struct rule *rule_cache_add(struct rule_cache *cache, const struct frame *frame,
				  const struct site *site);

// `frame` must be in a module. Of `site`, the target and the arrival are read.
ALWAYS_INLINE const struct rule *rule_for(struct rule_cache *cache, const struct frame *frame,
					  const struct site *site)
{
	const struct rule *rule = *vector_slot(&cache->by_frame[site->arrival], frame->id);

	return likely(rule) ? rule : rule_cache_add(cache, frame, site);
}

// The rule for code that keeps up the target's chain of frames. `saved` is room for it to use.
struct rule rule_of_frame_chain(const struct arch *arch, struct recovery saved[static 1]);
