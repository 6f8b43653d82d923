// Puts the events into sections, and totals their samples.
#include "views/report/sections.h"

// Intel's memory sampling needs a leader that is no part of what is measured.
static const struct event_class *leader_of(const struct event_class *cls)
{
	const struct event_class *leader = cls->group_leader;

	return leader && !strstr(leader->name.raw.data, "mem-loads-aux") ? leader : NULL;
}

static bool has_groups(const struct catalog *catalog)
{
	vector_each(cls, &catalog->classes)
		if (leader_of(*cls))
			return true;
	return false;
}

static void total_events(struct section_event *events, const struct tallies *tallies)
{
	bool is_relative = tallies->layout->options->relative_percentages;

	for (uint32_t i = 0; i < tallies->list.count; i++) {
		const struct tally *tally = tallies->list.items[i];
		struct section_event *event = &events[tally->cls->index];

		event->whole_period += tally->period;
		if (!tally->is_hidden)
			vector_push(&event->tallies, i);
		if (!tally->is_hidden || !is_relative) {
			event->samples += tally->samples;
			event->period += tally->period;
		}
	}
}

void sections_init(struct sections *sections, const struct tallies *tallies,
		   const struct catalog *catalog)
{
	const struct report_options *options = tallies->layout->options;
	AUTO_FREE struct section_event *events = allocate(catalog->classes.count, sizeof(*events));
	bool is_forced = options->group == CHOICE_YES && !has_groups(catalog);
	const struct event_class *open_group = NULL;

	*sections = (struct sections){ 0 };
	total_events(events, tallies);
	vector_each(cls, &catalog->classes) {
		struct section_event *event = &events[(*cls)->index];
		const struct event_class *leader =
			options->group == CHOICE_NO ? NULL : leader_of(*cls);
		bool is_empty = !event->whole_period && !event->tallies.count;

		if ((*cls)->kind != EVENT_SAMPLE || (options->skip_empty && is_empty))
			continue;
		if (!sections->count || !(is_forced || (leader && leader == open_group)))
			vector_push(sections, (struct section){ .is_recorded_group = leader });
		open_group = leader;
		event->cls = *cls;
		vector_push(&sections->items[sections->count - 1].events, *event);
	}
}

void sections_deinit(struct sections *sections)
{
	vector_each(section, sections) {
		vector_each(event, &section->events)
			vector_deinit(&event->tallies);
		vector_deinit(&section->events);
	}
	vector_deinit(sections);
}
