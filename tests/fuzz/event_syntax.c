// Any text as the argument of -e, on a simulated machine that has every kind of event.
#include "../unit/record/simulated_host.h"
#include "record/event_lookup.h"

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size);

static struct host machine;

static void remove_machine(void)
{
	host_remove(&machine);
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
	if (!machine.root) {
		machine =
			host_simulate(PLAIN_FILES TRACEFS_FILES ONE_CORE_FILES HYBRID_FILES PTT_PMU(
				"hisi_ptt0_2", "25"));
		atexit(remove_machine);
	}
	struct host host = { .root = machine.root };
	struct event_list events = { 0 };
	const char *list = arena_string(&host.arena, text_of_bytes((struct bytes){ data, size }));

	error_destroy(events_look_up(&host, pmus_find(&host), list, &events));
	event_list_deinit(&events);
	arena_deinit(&host.arena);
	return 0;
}
