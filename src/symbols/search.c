#include "symbols/search.h"

#include <unistd.h>
#if HAVE_ZLIB
#include <zlib.h>
#endif

#include "base/cursor.h"
#include "base/text.h"
#include "symbols/build_id.h"
#include "symbols/debuginfod.h"
#include "symbols/evidence.h"
#include "symbols/unpack.h"

#define DEBUG_FOLDER "/usr/lib/debug"

// What it takes for a candidate to be accepted, if there is no build id to compare.
enum proof {
	PROOF_NONE, // the user named it
	PROOF_SAME_FILE,
	PROOF_CHECKSUM,
	PROOF_BUILD_ID, // nothing else will do
};

// The least that a file must hold to be worth having.
enum need {
	NEED_CODE,
	NEED_SYMBOLS,
	NEED_DWARF,
};

// A search for one file. Once that is open, further tries do nothing.
struct search {
	struct module_state *state;
	struct object_file *file;
	struct build_id build_id;
	uint32_t checksum;
	enum need need;
};

void note_rejection(struct module_state *state, const char *path, const char *reason)
{
	if (!state->rejection)
		state->rejection = format_string("%s %s", path, reason);
}

static bool has_checksum(struct bytes file UNUSED, uint32_t checksum UNUSED)
{
#if HAVE_ZLIB
	return crc32_z(0, file.data, file.size) == checksum;
#else
	return false;
#endif
}

// An RTEMS stream has no build id, but its items have the target's word size and byte order.
static bool is_for_another_target(const struct trace *trace, const struct elf *elf)
{
	return !strcmp(trace->format, "RTEMS") &&
	       (elf->word_size != trace->word_size || elf->big_endian != trace->big_endian);
}

// Why the file that is open will not do, or NULL.
static const char *objection(const struct search *search, enum proof proof)
{
	const struct elf *elf = &search->file->elf;
	struct build_id found;

	if (is_for_another_target(search->state->owner->trace, elf))
		return "has another word size or byte order than the target";
	if (search->need != NEED_CODE && !elf_section_named(elf, ".debug_info") &&
	    (search->need == NEED_DWARF || !elf_section_of_type(elf, SHT_SYMTAB)))
		return "is stripped";
	if (search->build_id.size && build_id_of(elf, &found))
		return build_id_equal(&found, &search->build_id) ? NULL : "has another build id";
	if (proof == PROOF_NONE ||
	    (proof == PROOF_CHECKSUM && has_checksum(elf->image, search->checksum)) ||
	    (proof == PROOF_SAME_FILE && !search->build_id.size &&
	     is_recorded_file(search->state, search->file->input.path)))
		return NULL;
	return "cannot be shown to be the recorded file";
}

static void reject(struct search *search, const char *path, const char *reason)
{
	if (search->file == &search->state->binary)
		note_rejection(search->state, path, reason);
	object_file_close(search->file);
}

static void judge(struct search *search, enum proof proof)
{
	const char *reason = objection(search, proof);

	if (reason)
		reject(search, search->file->input.path, reason);
}

// Takes over `path`, which may be NULL.
static void try_path(struct search *search, enum proof proof, char *path)
{
	AUTO_FREE char *owned = path;

	if (!owned || object_file_is_open(search->file) ||
	    (proof == PROOF_BUILD_ID && !search->build_id.size))
		return;
	if (object_file_open(search->file, path))
		judge(search, proof);
	else if (search->file->was_too_large)
		reject(search, path, PAST_UNPACKED_FILE_LIMIT);
	else if (proof != PROOF_BUILD_ID && !access(path, F_OK))
		reject(search, path, "cannot be read as an ELF file");
}

// `suffix` is "/elf", "/vdso" or "/debug".
static void try_cache(struct search *search, const char *suffix)
{
	const char *cache = search->state->owner->cache;

	try_path(search, PROOF_BUILD_ID,
		 cache ? build_id_path(cache, &search->build_id, suffix) : NULL);
}

static void try_debug_folder(struct search *search, const char *suffix)
{
	AUTO_FREE char *folder = format_string("%s" DEBUG_FOLDER, search->state->owner->root);

	try_path(search, PROOF_BUILD_ID, build_id_path(folder, &search->build_id, suffix));
}

static void try_debuginfod(struct search *search, enum debuginfod_file which)
{
	const struct modules *modules = search->state->owner;

	if (modules->options.use_debuginfod && search->build_id.size &&
	    !object_file_is_open(search->file))
		try_path(search, PROOF_BUILD_ID, debuginfod_fetch(&search->build_id, which));
}

static void try_vmlinux_paths(struct search *search)
{
	static const char *const places[][2] = {
		{ DEBUG_FOLDER "/boot/vmlinux-", "" },
		{ DEBUG_FOLDER "/lib/modules/", "/vmlinux" },
		{ "/lib/modules/", "/build/vmlinux" },
		{ "/boot/vmlinux-", "" },
	};
	const struct modules *modules = search->state->owner;

	for (size_t i = 0; modules->trace->os_release && i < ARRAY_LENGTH(places); i++)
		try_path(search, *modules->root ? PROOF_NONE : PROOF_BUILD_ID,
			 format_string("%s%s%s%s", modules->root, places[i][0],
				       modules->trace->os_release, places[i][1]));
}

static void try_vdso(struct search *search)
{
	const struct modules *modules = search->state->owner;

	try_cache(search, "/vdso");
	if (*modules->root) {
		try_path(search, PROOF_NONE, format_string("%s/vdso.so", modules->root));
		return;
	}
	// A 32-bit process on a 64-bit kernel has another vDSO, and only low addresses.
	bool is_ours = is_recorded_kernel(modules->trace, modules->kernel) &&
		       (search->state->first_mapping.start > UINT32_MAX) == (sizeof(void *) == 8);

	if (!object_file_is_open(search->file) && (is_ours || search->build_id.size) &&
	    object_file_open_bytes(search->file, "this machine's vDSO", running_vdso()))
		judge(search, is_ours ? PROOF_NONE : PROOF_BUILD_ID);
}

void search_binary(struct module_state *state)
{
	const struct modules *modules = state->owner;
	struct search search = { state, &state->binary, state->module.build_id, 0, NEED_CODE };
	const char *path = state->identity.path.data;

	if (state->identity.kind == MODULE_KERNEL) {
		if (modules->options.vmlinux) {
			try_path(&search, PROOF_NONE, copy_string(modules->options.vmlinux));
			return;
		}
		search.need = NEED_SYMBOLS;
		try_vmlinux_paths(&search);
	}
	if (state->identity.kind == MODULE_VDSO)
		try_vdso(&search);
	if (path[0] == '/')
		try_path(&search, modules->options.symfs ? PROOF_NONE : PROOF_SAME_FILE,
			 format_string("%s%s", modules->root, path));
	try_cache(&search, "/elf");
	try_cache(&search, ""); // as perf stored it up to 4.7
	try_debuginfod(&search, state->identity.kind == MODULE_KERNEL ? DEBUGINFOD_DEBUG_FILE
								      : DEBUGINFOD_EXECUTABLE);
}

// .gnu_debuglink has the name of the debug file, and then its checksum.
static void try_debug_link(struct search *search)
{
	static const char *const places[][2] = { { "", "" },
						 { "", ".debug/" },
						 { DEBUG_FOLDER, "" } };
	const struct module_state *state = search->state;
	const struct elf_section *link = elf_section_named(&state->binary.elf, ".gnu_debuglink");
	struct text folder = state->identity.path;

	if (!link)
		return;
	struct cursor cursor = cursor_over(link->content, state->binary.elf.big_endian);
	struct text name = cursor_string(&cursor);

	cursor_skip(&cursor, -(name.length + 1) % 4);
	search->checksum = cursor_u32(&cursor);
	folder.length -= text_base_name(folder).length;
	for (size_t i = 0; i < ARRAY_LENGTH(places); i++)
		try_path(search, PROOF_CHECKSUM,
			 format_string("%s%s%.*s%s%.*s", state->owner->root, places[i][0],
				       TEXT_ARGUMENTS(folder), places[i][1], TEXT_ARGUMENTS(name)));
}

void search_debug(struct module_state *state, struct object_file *ret)
{
	bool has_symbols = state->is_packed || elf_section_of_type(&state->binary.elf, SHT_SYMTAB);
	struct search search = { .state = state,
				 .file = ret,
				 .need = has_symbols ? NEED_DWARF : NEED_SYMBOLS };
	const char *root = state->owner->root, *path = state->identity.path.data;

	build_id_of(&state->binary.elf, &search.build_id);
	try_debug_folder(&search, ".debug");
	try_debug_link(&search);
	try_cache(&search, "/debug");
	try_path(&search, PROOF_BUILD_ID, format_string("%s" DEBUG_FOLDER "%s.debug", root, path));
	try_path(&search, PROOF_BUILD_ID, format_string("%s" DEBUG_FOLDER "%s", root, path));
	// The binary may be a stripped copy, or come from a pack.
	try_cache(&search, "/elf");
	try_path(&search, PROOF_BUILD_ID, format_string("%s%s", root, path));
	try_debuginfod(&search, DEBUGINFOD_DEBUG_FILE);
}

// .gnu_debugaltlink has the shared file's path, and then its build id.
void search_shared_debug(struct module_state *state, const struct object_file *file,
			 struct object_file *ret)
{
	const struct elf_section *link = elf_section_named(&file->elf, ".gnu_debugaltlink");
	struct search search = { .state = state, .file = ret };

	if (!link)
		return;
	struct cursor cursor = cursor_over(link->content, false);
	struct text path = cursor_string(&cursor);
	AUTO_FREE char *real_path = realpath(file->input.path, NULL);
	struct text folder = text_of(real_path ? real_path : "");

	search.build_id = build_id_from(cursor_rest(&cursor));
	folder.length -= text_base_name(folder).length;
	if (text_starts_with(path, TEXT("/")))
		folder = text_of(state->owner->root);
	try_path(&search, PROOF_BUILD_ID,
		 format_string("%.*s%.*s", TEXT_ARGUMENTS(folder), TEXT_ARGUMENTS(path)));
	try_debug_folder(&search, ".debug");
	try_debuginfod(&search, DEBUGINFOD_DEBUG_FILE);
}
