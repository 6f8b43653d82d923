#include "formats/ctf/clock.h"

// A cycle that is no whole number of nanoseconds must be rounded somehow. This rounds as
// babeltrace2 does, so that the two agree, for as long as a double is right to a nanosecond.
uint64_t ctf_cycles_to_nanoseconds(uint64_t cycles, uint64_t frequency)
{
	if (frequency <= NS_PER_SECOND && NS_PER_SECOND % frequency == 0)
		return cycles * (NS_PER_SECOND / frequency);
	double scaled = 1e9 * (double)cycles, nanoseconds = scaled / (double)frequency;

	if (nanoseconds < 0x1p52)
		return (uint64_t)nanoseconds;
	return cycles / frequency * NS_PER_SECOND +
	       ctf_cycles_to_nanoseconds(cycles % frequency, frequency);
}

int64_t ctf_clock_offset(const struct ctf_clock *clock)
{
	uint64_t seconds =
		(uint64_t)clock->offset_seconds + clock->offset_cycles / clock->frequency;
	uint64_t cycles = clock->offset_cycles % clock->frequency;

	return (int64_t)(seconds * NS_PER_SECOND +
			 ctf_cycles_to_nanoseconds(cycles, clock->frequency));
}
