#include "symbols/build_id.h"

#include <sys/auxv.h>

#include "base/input.h"
#include "symbols/elf_layout.h"

#define NOTE_ALIGNMENT 4

bool notes_build_id(struct bytes notes, bool big_endian, struct build_id *ret)
{
	for (struct cursor cursor = cursor_over(notes, big_endian); cursor.left;) {
		uint32_t name_size = cursor_u32(&cursor);
		uint32_t size = cursor_u32(&cursor);
		uint32_t type = cursor_u32(&cursor);
		struct bytes name = cursor_bytes(&cursor, align_up(name_size, NOTE_ALIGNMENT));
		struct bytes id = cursor_bytes(&cursor, size);

		if (type == NT_GNU_BUILD_ID && id.size && text_is(text_of_bytes(name), "GNU")) {
			*ret = build_id_from(id);
			return true;
		}
		cursor_skip(&cursor, -size % NOTE_ALIGNMENT);
	}
	return false;
}

bool build_id_of(const struct elf *elf, struct build_id *ret)
{
	// Sections come first, because a debug file's segments may describe the stripped file.
	vector_each(section, &elf->sections)
		if (section->type == SHT_NOTE &&
		    notes_build_id(section->content, elf->big_endian, ret))
			return true;
	vector_each(segment, &elf->segments)
		if (segment->type == PT_NOTE &&
		    notes_build_id(bytes_slice(elf->image, segment->offset, segment->file_size),
				   elf->big_endian, ret))
			return true;
	return false;
}

bool elf_build_id(struct bytes file, struct build_id *ret)
{
	AUTO_ELF elf;

	return elf_init(&elf, file) && build_id_of(&elf, ret);
}

bool file_build_id(const char *path, struct build_id *ret)
{
	AUTO_INPUT file;

	error_destroy(input_open_file(&file, path));
	return elf_build_id(file.content, ret);
}

static bool notes_file_build_id(const char *path, struct build_id *ret)
{
	AUTO_INPUT notes;

	error_destroy(input_open_file(&notes, path));
	return notes_build_id(notes.content, HOST_BIG_ENDIAN, ret);
}

bool running_kernel_build_id(struct build_id *ret)
{
	return notes_file_build_id("/sys/kernel/notes", ret);
}

bool running_module_build_id(struct text name, struct build_id *ret)
{
	AUTO_FREE char *path =
		format_string("/sys/module/%.*s/notes/.note.gnu.build-id", TEXT_ARGUMENTS(name));

	return notes_file_build_id(path, ret);
}

bool build_id_equal(const struct build_id *a, const struct build_id *b)
{
	for (size_t i = 0; i < BUILD_ID_MAX_SIZE; i++)
		if ((i < a->size ? a->bytes[i] : 0) != (i < b->size ? b->bytes[i] : 0))
			return false;
	return true;
}

char *build_id_path(const char *folder, const struct build_id *id, const char *suffix)
{
	struct buffer path = { 0 };

	buffer_printf(&path, "%s/.build-id/%02x/", folder, id->bytes[0]);
	buffer_hex_bytes(&path, bytes_slice(build_id_bytes(id), 1, id->size));
	buffer_string(&path, suffix);
	return buffer_terminate(&path);
}

char *build_id_cache_folder(const char *chosen)
{
	const char *home = getenv("HOME");

	if (chosen)
		return copy_string(chosen);
	return home ? format_string("%s/.debug", home) : NULL;
}

struct bytes running_vdso(void)
{
	// NOLINTNEXTLINE(performance-no-int-to-ptr)
	const uint8_t *start = (const uint8_t *)getauxval(AT_SYSINFO_EHDR);
	struct elf_header header = { 0 };

	if (!start)
		return (struct bytes){ 0 };
	struct codec codec = codec_reader((struct bytes){ start + EI_NIDENT, sizeof(Elf64_Ehdr) },
					  HOST_BIG_ENDIAN);

	// The kernel does not give its size, but the section headers come last.
	elf_header_layout(&codec, &header, sizeof(void *));
	return (struct bytes){ start, (size_t)header.sections_offset +
					      (size_t)header.section_count * header.section_size };
}
