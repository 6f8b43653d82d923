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

ALWAYS_INLINE void update_time(struct rtems_clock *clock, uint32_t frequency)
{
	uint64_t uptime = clock->base + duration(clock->ticks, frequency);

	if (unlikely((int64_t)uptime < 0))
		clock->time = 0;
	else
		clock->time = (uptime >> 32) * NS_PER_SECOND +
			      (low_bits(uptime, 32) * NS_PER_SECOND >> 32);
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
				(struct rtems_clock){ .base = uptime, .stamp = first_stamp };
			update_time(&timeline->clock, ahead.stream->frequency);
			return;
		}
	}
	timeline->unanchored_count += count;
}

// ---- window

// Most items: those of the present run that are timed, no anchor, and name no thread.
ALWAYS_INLINE struct rtems_timed_item *time_ordinary_items(struct rtems_encoding encoding,
							   struct rtems_timeline *timeline,
							   struct rtems_timed_item *to, size_t room)
{
	const struct rtems_stream *stream = timeline->cursor.stream;
	const uint8_t *position = timeline->cursor.position;
	size_t item_size = rtems_item_size(encoding);
	const uint8_t *end =
		position + MIN((size_t)(timeline->cursor.end - position), room * item_size);
	struct rtems_clock clock = timeline->clock;
	uint32_t frequency = stream->frequency;

	for (; position < end; position += item_size) {
		struct rtems_item item = rtems_read_item(position, encoding, &stream->events);

		if (unlikely(item.role >= ROLE_THREAD_CREATE))
			break;
		count_ticks(&clock, item.stamp);
		update_time(&clock, frequency);
		*to++ = (struct rtems_timed_item){ clock.time, item.data, item.event, item.role };
	}
	timeline->cursor.position = position;
	timeline->clock = clock;
	return to;
}

static struct rtems_timed_item time_any_item(struct rtems_timeline *timeline,
					     struct rtems_item item)
{
	struct rtems_clock *clock = &timeline->clock;

	if (item.role < ROLE_FIRST_UNTIMED) {
		count_ticks(clock, item.stamp);
		if (read_anchor(item, timeline->cursor, &clock->base))
			clock->ticks = 0;
		update_time(clock, timeline->cursor.stream->frequency);
	}
	return (struct rtems_timed_item){ clock->time, item.data, item.event, item.role };
}

static struct rtems_timed_item cross_loss(struct rtems_timeline *timeline)
{
	uint64_t lost = timeline->cursor.next_run->lost;

	enter_next_run(&timeline->cursor);
	count_back_from_anchor(timeline);
	return (struct rtems_timed_item){ timeline->clock.time, lost, .role = ROLE_LOSS };
}

static bool names_thread(struct rtems_item item)
{
	return item.role == ROLE_THREAD_CREATE || item.role == ROLE_THREAD_ID ||
	       item.role == ROLE_THREAD_NAME;
}

static void fill_window(struct rtems_timeline *timeline, size_t kept_count)
{
	struct rtems_timed_item *to = timeline->window + kept_count;
	const struct rtems_timed_item *end = timeline->window + ARRAY_LENGTH(timeline->window);
	struct rtems_encoding encoding = timeline->cursor.stream->encoding;

	while (to < end) {
		struct rtems_item item;

		if (next_item(&timeline->cursor, &item)) {
			*to++ = time_any_item(timeline, item);
			if (names_thread(item))
				timeline->naming_end =
					timeline->passed_count + (uint64_t)(to - timeline->window);
			to = WITH_CONSTANT_ENCODING(time_ordinary_items, encoding, timeline, to,
						    (size_t)(end - to));
		} else if (timeline->cursor.runs_left) {
			*to++ = cross_loss(timeline);
		} else {
			*to++ = (struct rtems_timed_item){ RTEMS_END_TIME, .role = ROLE_END };
		}
	}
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
	timeline->passed_count += RTEMS_TIMELINE_WINDOW;
	fill_window(timeline, RTEMS_LOOKAHEAD);
}
