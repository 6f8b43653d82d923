// The symbols of code that a process made while it ran.
#include "symbols/evidence.h"
#include "symbols/load.h"
#include "symbols/search.h"

static bool open_list(struct module_state *state, const char *recorded_path)
{
	const struct modules *modules = state->owner;
	AUTO_FREE char *path = format_string("%s%s", modules->root, recorded_path);

	error_destroy(input_open_file(&state->list, path));
	if (state->list.path && !modules->options.symfs &&
	    !is_written_by_recorded_process(modules->trace, path)) {
		note_rejection(state, path, "cannot be shown to be the recorded process's");
		input_deinit(&state->list);
	}
	return state->list.path;
}

void load_jit(struct module_state *state)
{
	state->symbols.alias_choice = ALIAS_LAST;
	if (open_list(state, state->identity.path.data))
		perf_map_read(text_of_bytes(state->list.content), &state->symbols);
	state->source = state->list.path;
}

void load_jitdump(struct module_state *state)
{
	if (!open_list(state, state->identity.path.data))
		return;
	if (jitdump_read(state->list.content, &state->jitdump, &state->symbols))
		state->source = state->list.path;
	else
		note_rejection(state, state->list.path, "is not a jitdump file");
}

// 0 if the dump's times cannot be compared with the recording's.
static uint64_t next_code_time(const struct module_state *state)
{
	const char *clock = state->owner->trace->clock.name;

	return state->jitdump.has_monotonic_times && clock && !strcmp(clock, "monotonic")
		       ? state->jitdump.code.items[state->mapped_code_count].time
		       : 0;
}

void schedule_jit_code(struct module_state *state)
{
	struct modules *modules = state->owner;

	module_note_missing(module_load(state));
	if (!state->jitdump.code.count)
		return;
	uint64_t time = next_code_time(state);

	if (!time)
		trace_note(modules->trace,
			   "%s: its times are on another clock, so an address that was used twice "
			   "gets the later name; record with -k mono",
			   state->identity.path.data);
	table_put(&modules->jitdumps, (uint32_t)state->first_mapping.pid, state);
	heap_push(&modules->jit_schedule, (struct heap_entry){ time, modules->all.count, state });
}

uint64_t modules_next_jit_time(const struct modules *modules)
{
	return modules->jit_schedule.count ? modules->jit_schedule.items[0].key : UINT64_MAX;
}

bool modules_next_jit_code(struct modules *modules, uint64_t time, struct mapping_change *ret)
{
	struct heap *schedule = &modules->jit_schedule;

	if (!schedule->count || schedule->items[0].key > time)
		return false;
	struct module_state *state = schedule->items[0].item;
	const struct jit_code *code = &state->jitdump.code.items[state->mapped_code_count++];

	*ret = state->first_mapping;
	ret->path = state->identity.path;
	ret->start = code->start;
	ret->size = code->size;
	ret->file_offset = code->module_address;
	if (state->mapped_code_count < state->jitdump.code.count)
		heap_update_top(schedule, next_code_time(state));
	else
		heap_pop(schedule);
	return true;
}
