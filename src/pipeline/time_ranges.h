// The argument of --time: spans in seconds, or shares of the inputs' length.
#pragma once

#include "base/error.h"
#include "base/ranges.h"
#include "event/trace.h"

// Appends ranges of nanoseconds. With `is_relative`, seconds count from the first sample.
struct error *time_ranges_parse(const char *list, bool is_relative, const struct catalog *catalog,
				struct ranges *ranges);
