// Walks one processor's items and gives each its time.
//
// A stamp wraps within milliseconds to seconds, so the target logs anchors: its uptime, in units of
// 2^-32 s, as an UPTIME_LOW and an UPTIME_HIGH item. Ticks are summed from the last anchor. At the
// start and after a loss there is none, and they are counted back from the next.
#pragma once

#include "formats/rtems/stream.h"

#define RTEMS_TIMELINE_WINDOW 128
#define RTEMS_LOOKAHEAD 4                    // passes the framing between two chunks
#define RTEMS_END_TIME ((uint64_t)INT64_MAX) // of a ROLE_END; later than any uptime

struct rtems_timed_item {
	uint64_t time; // in nanoseconds; of the last timed item, if this one is untimed
	uint64_t data; // of a ROLE_LOSS, how many items are missing
	uint16_t event;
	uint8_t role; // enum rtems_role
};

// A place among a processor's runs.
struct rtems_cursor {
	const struct rtems_stream *stream;
	const uint8_t *position, *end;
	const struct rtems_run *next_run;
	size_t runs_left;
};

struct rtems_clock {
	uint64_t base;  // an uptime; negative if counting back passed zero
	uint64_t ticks; // since then
	uint32_t stamp; // of the last timed item
	uint64_t time;  // likewise
};

// Items are timed a window at a time, in a loop that has nothing to mispredict.
struct rtems_timeline {
	// The present one. RTEMS_LOOKAHEAD more may be read; those past the last have ROLE_END.
	const struct rtems_timed_item *item;
	struct rtems_cursor cursor;
	struct rtems_clock clock;
	uint64_t passed_count;     // items before the window
	uint64_t naming_end;       // items up to the last known one that names a thread
	uint64_t unanchored_count; // items whose times are right only relative to one another
	struct rtems_timed_item window[RTEMS_TIMELINE_WINDOW + RTEMS_LOOKAHEAD];
};

// At the first item.
void rtems_timeline_init(struct rtems_timeline *timeline, const struct rtems_stream *stream,
			 const struct rtems_run *runs, size_t run_count);
void rtems_timeline_slide(struct rtems_timeline *timeline);

ALWAYS_INLINE void rtems_timeline_advance(struct rtems_timeline *timeline)
{
	if (unlikely(++timeline->item == timeline->window + RTEMS_TIMELINE_WINDOW))
		rtems_timeline_slide(timeline);
}

// None of its items that are still to come and earlier than this names a thread.
static inline uint64_t rtems_timeline_next_naming(const struct rtems_timeline *timeline)
{
	uint64_t played = timeline->passed_count + (uint64_t)(timeline->item - timeline->window);

	return played < timeline->naming_end ? timeline->item->time
					     : timeline->window[RTEMS_TIMELINE_WINDOW].time;
}
