#include "symbols/place.h"

#include "symbols/demangle.h"
#include "symbols/dwarf_places.h"

struct inlined_symbol {
	struct symbol symbol;
	const struct name *function;
	const struct symbol *holder;
};

struct place *module_add_place(struct module_state *state, uint64_t address,
			       const struct place_level *levels, size_t depth)
{
	struct place *place =
		arena_take(&state->source_names.arena, sizeof(*place) + depth * sizeof(*levels));

	place->address = address;
	place->depth = depth;
	place->lacks_lines = false;
	memcpy(place->levels, levels, depth * sizeof(*levels));
	table_put(&state->places, address, place);
	return place;
}

// From a jitdump, or else empty.
static const struct place *add_plain_place(struct module_state *state, uint64_t address)
{
	const struct jit_line *row = jitdump_find_line(&state->jitdump, address);
	struct place_level level = { 0 };

	if (row)
		level = (struct place_level){ NULL, names_intern(&state->source_names, row->file),
					      row->line };
	return module_add_place(state, address, &level, 1);
}

const struct place *module_place(struct module_state *state, uint64_t address, bool with_lines)
{
	pthread_mutex_lock(&state->dwarf_lock);
	const struct place *place = table_get(&state->places, address);

	if (!place || (with_lines && place->lacks_lines))
		place = dwarf_find_place(state, address, with_lines);
	if (!place)
		place = add_plain_place(state, address);
	pthread_mutex_unlock(&state->dwarf_lock);
	return place;
}

static bool is_same_inlining(const void *item, const void *key)
{
	const struct inlined_symbol *a = item, *b = key;

	return a->function == b->function && a->holder == b->holder;
}

const struct symbol *module_inlined_symbol(struct module_state *state, const struct name *function,
					   const struct symbol *holder)
{
	struct inlined_symbol key = { .function = function, .holder = holder };
	uint64_t hash = hash_combine((uintptr_t)function, (uintptr_t)holder);
	AUTO_BUFFER name = { 0 };

	pthread_mutex_lock(&state->lock);
	struct inlined_symbol *found = table_find(&state->inlined, hash, is_same_inlining, &key);

	if (!found) {
		if (holder)
			key.symbol = *holder;
		if (state->symbols.no_demangling)
			buffer_text(&name, function->raw);
		else
			buffer_demangled(&name, function->raw);
		key.symbol.name = name_create(&state->arena, buffer_as_text(&name));
		found = arena_copy(&state->arena, &key, sizeof(key));
		table_add(&state->inlined, hash, found);
	}
	pthread_mutex_unlock(&state->lock);
	return &found->symbol;
}
