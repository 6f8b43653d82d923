// A clock that metadata declares, and its readings in nanoseconds.
#pragma once

#include "base/compiler.h"

struct ctf_clock {
	const char *id; // by which the metadata refers to it
	const char *name, *identity;
	uint64_t frequency;
	int64_t offset_seconds;
	uint64_t offset_cycles;
	bool counts_from_epoch;
};

uint64_t ctf_cycles_to_nanoseconds(uint64_t cycles, uint64_t frequency);
// Nanoseconds from the clock's origin to its zero.
int64_t ctf_clock_offset(const struct ctf_clock *clock);
