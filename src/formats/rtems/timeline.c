#include "formats/rtems/timeline.h"

// `after` is just past the item.
static bool read_anchor(struct rtems_item item, struct rtems_cursor after, uint64_t *ret)
{
	struct rtems_item high;

	if (item.role != ROLE_UPTIME_LOW || !rtems_cursor_next_of_ring(&after, &high) ||
	    high.role != ROLE_UPTIME_HIGH || high.stamp != item.stamp)
		return false;
	*ret = high.data << 32 | low_bits(item.data, 32);
	return true;
}

void rtems_timeline_try_anchor(struct rtems_timeline *timeline)
{
	if (read_anchor(timeline->item, timeline->cursor, &timeline->base))
		timeline->ticks = 0;
}

// Sets the clock to the time of the next timed item. If a loss or the end comes before any anchor,
// the clock runs on as though no wrap had been missed, which gives the earliest possible times.
static void count_back_from_anchor(struct rtems_timeline *timeline)
{
	struct rtems_cursor ahead = timeline->cursor;
	uint64_t count = 0, ticks = 0, uptime;
	uint32_t first_stamp = 0, stamp = 0;

	for (struct rtems_item item; rtems_cursor_next(&ahead, &item);) {
		if (item.role >= ROLE_FIRST_UNTIMED)
			continue;
		if (!count++)
			first_stamp = stamp = item.stamp;
		ticks += rtems_ticks_between(stamp, item.stamp);
		stamp = item.stamp;
		if (read_anchor(item, ahead, &uptime)) {
			timeline->base =
				uptime - rtems_ticks_duration(ticks, ahead.stream->frequency);
			timeline->ticks = 0;
			timeline->stamp = first_stamp;
			rtems_timeline_update_time(timeline);
			return;
		}
	}
	timeline->unanchored_count += count;
}

void rtems_timeline_init(struct rtems_timeline *timeline, const struct rtems_stream *stream,
			 const struct rtems_run *runs, size_t run_count)
{
	*timeline = (struct rtems_timeline){
		.cursor = { .stream = stream, .next_run = runs, .runs_left = run_count },
	};
	count_back_from_anchor(timeline);
}

bool rtems_timeline_cross_loss(struct rtems_timeline *timeline)
{
	struct rtems_cursor *cursor = &timeline->cursor;

	if (!cursor->runs_left)
		return false;
	timeline->item = (struct rtems_item){ .role = ROLE_LOSS, .data = cursor->next_run->lost };
	rtems_cursor_enter_run(cursor);
	count_back_from_anchor(timeline);
	return true;
}
