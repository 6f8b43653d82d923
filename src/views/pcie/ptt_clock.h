// Elapsed time from PTT's Time field. Nothing documents that field, so the user says how to read
// it, and without that there are no durations.
#pragma once

#include "base/error.h"
#include "formats/pcie/ptt_entry.h"

enum time_reading {
	TIME_UNKNOWN,
	TIME_COUNTER, // a running counter, which wraps at most once between two entries
	TIME_DELTA,   // the distance from the previous entry
};

struct ptt_clock {
	enum time_reading reading;
	double tick_ns; // 0 if unknown
	uint64_t now;   // in ticks
};

// Sets `tick_ns` from a duration or a frequency: "4ns", "2.5 us", "250MHz".
struct error *ptt_clock_set_tick(struct ptt_clock *clock, const char *typed);

// Takes every entry in turn.
ALWAYS_INLINE void ptt_clock_advance(struct ptt_clock *clock, const struct ptt_entry *entry)
{
	unsigned width = entry->tlp.is_abridged ? PTT_4DW_TIME_BITS : 32;

	clock->now += clock->reading == TIME_DELTA ? entry->time
						   : low_bits(entry->time - clock->now, width);
}

// Nanoseconds, with up to three decimals. The tick must be known.
char *put_ticks_as_ns(char *to, const struct ptt_clock *clock, uint64_t ticks);
// "549 ticks" or "2196 ns"
char *put_duration(char *to, const struct ptt_clock *clock, uint64_t ticks);

#define DURATION_MAX_LENGTH 64
