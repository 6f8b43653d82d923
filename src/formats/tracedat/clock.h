// The clock of a trace.dat, and the options that correct its time stamps. They apply in this
// order: a guest's shift to its host's clock, the TSC's scale, and a fixed offset.
#pragma once

#include "base/cursor.h"
#include "event/trace.h"

// How a guest's clock related to its host's at one moment.
struct time_sample {
	uint64_t time;
	int64_t offset;
	uint64_t multiplier, shift;
};

struct cpu_time_shift {
	VECTOR(struct time_sample) samples; // in time order
};

// A zeroed clock changes nothing.
struct clock {
	struct text name;
	VECTOR(struct cpu_time_shift) cpus;
	bool interpolates;
	uint32_t multiplier, shift;
	uint64_t offset;
	bool has_date; // the offset makes times count from 1970
};

void clock_deinit(struct clock *clock);
// From a name, or from tracefs's list of them with the chosen one in brackets.
void clock_set_name(struct clock *clock, struct text text);
bool clock_read_time_shift(struct clock *clock, struct cursor *option);
void clock_read_scale(struct clock *clock, struct cursor *option);
void clock_describe(const struct clock *clock, struct trace *trace);
// What tracefs calls a trace's clock; NULL if it has no such clock.
const char *clock_tracefs_name(const struct trace *trace);

uint64_t clock_convert(const struct clock *clock, int32_t cpu, uint64_t time);

ALWAYS_INLINE uint64_t clock_correct(const struct clock *clock, int32_t cpu, uint64_t time)
{
	if (unlikely(clock->cpus.count || clock->multiplier))
		time = clock_convert(clock, cpu, time);
	return time + clock->offset;
}
