#include "symbols/object_file.h"

#include "symbols/unpack.h"

static bool read_headers(struct object_file *file)
{
	if (elf_init(&file->elf, file->input.content) ||
	    (unpack_file(file->input.content, &file->unpacked) &&
	     elf_init(&file->elf, buffer_as_bytes(&file->unpacked))))
		return true;
	file->was_too_large = file->unpacked.length >= UNPACKED_FILE_LIMIT;
	object_file_close(file);
	return false;
}

bool object_file_open(struct object_file *file, const char *path)
{
	error_destroy(input_open_file(&file->input, path));
	return read_headers(file);
}

bool object_file_open_bytes(struct object_file *file, const char *name, struct bytes bytes)
{
	input_init_bytes(&file->input, name, bytes);
	return read_headers(file);
}

void object_file_close(struct object_file *file)
{
	elf_deinit(&file->elf);
	buffer_deinit(&file->unpacked);
	input_deinit(&file->input);
}
