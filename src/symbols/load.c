// Loads a module's symbols when they are first needed, and looks them up.
#include "symbols/load.h"

#include "symbols/dwarf_files.h"
#include "symbols/dwarf_places.h"
#include "symbols/elf_symbols.h"
#include "symbols/search.h"

#define MISSING_MESSAGE_LIMIT 8

// MiniDebugInfo is a compressed ELF file with the functions that the dynamic symbols leave out.
static void read_mini_debug(struct module_state *state)
{
	const struct elf *binary = &state->binary.elf;
	const struct elf_section *section = elf_section_named(binary, ".gnu_debugdata");

	if (section &&
	    object_file_open_bytes(&state->mini_debug, ".gnu_debugdata", section->content))
		elf_read_symbols(&state->mini_debug.elf, SHT_SYMTAB, binary, &state->symbols);
}

void load_elf(struct module_state *state)
{
	const struct elf *binary = &state->binary.elf;
	struct symbol_table *symbols = &state->symbols, stubs = { 0 };

	search_binary(state);
	if (!object_file_is_open(&state->binary))
		return;
	if (!elf_section_named(binary, ".debug_info") || !elf_section_of_type(binary, SHT_SYMTAB))
		search_debug(state, &state->debug);
	state->source = state->binary.input.path;
	if (elf_read_symbols(&state->debug.elf, SHT_SYMTAB, binary, symbols)) {
		state->source = state->debug.input.path;
	} else if (!elf_read_symbols(binary, SHT_SYMTAB, binary, symbols)) {
		read_mini_debug(state);
		elf_read_symbols(binary, SHT_DYNSYM, binary, symbols);
	}
	symbol_table_sort(symbols);
	elf_read_stubs(binary, symbols, &stubs);
	symbol_table_merge(symbols, &stubs);
	vector_deinit(&stubs);
}

static void load_by_kind(struct module_state *state)
{
	switch (state->identity.kind) {
	case MODULE_FILE:
	case MODULE_VDSO:
		load_elf(state);
		break;
	case MODULE_KERNEL:
		load_kernel(state);
		break;
	case MODULE_KERNEL_MODULE:
		load_kernel_module(state);
		break;
	case MODULE_GENERATED:
		symbol_table_add(&state->symbols, 0, state->first_mapping.size,
				 state->identity.path, SYMBOL_GLOBAL);
		state->source = state->owner->trace->path;
		break;
	case MODULE_JIT:
		load_jit(state);
		break;
	case MODULE_JITDUMP:
		load_jitdump(state);
		break;
	case MODULE_MEMORY:
		break;
	}
}

// Loading reads whole tables, of which only a few names are needed again.
static void release_pages(const struct module_state *state)
{
	const struct input *inputs[] = { &state->binary.input, &state->debug.input, &state->list };

	for (size_t i = 0; i < ARRAY_LENGTH(inputs); i++)
		input_release(inputs[i], inputs[i]->content);
}

struct module_state *module_load(struct module_state *state)
{
	if (state->is_loaded)
		return state;
	pthread_mutex_lock(&state->lock);
	if (!state->is_loaded) {
		state->symbols.no_demangling = state->owner->options.no_demangling;
		if (!load_packed(state))
			load_by_kind(state);
		symbol_table_sort(&state->symbols);
		release_pages(state);
		state->is_loaded = true;
	}
	pthread_mutex_unlock(&state->lock);
	return state;
}

void module_unload(struct module_state *state)
{
	if (state->running_twin)
		module_unload(state->running_twin);
	dwarf_index_destroy(state->dwarf_index);
	dwarf_files_destroy(state->dwarf);
	table_deinit(&state->places);
	names_deinit(&state->source_names);
	table_deinit(&state->inlined);
	object_file_close(&state->mini_debug);
	object_file_close(&state->debug);
	object_file_close(&state->binary);
	input_deinit(&state->list);
	buffer_deinit(&state->unpacked);
	jitdump_deinit(&state->jitdump);
	vector_deinit(&state->packed_excerpts);
	vector_deinit(&state->used_excerpts);
	table_deinit(&state->used_excerpt_keys);
	kallsyms_index_deinit(&state->kallsyms_index);
	vector_deinit(&state->symbols);
	table_deinit(&state->named);
	arena_deinit(&state->arena);
	free(state->rejection);
}

const char *module_symbol_source(struct module *module)
{
	return module_load(state_of(module))->source;
}

// NULL if no file could name this kind of module.
static const char *remedy(const struct module_state *state)
{
	if (trace_is_rtems(state->owner->trace))
		return "give the application's executable with --elf";
	switch (state->identity.kind) {
	case MODULE_KERNEL:
		return "give the recorded machine's /proc/kallsyms with --kallsyms, "
		       "or its vmlinux with -k";
	case MODULE_KERNEL_MODULE:
		return "give the recorded machine's /proc/kallsyms with --kallsyms, "
		       "or a copy of its files with --symfs";
	case MODULE_JIT:
	case MODULE_JITDUMP:
		return "have the program write that file, and keep it there or under --symfs";
	case MODULE_VDSO:
		return "give a build-id cache with --buildid-dir, or put it in --symfs as vdso.so";
	default:
		return state->identity.path.data[0] != '/'
			       ? NULL
			       : "give a copy of the recorded machine's files with --symfs, or its "
				 "build-id cache with --buildid-dir";
	}
}

void module_note_missing(struct module_state *state)
{
	const struct trace *trace = state->owner->trace;

	if (state->source || !state->is_executable || state->was_missed || !remedy(state) ||
	    atomic_exchange(&state->was_missed, true))
		return;
	unsigned earlier = state->owner->missed_count++;

	if (earlier < MISSING_MESSAGE_LIMIT)
		trace_note(trace, "no symbols for %s (%s): %s", state->identity.path.data,
			   state->rejection ? state->rejection : "not found", remedy(state));
	else if (earlier == MISSING_MESSAGE_LIMIT)
		trace_note(trace, "more binaries have no symbols; `crosstrace info` lists them");
}

bool module_link_address(const struct module_state *state, uint64_t address, uint64_t *ret)
{
	if (state->identity.kind == MODULE_FILE || state->identity.kind == MODULE_VDSO)
		return elf_address_of_offset(&state->binary.elf, address, ret);
	*ret = address + state->bias;
	return true;
}

const struct symbol *module_find_symbol(struct module_state *state, uint64_t address)
{
	const struct symbol_entry *entry;
	uint64_t linked;

	if (!module_link_address(state, address, &linked) ||
	    !(entry = symbol_table_find(&state->symbols, linked)))
		return NULL;
	uint64_t index = (uint64_t)(entry - state->symbols.items);

	pthread_mutex_lock(&state->lock);
	struct symbol *symbol = table_get(&state->named, index);

	if (!symbol) {
		AUTO_BUFFER name = { 0 };

		symbol_table_spell(&state->symbols, entry, &name);
		symbol = ARENA_NEW(&state->arena, struct symbol);
		*symbol = (struct symbol){ name_create(&state->arena, buffer_as_text(&name)),
					   address - (linked - entry->start),
					   symbol_table_size_of(&state->symbols, entry) };
		table_put(&state->named, index, symbol);
	}
	pthread_mutex_unlock(&state->lock);
	return symbol;
}
