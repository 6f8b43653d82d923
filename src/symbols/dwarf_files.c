#include "symbols/dwarf_files.h"

#include "symbols/binary.h"

#if HAVE_ELFUTILS
#include <elfutils/libdw.h>
#include <fcntl.h>
#include <unistd.h>

#include "symbols/search.h"

static const char *const eh_frame_sections[] = { ".eh_frame_hdr", ".eh_frame", NULL };
static const char *const frame_sections[] = { ".debug_frame", NULL };
// All but the locations of variables, macros and indexes, which are large and of no use here.
static const char *const information_sections[] = {
	".debug_info",        ".debug_abbrev", ".debug_str",      ".debug_line", ".debug_line_str",
	".debug_str_offsets", ".debug_ranges", ".debug_rnglists", ".debug_addr", NULL,
};

struct handle {
	bool was_opened;
	struct buffer extract;
	Elf *elf;
	Dwarf *dwarf;
};

struct dwarf_files {
	struct handle binary, frames, information, shared;
	struct object_file shared_file;
	Dwarf_CFI *eh_frame;
};

void dwarf_files_start(void)
{
	elf_version(EV_CURRENT);
}

static struct dwarf_files *files_of(struct module_state *state)
{
	if (!state->dwarf)
		state->dwarf = NEW(struct dwarf_files);
	return state->dwarf;
}

static void open_image(struct handle *handle, struct bytes image)
{
	handle->elf = image.size ? elf_memory((char *)image.data, image.size) : NULL;
}

// libdw would decompress every section, and older ones know no zstd. If we have not found the file
// that dwz split off, it would take whatever is at that path here.
static bool needs_extract(const struct dwarf_files *files, const struct elf *elf)
{
	if (elf_section_named(elf, ".gnu_debugaltlink") && !files->shared.dwarf)
		return true;
	vector_each(section, &elf->sections)
		if (elf_section_is_compressed(section))
			return true;
	return false;
}

static void open_extract(struct module_state *state, struct handle *handle,
			 const struct object_file *file, const char *const *sections)
{
	struct error *error = elf_extract(&file->elf, sections, &handle->extract);

	input_release(&file->input, file->input.content);

	if (error)
		trace_note(state->owner->trace, "%s: %s; its debug information is left out",
			   file->input.path, error->message);
	else
		open_image(handle, buffer_as_bytes(&handle->extract));
	error_destroy(error);
}

static void open_dwarf(struct module_state *state, struct handle *handle,
		       const struct object_file *file, const char *const *sections)
{
	int descriptor = -1;

	if (needs_extract(state->dwarf, &file->elf)) {
		open_extract(state, handle, file, sections);
	} else if (file->input.is_mapped && !file->unpacked.length) {
		// From a descriptor libdw learns the folder, where it also looks for .dwo files.
		descriptor = open(file->input.path, O_RDONLY | O_CLOEXEC);
		handle->elf = elf_begin(descriptor, ELF_C_READ_MMAP, NULL);
	} else {
		open_image(handle, file->elf.image);
	}
	handle->dwarf = dwarf_begin_elf(handle->elf, DWARF_C_READ, NULL);
	handle->was_opened = true;
	if (descriptor >= 0) {
		elf_cntl(handle->elf, ELF_C_FDDONE);
		close(descriptor);
	}
}

static void close_handle(struct handle *handle)
{
	dwarf_end(handle->dwarf);
	elf_end(handle->elf);
	buffer_deinit(&handle->extract);
}

void dwarf_files_destroy(struct dwarf_files *files)
{
	if (!files)
		return;
	dwarf_cfi_end(files->eh_frame);
	close_handle(&files->binary);
	close_handle(&files->frames);
	close_handle(&files->information);
	close_handle(&files->shared);
	object_file_close(&files->shared_file);
	free(files);
}

// libdw overlooks a table that follows the frames, as gold puts it, and then reads them all.
static bool hides_search_table(const struct elf *elf)
{
	const struct elf_section *table = elf_section_named(elf, ".eh_frame_hdr");
	const struct elf_section *frames = elf_section_named(elf, ".eh_frame");

	return table && frames && table > frames;
}

struct Dwarf_CFI_s *module_eh_frame(struct module *module)
{
	struct module_state *state = state_of(module);
	struct dwarf_files *files = files_of(state);

	if (!files->binary.was_opened) {
		files->binary.was_opened = true;
		if (hides_search_table(&state->binary.elf))
			open_extract(state, &files->binary, &state->binary, eh_frame_sections);
		else
			open_image(&files->binary, state->binary.elf.image);
		files->eh_frame = dwarf_getcfi_elf(files->binary.elf);
	}
	return files->eh_frame;
}

struct Dwarf_CFI_s *module_debug_frame(struct module *module)
{
	struct module_state *state = state_of(module);
	struct handle *handle = &files_of(state)->frames;
	const struct object_file *file = module_file_with(state, ".debug_frame");

	if (file && !handle->was_opened)
		open_dwarf(state, handle, file, frame_sections);
	return dwarf_getcfi(handle->dwarf);
}

struct Dwarf *dwarf_files_information(struct module_state *state)
{
	struct dwarf_files *files = files_of(state);

	if (files->information.was_opened)
		return files->information.dwarf;
	const struct object_file *file = module_file_with(state, ".debug_info");

	// A kernel module's debug information has yet to be relocated.
	if (!file || file->elf.type == ET_REL)
		return NULL;
	search_shared_debug(state, file, &files->shared_file);
	open_dwarf(state, &files->shared, &files->shared_file, information_sections);
	open_dwarf(state, &files->information, file, information_sections);
	if (files->information.dwarf && files->shared.dwarf)
		dwarf_setalt(files->information.dwarf, files->shared.dwarf);
	return files->information.dwarf;
}
#else
void dwarf_files_start(void)
{
}

void dwarf_files_destroy(struct dwarf_files *files UNUSED)
{
}

struct Dwarf_CFI_s *module_eh_frame(struct module *module UNUSED)
{
	return NULL;
}

struct Dwarf_CFI_s *module_debug_frame(struct module *module UNUSED)
{
	return NULL;
}
#endif
