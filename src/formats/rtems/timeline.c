#include "formats/rtems/timeline.h"

// ---- cursor

ALWAYS_INLINE void enter_next_run(struct rtems_cursor *cursor)
{
	cursor->position = cursor->next_run->begin;
	cursor->end = cursor->next_run->end;
	cursor->next_run++;
	cursor->runs_left--;
}

// False at a loss and at the end.
ALWAYS_INLINE bool next_item(struct rtems_cursor *cursor, struct rtems_item *ret)
{
	const struct rtems_stream *stream = cursor->stream;

	while (unlikely(cursor->position == cursor->end)) {
		if (!cursor->runs_left || cursor->next_run->lost)
			return false;
		enter_next_run(cursor);
	}
	*ret = rtems_read_item(cursor->position, stream->encoding, &stream->events);
	cursor->position += rtems_item_size(stream->encoding);
	return true;
}

ALWAYS_INLINE bool next_timed_item(struct rtems_cursor *cursor, struct rtems_item *ret)
{
	while (next_item(cursor, ret))
		if (ret->role < ROLE_FIRST_UNTIMED)
			return true;
	return false;
}

// `after` is just past the item.
ALWAYS_INLINE bool read_anchor(struct rtems_item item, struct rtems_cursor after, uint64_t *ret)
{
	struct rtems_item high;

	if (likely(item.role != ROLE_UPTIME_LOW) || !next_timed_item(&after, &high) ||
	    high.role != ROLE_UPTIME_HIGH || high.stamp != item.stamp)
		return false;
	*ret = high.data << 32 | low_bits(item.data, 32);
	return true;
}

// ---- clock

ALWAYS_INLINE void count_ticks(struct rtems_clock *clock, uint32_t stamp)
{
	clock->ticks += low_bits(stamp - clock->stamp, RTEMS_STAMP_BITS);
	clock->stamp = stamp;
}

// In units of 2^-32 s, rounded down, and without the overflow that a single product would have.
ALWAYS_INLINE uint64_t duration(uint64_t ticks, uint32_t frequency)
{
	if (likely(ticks <= UINT32_MAX))
		return (ticks << 32) / frequency;
	return (ticks / frequency << 32) + (ticks % frequency << 32) / frequency;
}

ALWAYS_INLINE uint64_t nanoseconds(uint64_t uptime)
{
	if (unlikely((int64_t)uptime < 0))
		return 0;
	return (uptime >> 32) * NS_PER_SECOND + (low_bits(uptime, 32) * NS_PER_SECOND >> 32);
}

// Sets the clock to the time of the next timed item. If a loss or the end comes before any anchor,
// the clock runs on as though no wrap had been missed, which gives the earliest possible times.
static void count_back_from_anchor(struct rtems_timeline *timeline)
{
	struct rtems_cursor ahead = timeline->cursor;
	struct rtems_clock since_first = { 0 };
	uint64_t count = 0, uptime;
	uint32_t first_stamp = 0;

	for (struct rtems_item item; next_timed_item(&ahead, &item);) {
		if (!count++)
			first_stamp = since_first.stamp = item.stamp;
		count_ticks(&since_first, item.stamp);
		if (read_anchor(item, ahead, &uptime)) {
			uptime -= duration(since_first.ticks, ahead.stream->frequency);
			timeline->clock =
				(struct rtems_clock){ uptime, 0, first_stamp, nanoseconds(uptime) };
			return;
		}
	}
	timeline->unanchored_count += count;
}

// ---- window

// Fills up to `end`, a loss or the last item, and returns where it stopped.
static struct rtems_timed_item *time_items(struct rtems_timeline *timeline,
					   struct rtems_timed_item *to,
					   const struct rtems_timed_item *end)
{
	struct rtems_cursor cursor = timeline->cursor;
	struct rtems_clock clock = timeline->clock;
	uint32_t frequency = cursor.stream->frequency;

	for (struct rtems_item item; to < end && next_item(&cursor, &item); to++) {
		if (likely(item.role < ROLE_FIRST_UNTIMED)) {
			count_ticks(&clock, item.stamp);
			if (read_anchor(item, cursor, &clock.base))
				clock.ticks = 0;
			clock.time = nanoseconds(clock.base + duration(clock.ticks, frequency));
		}
		*to = (struct rtems_timed_item){ clock.time, item.data, item.event, item.role };
	}
	timeline->cursor = cursor;
	timeline->clock = clock;
	return to;
}

static struct rtems_timed_item cross_loss(struct rtems_timeline *timeline)
{
	uint64_t lost = timeline->cursor.next_run->lost;

	enter_next_run(&timeline->cursor);
	count_back_from_anchor(timeline);
	return (struct rtems_timed_item){ timeline->clock.time, lost, .role = ROLE_LOSS };
}

static void fill_window(struct rtems_timeline *timeline, size_t kept_count)
{
	struct rtems_timed_item *to = timeline->window + kept_count;
	const struct rtems_timed_item *end = timeline->window + ARRAY_LENGTH(timeline->window);

	while ((to = time_items(timeline, to, end)) < end)
		*to++ = timeline->cursor.runs_left ? cross_loss(timeline)
						   : (struct rtems_timed_item){ .role = ROLE_END };
	timeline->item = timeline->window;
}

void rtems_timeline_init(struct rtems_timeline *timeline, const struct rtems_stream *stream,
			 const struct rtems_run *runs, size_t run_count)
{
	*timeline = (struct rtems_timeline){
		.cursor = { .stream = stream, .next_run = runs, .runs_left = run_count },
	};
	count_back_from_anchor(timeline);
	fill_window(timeline, 0);
}

void rtems_timeline_slide(struct rtems_timeline *timeline)
{
	memcpy(timeline->window, timeline->item, RTEMS_LOOKAHEAD * sizeof(*timeline->item));
	fill_window(timeline, RTEMS_LOOKAHEAD);
}
