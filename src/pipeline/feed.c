#include "pipeline/feed.h"

#include "formats/pcie/ptt.h"
#include "formats/perf/reader.h"
#include "pipeline/formats.h"

struct error *feed_open(struct feed *feed, const char *path, const struct session_options *options,
			struct catalog *catalog)
{
	struct source_options source_options = { catalog, options->raw_fields };

	TRY(input_open(&feed->input, path));
	TRY(source_open(&feed->input, &source_options, &feed->source));
	if (!options->no_aux_decoding && is_perf_data(feed->source->trace))
		feed->source = ptt_source_wrap(feed->source);
	feed->modules = modules_create(feed->source->trace, &options->symbols);
	feed->tracker = tracker_create(feed->source->trace, feed->modules);
	return NULL;
}

void feed_deinit(struct feed *feed)
{
	if (feed->waiting)
		arena_deinit(&feed->waiting->arena);
	free(feed->waiting);
	tracker_destroy(feed->tracker);
	if (feed->modules)
		modules_destroy(feed->modules);
	if (feed->source)
		feed->source->destroy(feed->source);
	input_deinit(&feed->input);
}

static struct error *shift_times(const struct feed *feed, struct batch *batch)
{
	for (struct event *event = batch->events; event < batch->events + batch->count; event++) {
		// Bookkeeping from before the recording began has time 0, on any clock.
		if (!(event->has & HAS_TIME) || (!event->time && event->cls->kind != EVENT_SAMPLE))
			continue;
		if (__builtin_add_overflow(event->time, feed->time_offset, &event->time))
			return error_usage(
				"%s: --time-offset moves an event out of the clock's range; "
				"shift the other inputs forward instead",
				feed->input.path);
	}
	return NULL;
}

static uint64_t hash_string(uint64_t hash, const char *string)
{
	return hash_combine(hash, hash_text(text_of(string ? string : "")));
}

// The machine and the first sample, so that a copy in another form or byte order is the same.
static void identify(struct feed *feed, const struct batch *batch)
{
	struct trace *trace = feed->source->trace;
	uint64_t hash = hash_string(hash_string(0, trace->hostname), trace->machine);

	trace->identity = hash;
	batch_each(event, batch) {
		if (event->cls->kind != EVENT_SAMPLE)
			continue;
		hash = hash_combine(hash_string(hash, event->cls->name.raw.data),
				    (uint32_t)event->tid);
		uint64_t mark = event->has & HAS_TIME
					? event->time
					: hash_bytes(event->payload) + feed->source->bytes_total;

		trace->identity = hash_combine(hash, mark);
		feed->is_identified = true;
		return;
	}
}

static struct error *feed_read(struct feed *feed, struct batch *batch)
{
	TRY(feed->source->read(feed->source, batch));
	if (unlikely(!feed->is_identified))
		identify(feed, batch);
	if (feed->source->order != ORDER_NONE)
		tracker_stamp(feed->tracker, batch);
	return feed->time_offset ? shift_times(feed, batch) : NULL;
}

static bool share_clock(const struct trace_clock *a, const struct trace_clock *b)
{
	return a->identity && b->identity && !strcmp(a->identity, b->identity);
}

// Of the inputs that the user did not place, the one whose clock began first, so that the others
// move forward and no time falls below zero.
static const struct trace *choose_anchor(const struct feeds *feeds,
					 const struct session_input *inputs)
{
	const struct trace *anchor = NULL;

	for (size_t i = 0; i < feeds->count; i++) {
		const struct trace *trace = feeds->items[i].source->trace;
		bool is_earlier = trace->clock.has_epoch && anchor && anchor->clock.has_epoch &&
				  trace->clock.epoch_offset < anchor->clock.epoch_offset;

		if (!inputs[i].has_time_offset && (!anchor || is_earlier))
			anchor = trace;
	}
	return anchor;
}

static uint64_t shifted(uint64_t time, int64_t offset)
{
	return time ? time + (uint64_t)offset : 0;
}

struct error *feeds_relate_clocks(struct feeds *feeds, const struct session_input *inputs)
{
	const struct trace *anchor = choose_anchor(feeds, inputs);

	for (size_t i = 0; i < feeds->count; i++) {
		struct feed *feed = &feeds->items[i];
		struct trace *trace = feed->source->trace;
		struct trace_clock *clock = &trace->clock;

		if (!anchor || inputs[i].has_time_offset)
			feed->time_offset = inputs[i].time_offset;
		else if (trace == anchor || share_clock(clock, &anchor->clock))
			continue;
		else if (clock->has_epoch && anchor->clock.has_epoch)
			feed->time_offset = (int64_t)((uint64_t)clock->epoch_offset -
						      (uint64_t)anchor->clock.epoch_offset);
		else
			return error_usage(
				"%s: nothing relates its clock to that of %s; put --time-offset "
				"SECONDS after its -i (0 if both come from one boot), or record "
				"with -k monotonic",
				trace->path, anchor->path);
		if (anchor) // a move onto another input's clock keeps the time of day
			clock->epoch_offset = (int64_t)((uint64_t)clock->epoch_offset -
							(uint64_t)feed->time_offset);
		trace->first_time = shifted(trace->first_time, feed->time_offset);
		trace->last_time = shifted(trace->last_time, feed->time_offset);
	}
	return NULL;
}

// Events that were merged still point into the old arena, so the latest merged batch takes it.
static struct error *refill(struct feed *feed, struct batch *merged)
{
	arena_adopt(&merged->arena, &feed->waiting->arena);
	feed->waiting->count = feed->next_waiting = 0;
	return feed_read(feed, feed->waiting);
}

static struct error *start_merging(struct feeds *feeds, struct batch *batch)
{
	feeds->is_merging = true;
	for (size_t i = 0; i < feeds->count; i++) {
		struct feed *feed = &feeds->items[i];

		feed->waiting = NEW(struct batch);
		TRY(refill(feed, batch));
		if (feed->waiting->count)
			heap_push(&feeds->by_time,
				  (struct heap_entry){ feed->waiting->events->time, i, feed });
	}
	return NULL;
}

struct error *feeds_read(struct feeds *feeds, struct batch *batch)
{
	if (feeds->count == 1)
		return feed_read(feeds->items, batch);
	if (!feeds->is_merging)
		TRY(start_merging(feeds, batch));
	while (feeds->by_time.count && !batch_is_full(batch)) {
		struct feed *feed = feeds->by_time.items->item;

		batch->events[batch->count++] = feed->waiting->events[feed->next_waiting++];
		if (feed->next_waiting == feed->waiting->count)
			TRY(refill(feed, batch));
		if (feed->waiting->count)
			heap_update_top(&feeds->by_time,
					feed->waiting->events[feed->next_waiting].time);
		else
			heap_pop(&feeds->by_time);
	}
	return NULL;
}
