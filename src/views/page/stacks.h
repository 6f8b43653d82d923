// The page's functions and call stacks.
#pragma once

#include "views/page/bins.h"
#include "views/profile/stack_table.h"

// Beyond either limit, the stacks with the fewest samples keep only their innermost function.
#define PAGE_MAX_STACKS 200000
#define PAGE_MAX_FRAMES 10000000

// The low half of each key in `samples` is a number in `table`, and becomes that of a page's stack.
void describe_stacks(struct buffer *payload, const struct stack_table *table, struct bins *samples);
