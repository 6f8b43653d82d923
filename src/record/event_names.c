#include "record/event_names.h"

#include <linux/perf_event.h>

#include "base/vector.h"
#include "formats/perf/attr.h"

static const char *synonym_of(const char *name, struct arena *arena)
{
	static const char *const synonyms[][2] = {
		{ "cycles", "cpu-cycles" },
		{ "branches", "branch-instructions" },
		{ "stalled-cycles-frontend", "idle-cycles-frontend" },
		{ "stalled-cycles-backend", "idle-cycles-backend" },
		{ "page-faults", "faults" },
		{ "context-switches", "cs" },
		{ "cpu-migrations", "migrations" },
	};
	const char *load_misses = strstr(name, "-load-misses");

	for (size_t i = 0; i < ARRAY_LENGTH(synonyms); i++)
		if (!strcmp(name, synonyms[i][0]))
			return synonyms[i][1];
	// "branch-misses" is a hardware event.
	if (load_misses && strcmp(name, "branch-load-misses") != 0)
		return arena_printf(arena, "%.*s-misses", (int)(load_misses - name), name);
	return NULL;
}

struct generic_events generic_events_list(struct arena *arena)
{
	VECTOR(struct generic_event) events = { 0 };
	AUTO_BUFFER name = { 0 };

	for (uint64_t i = 0; hardware_event_names[i]; i++)
		vector_push(&events, (struct generic_event){ hardware_event_names[i], NULL,
							     ATTR_HARDWARE, i });
	for (uint64_t i = 0; software_event_names[i]; i++)
		vector_push(&events, (struct generic_event){ software_event_names[i], NULL,
							     ATTR_SOFTWARE, i });
	for (uint64_t cache = 0; cache < PERF_COUNT_HW_CACHE_MAX; cache++) {
		for (uint64_t i = 0; i < PERF_COUNT_HW_CACHE_OP_MAX * 2; i++) {
			uint64_t operation = i / 2, is_miss = i % 2,
				 config = cache | operation << 8 | is_miss << 16;

			name.length = 0;
			attr_print_cache_name(&name, config);
			vector_push(&events, (struct generic_event){
						     arena_string(arena, buffer_as_text(&name)),
						     NULL, ATTR_HARDWARE_CACHE, config });
		}
	}
	vector_each(event, &events)
		event->synonym = synonym_of(event->name, arena);
	struct generic_events list = {
		arena_copy(arena, events.items, events.count * sizeof(*events.items)), events.count
	};

	vector_deinit(&events);
	return list;
}

const struct generic_event *generic_events_find(struct generic_events events, const char *name)
{
	vector_each(event, &events)
		if (!strcasecmp(name, event->name) ||
		    (event->synonym && !strcasecmp(name, event->synonym)))
			return event;
	return NULL;
}

bool is_core_event_type(uint32_t type)
{
	return type == ATTR_HARDWARE || type == ATTR_HARDWARE_CACHE || type == ATTR_RAW;
}
