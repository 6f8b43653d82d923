#include "views/page/gaps.h"

#include "event/trace.h"

void gaps_deinit(struct gaps *gaps)
{
	vector_deinit(&gaps->places);
	bins_deinit(&gaps->rows);
	vector_deinit(&gaps->first_times);
	table_deinit(&gaps->places_by_key);
	arena_deinit(&gaps->arena);
}

static struct gap_place *place_of(struct gaps *gaps, const struct event *event)
{
	const struct trace *trace = event->cls->trace;
	uint64_t key = (uint64_t)trace->index << 32 | (uint32_t)event->cpu;
	struct gap_place *place = table_get(&gaps->places_by_key, key);

	if (likely(place))
		return place;
	uint64_t *first_time = vector_slot(&gaps->first_times, trace->index);

	if (!*first_time)
		*first_time = event->time;
	if (!gaps->places.count)
		gaps->origin = event->time;
	place = ARENA_NEW(&gaps->arena, struct gap_place);
	*place = (struct gap_place){ trace, event->cpu, (uint32_t)gaps->places.count,
				     .last_time = *first_time, .earlier_time = *first_time };
	table_put(&gaps->places_by_key, key, place);
	vector_push(&gaps->places, place);
	return place;
}

static void add_gap(struct gaps *gaps, const struct gap_place *place, uint64_t start, uint64_t end)
{
	bins_add(&gaps->rows, (uint64_t)place->number << 32, (int64_t)(start - gaps->origin),
		 end > start ? end - start : 1);
}

static void add_loss(struct gaps *gaps, struct gap_place *place, const struct event *loss)
{
	// Older kernels date a loss a little after the sample that they store next.
	if (loss->record && !place->is_open && place->last_offset > loss->offset) {
		add_gap(gaps, place, place->earlier_time, place->last_time);
		return;
	}
	place->is_open = true;
	place->loss_time = loss->time;
}

static void add_event(struct gaps *gaps, struct gap_place *place, const struct event *event)
{
	if (unlikely(place->is_open))
		add_gap(gaps, place, place->last_time, event->time);
	place->is_open = false;
	place->earlier_time = place->last_time;
	place->last_time = MAX(place->last_time, event->time);
	place->last_offset = event->offset;
}

void gaps_add(struct gaps *gaps, const struct batch *batch)
{
	batch_each(event, batch) {
		enum event_kind kind = event->cls->kind;

		if (kind == EVENT_LOST && event->time)
			add_loss(gaps, place_of(gaps, event), event);
		else if ((kind == EVENT_SAMPLE || kind == EVENT_SWITCH) && event->has & HAS_TIME)
			add_event(gaps, place_of(gaps, event), event);
	}
}

void gaps_finish(struct gaps *gaps, uint64_t origin)
{
	vector_each(place, &gaps->places)
		if ((*place)->is_open)
			add_gap(gaps, *place, (*place)->last_time, (*place)->loss_time);
	vector_each(row, &gaps->rows.rows)
		row->time = (int64_t)((uint64_t)row->time + gaps->origin - origin);
}
