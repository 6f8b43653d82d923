// The shares of each type of branch, which end a report on branches that have types.
#pragma once

#include "base/buffer.h"
#include "event/sample.h"

// Both of a branch's type numbers have four bits.
#define BRANCH_TYPE_COUNT 16

enum branch_reach {
	BRANCH_FORWARD,
	BRANCH_BACKWARD,
	BRANCH_ACROSS_4K,
	BRANCH_ACROSS_2M
};

struct branch_statistics {
	uint64_t total;
	uint64_t by_reach[BRANCH_ACROSS_2M + 1];
	uint64_t by_type[2 * BRANCH_TYPE_COUNT]; // the extended types follow the first ones
};

void branch_statistics_count(struct branch_statistics *statistics, const struct branch *branch);
// Adds `from` to `to`, and clears it.
void branch_statistics_move(struct branch_statistics *to, struct branch_statistics *from);
void branch_statistics_print(const struct branch_statistics *statistics, struct buffer *out);
