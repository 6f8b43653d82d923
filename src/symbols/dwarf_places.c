#include "symbols/dwarf_places.h"

#if HAVE_ELFUTILS
#include <dwarf.h>
#include <elfutils/libdw.h>

#include "base/text.h"
#include "symbols/dwarf_files.h"
#include "symbols/range_index.h"

#define NO_CALLER UINT32_MAX

// A function's code: a function of its own, or a copy inlined into `caller`.
struct scope {
	Dwarf_Die entry;
	uint32_t caller;
};

struct unit {
	Dwarf_Die entry; // if the unit is split, its skeleton, which has the lines
	bool is_indexed;
	VECTOR(struct scope) scopes;
	struct range_index scope_ranges;
};

struct dwarf_index {
	VECTOR(struct unit) units;
	struct range_index unit_ranges;
	bool has_code_at_zero;
	struct table files; // struct name, by the address of libdw's string
	VECTOR(struct place_level) levels;
};

// False if the entry has no code.
static bool add_ranges(const struct dwarf_index *index, Dwarf_Die *entry, size_t value,
		       struct range_index *ranges)
{
	size_t before = ranges->count;
	Dwarf_Addr base, start, end;

	// What the linker has discarded is left at address 0 or 1.
	for (ptrdiff_t next = 0; (next = dwarf_ranges(entry, next, &base, &start, &end)) > 0;)
		if (start < end && (start > 1 || index->has_code_at_zero))
			vector_push(ranges,
				    (struct indexed_range){ start, end, (uint32_t)value, 0 });
	return ranges->count > before;
}

// All units that define an inline function or a template may claim its code, but the linker has
// kept the first one's. So that one gets the highest rank, and wins. Also maps a rank back.
static uint32_t unit_rank(size_t number)
{
	return UINT32_MAX - (uint32_t)number;
}

// .debug_aranges would be quicker, but clang writes none, and a link may mix compilers.
static struct dwarf_index *index_units(struct module_state *state)
{
	struct dwarf_index *index = NEW(struct dwarf_index);
	Dwarf *dwarf = dwarf_files_information(state);
	struct unit unit = { 0 };

	index->has_code_at_zero = elf_section_at(&state->binary.elf, 0);
	for (Dwarf_CU *each = NULL;
	     dwarf && !dwarf_get_units(dwarf, each, &each, NULL, NULL, &unit.entry, NULL);)
		if (unit.entry.addr && add_ranges(index, &unit.entry, unit_rank(index->units.count),
						  &index->unit_ranges))
			vector_push(&index->units, unit);
	range_index_finish(&index->unit_ranges);
	return index;
}

void dwarf_index_destroy(struct dwarf_index *index)
{
	if (!index)
		return;
	vector_each(unit, &index->units) {
		vector_deinit(&unit->scopes);
		vector_deinit(&unit->scope_ranges);
	}
	vector_deinit(&index->units);
	vector_deinit(&index->unit_ranges);
	vector_deinit(&index->levels);
	table_deinit(&index->files);
	free(index);
}

static bool may_hold_code(int tag)
{
	return tag == DW_TAG_lexical_block || tag == DW_TAG_namespace || tag == DW_TAG_module ||
	       tag == DW_TAG_structure_type || tag == DW_TAG_class_type ||
	       tag == DW_TAG_union_type || tag == DW_TAG_enumeration_type ||
	       tag == DW_TAG_try_block || tag == DW_TAG_catch_block;
}

static void index_children(const struct dwarf_index *index, struct unit *unit, Dwarf_Die *parent,
			   uint32_t caller, unsigned depth)
{
	Dwarf_Die entry;

	if (depth == INLINE_DEPTH_LIMIT || dwarf_child(parent, &entry))
		return;
	do {
		int tag = dwarf_tag(&entry);
		uint32_t scope = (uint32_t)unit->scopes.count;

		if (may_hold_code(tag)) {
			index_children(index, unit, &entry, caller, depth + 1);
		} else if (tag == DW_TAG_subprogram && dwarf_hasattr(&entry, DW_AT_declaration)) {
			// Most of a C++ unit. Only the functions of its local classes can have
			// code.
			index_children(index, unit, &entry, NO_CALLER, depth + 1);
		} else if (tag == DW_TAG_subprogram || tag == DW_TAG_inlined_subroutine) {
			// One without code may yet hold functions or inlined calls that have it.
			add_ranges(index, &entry, scope, &unit->scope_ranges);
			vector_push(&unit->scopes,
				    (struct scope){ entry, tag == DW_TAG_subprogram ? NO_CALLER
										    : caller });
			index_children(index, unit, &entry, scope, depth + 1);
		}
	} while (!dwarf_siblingof(&entry, &entry));
}

static void index_scopes(const struct dwarf_index *index, struct unit *unit)
{
	Dwarf_Die split = { 0 };

	// Asking for a skeleton's other half makes libdw open the .dwo file.
	dwarf_cu_info(unit->entry.cu, NULL, NULL, NULL, &split, NULL, NULL, NULL);
	index_children(index, unit, split.addr ? &split : &unit->entry, NO_CALLER, 0);
	range_index_finish(&unit->scope_ranges);
	unit->is_indexed = true;
}

// NULL if it has none.
static const char *string_of(Dwarf_Die *entry, unsigned name)
{
	Dwarf_Attribute attribute;

	return dwarf_formstring(dwarf_attr_integrate(entry, name, &attribute));
}

// UINT64_MAX if it has none.
static uint64_t number_of(Dwarf_Die *entry, unsigned name)
{
	Dwarf_Attribute attribute;
	Dwarf_Word value;

	return dwarf_formudata(dwarf_attr(entry, name, &attribute), &value) ? UINT64_MAX : value;
}

static const struct name *function_name(struct module_state *state, Dwarf_Die *entry)
{
	static const unsigned choices[] = { DW_AT_linkage_name, DW_AT_MIPS_linkage_name,
					    DW_AT_name };
	const char *name = NULL;

	for (size_t i = 0; !name && i < ARRAY_LENGTH(choices); i++)
		name = string_of(entry, choices[i]);
	return names_intern(&state->source_names, text_of(name ? name : "[unknown]"));
}

static struct place_level level_at(struct module_state *state, struct unit *unit, const char *path,
				   uint64_t line)
{
	if (!path || !line || line > UINT32_MAX)
		return (struct place_level){ 0 };
	const struct name *file = table_get(&state->dwarf_index->files, (uintptr_t)path);

	if (!file) {
		const char *folder = string_of(&unit->entry, DW_AT_comp_dir);
		struct text rest = text_of(path);
		// libdw has put the unit's folder before some names already.
		bool is_whole = !folder || path[0] == '/' ||
				(text_consume(&rest, text_of(folder)) && rest.data[0] == '/');
		AUTO_FREE char *whole = is_whole ? NULL : format_string("%s/%s", folder, path);

		file = names_intern(&state->source_names, text_of(whole ? whole : path));
		table_put(&state->dwarf_index->files, (uintptr_t)path, (void *)file);
	}
	return (struct place_level){ NULL, file, (uint32_t)line };
}

static struct place_level own_level(struct module_state *state, struct unit *unit, uint64_t address)
{
	Dwarf_Line *row = dwarf_getsrc_die(&unit->entry, address);
	int line = 0;

	dwarf_lineno(row, &line);
	return level_at(state, unit, dwarf_linesrc(row, NULL, NULL), (uint64_t)line);
}

static struct place_level calling_level(struct module_state *state, struct unit *unit,
					Dwarf_Die *call)
{
	size_t file = (size_t)number_of(call, DW_AT_call_file);
	Dwarf_Files *files = NULL;

	dwarf_getsrcfiles(&unit->entry, &files, NULL);
	return level_at(state, unit, dwarf_filesrc(files, file, NULL, NULL),
			number_of(call, DW_AT_call_line));
}

const struct place *dwarf_find_place(struct module_state *state, uint64_t address, bool with_lines)
{
	if (!state->dwarf_index)
		state->dwarf_index = index_units(state);
	struct dwarf_index *index = state->dwarf_index;
	const struct indexed_range *range = range_index_find(&index->unit_ranges, address);

	if (!range)
		return NULL;
	struct unit *unit = &index->units.items[unit_rank(range->value)];
	struct place_level level =
		with_lines ? own_level(state, unit, address) : (struct place_level){ 0 };

	if (!unit->is_indexed)
		index_scopes(index, unit);
	index->levels.count = 0;
	range = range_index_find(&unit->scope_ranges, address);
	for (struct scope *scope = range ? &unit->scopes.items[range->value] : NULL;
	     scope && scope->caller != NO_CALLER; scope = &unit->scopes.items[scope->caller]) {
		level.function = function_name(state, &scope->entry);
		vector_push(&index->levels, level);
		level = with_lines ? calling_level(state, unit, &scope->entry)
				   : (struct place_level){ 0 };
	}
	vector_push(&index->levels, level);
	struct place *place =
		module_add_place(state, address, index->levels.items, index->levels.count);

	place->lacks_lines = !with_lines;
	return place;
}
#else
const struct place *dwarf_find_place(struct module_state *state, uint64_t address UNUSED,
				     bool with_lines)
{
	if (with_lines && module_file_with(state, ".debug_info") &&
	    !atomic_exchange(&state->owner->has_missed_lines, true))
		trace_note(
			state->owner->trace,
			"this build reads no source lines; configure it with -Delfutils=enabled");
	return NULL;
}

void dwarf_index_destroy(struct dwarf_index *index UNUSED)
{
}
#endif
