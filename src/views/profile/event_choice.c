#include "views/profile/event_choice.h"

#include "event/trace.h"

static void choose_matching(const struct profile *profile, const char *event, bool exactly,
			    struct event_choice *choice)
{
	vector_each(owner, &profile->owners) {
		const struct event_class *cls = (*owner)->cls;
		uint32_t *place = vector_slot(&choice->places, cls->index);

		if (!*place && (exactly ? text_is(cls->name.raw, event)
					: strstr(cls->name.raw.data, event) != NULL)) {
			vector_push(&choice->classes, cls);
			*place = (uint32_t)choice->classes.count;
		}
	}
}

struct error *choose_events(const struct profile *profile, const char *event,
			    struct event_choice *ret)
{
	if (event)
		choose_matching(profile, event, true, ret);
	if (!ret->classes.count)
		choose_matching(profile, event ? event : "", false, ret);
	if (!ret->classes.count)
		return error_failed("%s has no samples of an event like '%s': 'crosstrace info' "
				    "lists its events",
				    profile->owners.items[0]->cls->trace->path, event);
	return NULL;
}

void event_choice_deinit(struct event_choice *choice)
{
	vector_deinit(&choice->classes);
	vector_deinit(&choice->places);
}
