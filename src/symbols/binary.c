#include "symbols/binary.h"

#include "symbols/module_state.h"

const struct elf *module_elf(struct module *module)
{
	const struct object_file *binary = &module_load(state_of(module))->binary;

	return object_file_is_open(binary) ? &binary->elf : NULL;
}

struct bytes module_read(struct module *module, uint64_t address, uint64_t size)
{
	const struct elf *elf = &module_load(state_of(module))->binary.elf;

	vector_each(segment, &elf->segments)
		if (segment->type == PT_LOAD && address - segment->address < segment->file_size)
			return bytes_slice(
				bytes_slice(elf->image, segment->offset, segment->file_size),
				address - segment->address, size);
	return (struct bytes){ 0 };
}

bool module_section(struct module *module, const char *name, uint64_t *address, uint64_t *size)
{
	const struct elf_section *section =
		elf_section_named(&module_load(state_of(module))->binary.elf, name);

	if (section) {
		*address = section->address;
		*size = section->size;
	}
	return section;
}

void module_lock(struct module *module)
{
	pthread_mutex_lock(&module_load(state_of(module))->dwarf_lock);
}

void module_unlock(struct module *module)
{
	pthread_mutex_unlock(&state_of(module)->dwarf_lock);
}
