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
