// The symbols of the kernel and of its modules.
#include "base/text.h"
#include "symbols/build_id.h"
#include "symbols/evidence.h"
#include "symbols/load.h"
#include "symbols/search.h"
#include "symbols/unpack.h"

#define RUNNING_KALLSYMS "/proc/kallsyms"
#define LARGEST_KERNEL_IMAGE (UINT64_C(256) << 20)

// Each boot puts the kernel at another address. The recording has that of one symbol, the anchor.
static bool relocate(struct module_state *state, const char *path)
{
	if (!state->anchor)
		return true;
	const struct symbol_entry *anchor =
		symbol_table_find_name(&state->symbols, text_of(state->anchor));

	if (anchor)
		state->bias = anchor->start - state->identity.load_address;
	else
		note_rejection(state, path, "lacks the symbol that shows where the kernel was");
	return anchor;
}

// A recorder ends the kernel's mapping at one of these symbols, or leaves it open.
static bool has_recorded_extent(const struct module_state *state)
{
	static const char *const ends[] = { "_etext", "_edata", "_end" };
	const struct mapping_change *mapping = &state->first_mapping;
	bool can_tell = false;

	for (size_t i = 0; mapping->size < LARGEST_KERNEL_IMAGE && i < ARRAY_LENGTH(ends); i++) {
		const struct symbol_entry *end =
			symbol_table_find_name(&state->symbols, text_of(ends[i]));

		if (end && end->start - state->bias == mapping->start + mapping->size)
			return true;
		can_tell |= end != NULL;
	}
	return !can_tell;
}

static void forget_symbols(struct module_state *state)
{
	state->symbols.count = 0;
	state->source = NULL;
	state->bias = 0;
	state->is_from_cache = false;
	kallsyms_index_deinit(&state->kallsyms_index);
	input_deinit(&state->list);
	state->unpacked.length = 0;
}

static bool read_kallsyms(struct module_state *state, const char *path, struct bytes content)
{
	// A trace without mappings of its own has one for everything, the kernel's modules too.
	bool is_everything = !state->first_mapping.start && state->first_mapping.size == UINT64_MAX;

	kallsyms_read(bytes_as_text(content), &state->symbols,
		      is_everything ? NULL : &state->kallsyms_index);
	state->symbols.alias_choice = is_everything ? ALIAS_FIRST : ALIAS_BEST;
	if (path && !state->symbols.count)
		note_rejection(state, path,
			       "lists no addresses; /proc/kallsyms shows them only to root");
	if (state->symbols.count && relocate(state, path))
		state->source = path;
	else
		forget_symbols(state);
	if (state->source && state->bias && !has_recorded_extent(state))
		trace_note(
			state->owner->trace,
			"%s seems to be of a kernel of another size than that of %s, so its names may be wrong",
			path, state->owner->trace->path);
	return state->source;
}

// It may be a pipe, or compressed.
static bool read_kallsyms_file(struct module_state *state, const char *path)
{
	struct error *error = input_open(&state->list, path);

	error_destroy(error ? error : input_load(&state->list));
	bool is_compressed = unpack_file(state->list.content, &state->unpacked);

	if (!is_compressed && state->unpacked.length >= UNPACKED_FILE_LIMIT)
		note_rejection(state, path, PAST_UNPACKED_FILE_LIMIT);
	return read_kallsyms(state, state->list.path,
			     is_compressed ? buffer_as_bytes(&state->unpacked)
					   : state->list.content);
}

static bool read_vmlinux(struct module_state *state)
{
	load_elf(state);
	if (state->source && !relocate(state, state->source)) {
		forget_symbols(state);
		object_file_close(&state->binary);
		object_file_close(&state->debug);
	}
	return state->source;
}

static bool read_cached_kallsyms(struct module_state *state, const struct build_id *id)
{
	if (!state->owner->cache || !id->size)
		return false;
	AUTO_FREE char *path = build_id_path(state->owner->cache, id, "/kallsyms");

	error_destroy(input_open_file(&state->list, path));
	return state->is_from_cache = read_kallsyms(state, state->list.path, state->list.content);
}

// Without a build id, only its address shows that this is the kernel that was running.
static bool keep_if_in_place(struct module_state *state)
{
	if (state->bias && !state->module.build_id.size)
		forget_symbols(state);
	return state->source;
}

static bool is_running(const struct module_state *kernel)
{
	return !*kernel->owner->root && is_recorded_kernel(kernel->owner->trace, kernel);
}

static void read_running_kallsyms(struct module_state *state)
{
	struct build_id running;

	if (!is_running(state))
		return;
	// The kernel takes ten times as long to list its symbols as a copy takes to read.
	if (!state->module.build_id.size && running_kernel_build_id(&running) &&
	    read_cached_kallsyms(state, &running) && keep_if_in_place(state))
		return;
	read_kallsyms_file(state, RUNNING_KALLSYMS);
	keep_if_in_place(state);
}

// With no anchor to place a vmlinux by, a trace's own kallsyms is the better witness.
static bool read_chosen_file(struct module_state *state)
{
	const struct symbol_options *options = &state->owner->options;

	if (options->kallsyms && !strcmp(options->kallsyms, RUNNING_KALLSYMS) &&
	    is_of_another_kernel(state->owner->trace, state)) {
		note_rejection(state, RUNNING_KALLSYMS,
			       "is of this machine's kernel, not the recorded one");
		return false;
	}
	if (options->kallsyms)
		return read_kallsyms_file(state, options->kallsyms);
	return options->vmlinux && (state->anchor || !state->owner->trace->kallsyms.size) &&
	       read_vmlinux(state);
}

void load_kernel(struct module_state *state)
{
	const struct trace *trace = state->owner->trace;

	if (read_chosen_file(state))
		return;
	bool was_rejected = state->rejection;

	if (trace->kallsyms.size)
		read_kallsyms(state, trace->path, trace->kallsyms);
	// Even the right file is of no use without an anchor to place it by.
	else if (state->anchor && !read_vmlinux(state) &&
		 !read_cached_kallsyms(state, &state->module.build_id))
		read_running_kallsyms(state);
	if (was_rejected && state->source)
		trace_note(trace, "%s; the kernel's symbols come from %s instead", state->rejection,
			   state->source);
}

// A driver that is being worked on is often loaded again, rebuilt, at the same address.
static bool was_replaced(const struct module_state *state)
{
	struct text name = state->module.short_name.raw;
	struct build_id running;

	return state->module.build_id.size && text_consume(&name, TEXT("[")) &&
	       text_ends_with(name, TEXT("]")) &&
	       running_module_build_id((struct text){ name.data, name.length - 1 }, &running) &&
	       !build_id_equal(&running, &state->module.build_id);
}

static bool read_from_kallsyms(struct module_state *state, const struct module_state *kernel)
{
	const struct mapping_change *mapping = &state->first_mapping;

	// A kallsyms of another boot has the module elsewhere.
	if (kernel->bias || !kernel->source)
		return false;
	if (!strcmp(kernel->source, RUNNING_KALLSYMS) && was_replaced(state)) {
		note_rejection(state, RUNNING_KALLSYMS, "has another build of the module");
		return false;
	}
	kallsyms_read_module(&kernel->kallsyms_index, state->module.short_name.raw,
			     &state->symbols);
	vector_each(symbol, &state->symbols) {
		if (symbol->start - mapping->start < mapping->size) {
			state->bias = state->identity.load_address;
			state->source = kernel->source;
			return true;
		}
	}
	state->symbols.count = 0;
	return false;
}

// The same kernel, by /proc/kallsyms. It is read once, if a module needs it.
static const struct module_state *running_twin(struct module_state *kernel)
{
	pthread_mutex_lock(&kernel->lock);
	if (!kernel->running_twin) {
		struct module_state *twin = ARENA_NEW(&kernel->arena, struct module_state);

		twin->owner = kernel->owner;
		twin->identity = kernel->identity;
		twin->first_mapping = kernel->first_mapping;
		twin->anchor = kernel->anchor;
		read_kallsyms_file(twin, RUNNING_KALLSYMS);
		kernel->running_twin = twin;
	}
	pthread_mutex_unlock(&kernel->lock);
	return kernel->running_twin;
}

void load_kernel_module(struct module_state *state)
{
	struct module_state *kernel = state->owner->kernel;

	if (!kernel) {
		load_elf(state);
	} else if (!module_load(kernel)->is_from_cache) {
		if (!read_from_kallsyms(state, kernel))
			load_elf(state);
	} else if (!is_running(kernel) || !read_from_kallsyms(state, running_twin(kernel))) {
		// The cache keeps a kernel's first kallsyms, whose modules may have been rebuilt
		// since.
		load_elf(state);
		if (!state->source)
			read_from_kallsyms(state, kernel);
	}
}
