#include "views/pcie/ptt_clock.h"

#include <math.h>
#include <stdio.h>
#include <strings.h>

#include "base/digits.h"

#define SHORTEST_TICK_NS 1e-3
#define LONGEST_TICK_NS 1e9

static const struct {
	const char *name;
	double ns; // one unit, or one period at that frequency
	bool is_frequency;
} units[] = {
	{ "ps", 1e-3, false }, { "ns", 1, false },  { "us", 1e3, false }, { "µs", 1e3, false },
	{ "ms", 1e6, false },  { "s", 1e9, false }, { "Hz", 1e9, true },  { "kHz", 1e6, true },
	{ "MHz", 1e3, true },  { "GHz", 1, true },
};

struct error *ptt_clock_set_tick(struct ptt_clock *clock, const char *typed)
{
	char *unit;
	double amount = strtod(typed, &unit), tick = 0;

	unit += strspn(unit, " ");
	for (size_t i = 0; amount > 0 && i < ARRAY_LENGTH(units); i++)
		if (!strcasecmp(unit, units[i].name))
			tick = units[i].is_frequency ? units[i].ns / amount : units[i].ns * amount;
	if (tick < SHORTEST_TICK_NS || tick > LONGEST_TICK_NS)
		return error_usage("'%s' is not a tick from 1ps to 1s; write a duration or a "
				   "frequency, such as 4ns or 250MHz",
				   typed);
	clock->tick_ns = tick;
	return NULL;
}

char *put_ticks_as_ns(char *to, const struct ptt_clock *clock, uint64_t ticks)
{
	double picoseconds = round((double)ticks * clock->tick_ns * 1000);

	if (picoseconds >= 0x1p64)
		return to + snprintf(to, DURATION_MAX_LENGTH, "%.0f", picoseconds / 1000);
	to = put_unsigned(to, (uint64_t)picoseconds / 1000);
	to = put_digits(put_text(to, TEXT(".")), (uint32_t)((uint64_t)picoseconds % 1000), 3);
	while (to[-1] == '0')
		to--;
	return to - (to[-1] == '.');
}

char *put_duration(char *to, const struct ptt_clock *clock, uint64_t ticks)
{
	if (clock->tick_ns > 0)
		return put_text(put_ticks_as_ns(to, clock, ticks), TEXT(" ns"));
	return put_text(put_unsigned(to, ticks), TEXT(" ticks")) - (ticks == 1);
}
