// Walks one processor's items and gives each its time.
//
// A stamp wraps within milliseconds to seconds, so the target logs anchors: its uptime, in units of
// 2^-32 s, as an UPTIME_LOW and an UPTIME_HIGH item. Ticks are summed from the last anchor. At the
// start and after a loss there is none, and they are counted back from the next.
#pragma once

#include "formats/rtems/stream.h"

// A place among a processor's runs. A copy looks ahead.
struct rtems_cursor {
	const struct rtems_stream *stream;
	const uint8_t *position, *end;
	const struct rtems_run *next_run;
	size_t runs_left;
};

struct rtems_timeline {
	struct rtems_cursor cursor;
	struct rtems_item item; // the present one; the data of a ROLE_LOSS counts the missing items
	uint64_t time;          // in nanoseconds; of the last timed item, if this one is untimed

	uint64_t base;  // an uptime, negative if counting back passed zero
	uint64_t ticks; // since `base`
	uint32_t stamp; // of the last timed item

	uint64_t unanchored_count; // items whose times are right only relative to one another
};

// Before the first item.
void rtems_timeline_init(struct rtems_timeline *timeline, const struct rtems_stream *stream,
			 const struct rtems_run *runs, size_t run_count);
// The parts of rtems_timeline_advance that few items need.
bool rtems_timeline_cross_loss(struct rtems_timeline *timeline);
void rtems_timeline_try_anchor(struct rtems_timeline *timeline);

ALWAYS_INLINE void rtems_cursor_enter_run(struct rtems_cursor *cursor)
{
	cursor->position = cursor->next_run->begin;
	cursor->end = cursor->next_run->end;
	cursor->next_run++;
	cursor->runs_left--;
}

// False at a loss and at the end.
ALWAYS_INLINE bool rtems_cursor_next(struct rtems_cursor *cursor, struct rtems_item *ret)
{
	const struct rtems_stream *stream = cursor->stream;

	while (unlikely(cursor->position == cursor->end)) {
		if (!cursor->runs_left || cursor->next_run->lost)
			return false;
		rtems_cursor_enter_run(cursor);
	}
	*ret = rtems_read_item(cursor->position, stream->encoding, &stream->events);
	cursor->position += rtems_item_size(stream->encoding);
	return true;
}

// Likewise, but passes over framing, which may come between the items of a group.
ALWAYS_INLINE bool rtems_cursor_next_of_ring(struct rtems_cursor *cursor, struct rtems_item *ret)
{
	while (rtems_cursor_next(cursor, ret))
		if (ret->role < ROLE_FIRST_FRAMING)
			return true;
	return false;
}

ALWAYS_INLINE uint64_t rtems_ticks_between(uint32_t earlier_stamp, uint32_t later_stamp)
{
	return low_bits(later_stamp - earlier_stamp, RTEMS_STAMP_BITS);
}

// In units of 2^-32 s, rounded down, and without the overflow that a single product would have.
ALWAYS_INLINE uint64_t rtems_ticks_duration(uint64_t ticks, uint32_t frequency)
{
	if (likely(ticks <= UINT32_MAX))
		return (ticks << 32) / frequency;
	return (ticks / frequency << 32) + (ticks % frequency << 32) / frequency;
}

ALWAYS_INLINE void rtems_timeline_update_time(struct rtems_timeline *timeline)
{
	uint64_t uptime = timeline->base +
			  rtems_ticks_duration(timeline->ticks, timeline->cursor.stream->frequency);

	if (unlikely((int64_t)uptime < 0))
		uptime = 0;
	timeline->time =
		(uptime >> 32) * NS_PER_SECOND + (low_bits(uptime, 32) * NS_PER_SECOND >> 32);
}

// Moves to the next item or loss. False at the end.
ALWAYS_INLINE bool rtems_timeline_advance(struct rtems_timeline *timeline)
{
	struct rtems_item *item = &timeline->item;

	if (unlikely(!rtems_cursor_next(&timeline->cursor, item)))
		return rtems_timeline_cross_loss(timeline);
	if (unlikely(item->role >= ROLE_FIRST_UNTIMED))
		return true;
	timeline->ticks += rtems_ticks_between(timeline->stamp, item->stamp);
	timeline->stamp = item->stamp;
	if (unlikely(item->role == ROLE_UPTIME_LOW))
		rtems_timeline_try_anchor(timeline);
	rtems_timeline_update_time(timeline);
	return true;
}
