// The -z of `record` and `convert --to perf`.
#pragma once

#include "base/error.h"
#include "base/text.h"

#define MAX_COMPRESSION_LEVEL 22

// The argument may be NULL.
static inline struct error *parse_compression_level(const char *argument, int *ret)
{
	uint64_t level = 1;

	if (argument &&
	    (!text_to_unsigned(text_of(argument), 10, &level) || level > MAX_COMPRESSION_LEVEL))
		return error_usage(
			"-z%s: the level is from 1 to %d (MAX_COMPRESSION_LEVEL), or 0 for none",
			argument, MAX_COMPRESSION_LEVEL);
	*ret = (int)level;
	return NULL;
}
