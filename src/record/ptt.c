#include "record/ptt.h"

#include <unistd.h>

#include "event/event.h"

#define PRIVILEGED_AUX_SIZE ((size_t)16 << 20) // the device's four buffers
#define UNPRIVILEGED_AUX_SIZE ((size_t)128 << 10)

bool is_ptt_event(const struct recorded_event *event)
{
	return event->pmu && pmu_matches(event->pmu, "hisi_ptt");
}

struct error *ptt_move_to_front(struct event_list *events)
{
	struct recorded_event *found = NULL;

	vector_each(event, events) {
		if (!is_ptt_event(event))
			continue;
		if (found)
			return error_usage(
				"%s: a recording takes one PTT event, and has %s already",
				event->name, found->name);
		if (event->is_member || event->group_name)
			return error_usage("%s: a PTT event cannot be in a group", event->name);
		found = event;
	}
	if (found) {
		struct recorded_event moved = *found;

		memmove(events->items + 1, events->items,
			(size_t)(found - events->items) * sizeof(*found));
		events->items[0] = moved;
	}
	return NULL;
}

// The driver answers each of these mistakes with a bare EINVAL.
struct error *ptt_configure(struct recorded_event *event, const struct target *target)
{
	uint64_t config = event->attr.config;
	uint64_t direction = bits_at(config, 20, 4), types = bits_at(config, 24, 8),
		 format = bits_at(config, 32, 4);

	if (target->kind != TARGET_CPUS)
		return error_usage("%s: PTT traces a link, not a process; add -a", event->name);
	if (!types || types > 7)
		return error_usage(
			"%s: type is a sum of 1 (posted), 2 (non-posted) and 4 (completions)",
			event->name);
	if (format > 1)
		return error_usage("%s: format is 0 (4DW) or 1 (8DW)", event->name);
	if (direction > 3 || (format && !direction))
		return error_usage("%s: direction is from %d to 3 in this format", event->name,
				   (int)format);
	event->attr.sample_period = 1;
	attr_set_flag(&event->attr, ATTR_FREQ, false);
	return NULL;
}

size_t ptt_default_aux_size(void)
{
	return geteuid() ? UNPRIVILEGED_AUX_SIZE : PRIVILEGED_AUX_SIZE;
}

struct error *ptt_describe(const struct recorded_event *event, struct buffer *out)
{
	uint64_t pmu_type = event->attr.type;
	struct perf_record info = { .type = RECORD_AUXTRACE_INFO,
				    .body.auxtrace_info = { AUX_TYPE_PTT,
							    host_words(&pmu_type, 1) } };

	return perf_record_append(out, HOST_BIG_ENDIAN, &info);
}
