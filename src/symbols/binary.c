#include "symbols/binary.h"

#include "symbols/bisect.h"
#include "symbols/module_state.h"

// A pack gets this much around each read, for the sake of later releases that read a little more.
#define EXCERPT_ALIGNMENT 64

static struct module_state *load_for_unwinding(struct module *module)
{
	struct module_state *state = module_load(state_of(module));

	state->was_unwound = true;
	return state;
}

bool module_is_file(struct module *module)
{
	return state_of(module)->identity.kind == MODULE_FILE;
}

const struct elf *module_elf(struct module *module)
{
	const struct object_file *binary = &module_load(state_of(module))->binary;

	return object_file_is_open(binary) ? &binary->elf : NULL;
}

// The longest run of bytes that the module has around `address`. It may not reach that far.
static struct excerpt excerpt_around(const struct module_state *state, uint64_t address)
{
	const struct elf *elf = &state->binary.elf;

	if (state->is_packed) {
		size_t count = count_starting_by(&state->packed_excerpts, address);

		return count ? state->packed_excerpts.items[count - 1] : (struct excerpt){ 0 };
	}
	vector_each(segment, &elf->segments)
		if (segment->type == PT_LOAD && address - segment->address < segment->file_size)
			return (struct excerpt){ segment->address,
						 bytes_slice(elf->image, segment->offset,
							     segment->file_size) };
	return (struct excerpt){ 0 };
}

static void note_use(struct module_state *state, const struct excerpt *whole, uint64_t address,
		     size_t size)
{
	uint64_t start = MAX(address - address % EXCERPT_ALIGNMENT, whole->start);
	struct excerpt used = { start,
				bytes_slice(whole->bytes, start - whole->start,
					    align_up(address + size, EXCERPT_ALIGNMENT) - start) };
	uint64_t key = hash_combine(start, used.bytes.size);

	pthread_mutex_lock(&state->lock);
	if (table_add_key(&state->used_excerpt_keys, key))
		vector_push(&state->used_excerpts, used);
	pthread_mutex_unlock(&state->lock);
}

struct bytes module_read(struct module *module, uint64_t address, uint64_t size)
{
	struct module_state *state = load_for_unwinding(module);
	struct excerpt whole = excerpt_around(state, address);
	struct bytes found = bytes_slice(whole.bytes, address - whole.start, size);

	if (state->owner->is_packing && found.size)
		note_use(state, &whole, address, found.size);
	return found;
}

bool module_section(struct module *module, const char *name, uint64_t *address, uint64_t *size)
{
	const struct elf_section *section =
		elf_section_named(&load_for_unwinding(module)->binary.elf, name);

	if (section) {
		*address = section->address;
		*size = section->size;
	}
	return section;
}

void module_lock(struct module *module)
{
	pthread_mutex_lock(&load_for_unwinding(module)->dwarf_lock);
}

void module_unlock(struct module *module)
{
	pthread_mutex_unlock(&state_of(module)->dwarf_lock);
}
