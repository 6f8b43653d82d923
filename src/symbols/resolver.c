#include "symbols/resolver.h"

#include "symbols/address_space.h"
#include "symbols/place.h"

#define CACHE_BITS 15
#define TEXT_SLACK 32

// The latest answer for the addresses that hash to it. Address spaces never change, so it cannot
// go stale.
struct cache_entry {
	const struct address_space *space;
	uint64_t address;
	const struct frame *frame;
};

// Answers about a frame's source, each worked out when it is first asked for.
struct frame_source {
	const struct frame *itself, *const *spelled_out;
	struct source_line line; // 0 if there is none
	uint16_t spelled_out_count;
	uint16_t level; // which of its place's levels it stands for
	bool knows_line;
};

struct own_frame {
	struct frame frame;
	struct frame_source *source; // most frames never need one
};

struct resolver {
	struct cache_entry cache[1 << CACHE_BITS];
	struct table frames; // by module and address
	uint32_t frame_count;
	struct arena arena;
	struct buffer text;
};

struct resolver *resolver_create(void)
{
	return NEW(struct resolver);
}

void resolver_destroy(struct resolver *resolver)
{
	if (!resolver)
		return;
	table_deinit(&resolver->frames);
	arena_deinit(&resolver->arena);
	buffer_deinit(&resolver->text);
	free(resolver);
}

static struct own_frame *own_frame_of(const struct frame *frame)
{
	return CONTAINER_OF(frame, struct own_frame, frame);
}

struct text frame_render(struct resolver *resolver, const struct frame *frame)
{
	struct buffer *text = &resolver->text;

	text->length = 0;
	buffer_text(text, frame->symbol ? frame->symbol->name.plain : TEXT("[unknown]"));
	if (frame->symbol) {
		buffer_string(text, "+0x");
		buffer_hex(text, frame->symbol_offset);
	}
	buffer_string(text, " (");
	if (frame->is_inlined)
		buffer_string(text, "inlined");
	else
		buffer_text(text, frame->module ? frame->module->path.plain : TEXT("[unknown]"));
	buffer_char(text, ')');
	char *copy = arena_zeroed(&resolver->arena, text->length + TEXT_SLACK);

	return own_frame_of(frame)->frame.text =
		       (struct text){ memcpy(copy, text->data, text->length), text->length };
}

static struct frame *add_frame(struct resolver *resolver, const struct frame *model)
{
	struct own_frame *own = ARENA_NEW(&resolver->arena, struct own_frame);

	own->frame = *model;
	own->frame.id = resolver->frame_count++;
	own->frame.text = (struct text){ 0 };
	frame_render(resolver, &own->frame);
	return &own->frame;
}

static void name_frame(struct frame *frame)
{
	struct module_state *state = module_load(state_of(frame->module));

	module_note_missing(state);
	frame->has_elf_address = object_file_is_open(&state->binary) &&
				 module_link_address(state, frame->address, &frame->elf_address);
	frame->symbol = module_find_symbol(state, frame->address);
	if (frame->symbol)
		frame->symbol_offset = frame->address - frame->symbol->start;
}

static bool is_same_place(const void *item, const void *key)
{
	const struct frame *a = item, *b = key;

	return a->module == b->module && a->address == b->address && a->is_kernel == b->is_kernel;
}

static const struct frame *intern_frame(struct resolver *resolver, struct module *module,
					uint64_t address, bool is_kernel)
{
	struct frame key = { .module = module, .address = address, .is_kernel = is_kernel };
	uint64_t hash = hash_combine((uintptr_t)module, address);
	struct frame *frame = table_find(&resolver->frames, hash, is_same_place, &key);

	if (frame)
		return frame;
	if (module)
		name_frame(&key);
	frame = add_frame(resolver, &key);
	table_add(&resolver->frames, hash, frame);
	return frame;
}

static uint64_t module_address(const struct mapping *mapping, uint64_t address)
{
	switch (state_of(mapping->module)->identity.kind) {
	case MODULE_KERNEL:
	case MODULE_JIT:
	case MODULE_MEMORY:
		return address;
	case MODULE_VDSO: // old kernels record an address as its offset
		return address - mapping->start;
	default:
		return address - mapping->start + mapping->file_offset;
	}
}

// The kernel's mapping covers only its lasting code, and not its data or its start-up code.
static struct module *kernel_that_names(const struct address_space *space, uint64_t address)
{
	const struct mapping *any = address_space_next(space, 0);
	struct module_state *kernel = any ? state_of(any->module)->owner->kernel : NULL;

	return kernel && module_find_symbol(module_load(kernel), address) ? &kernel->module : NULL;
}

static __attribute__((noinline)) const struct frame *look_up(struct resolver *resolver,
							     const struct address_space *space,
							     bool is_kernel, uint64_t address)
{
	const struct mapping *mapping = address_space_find(space, address);

	if (mapping)
		return intern_frame(resolver, mapping->module, module_address(mapping, address),
				    is_kernel);
	return intern_frame(resolver, is_kernel ? kernel_that_names(space, address) : NULL, address,
			    is_kernel);
}

const struct frame *resolve(struct resolver *resolver, const struct task *task, enum cpu_mode mode,
			    uint64_t address)
{
	bool is_kernel = mode == MODE_KERNEL;
	const struct address_space *space = is_kernel           ? task->kernel
					    : mode == MODE_USER ? task->user
								: NULL;

	if (unlikely(!space))
		return look_up(resolver, NULL, is_kernel, address);
	uint64_t hash =
		(address + ((uint64_t)(uintptr_t)space << 20)) * UINT64_C(0x9e3779b97f4a7c15);
	struct cache_entry *entry = &resolver->cache[hash >> (64 - CACHE_BITS)];

	if (unlikely(entry->address != address || entry->space != space))
		*entry = (struct cache_entry){ space, address,
					       look_up(resolver, space, is_kernel, address) };
	return entry->frame;
}

static const struct place *place_of(const struct frame *frame, bool with_lines)
{
	struct module_state *state = frame->module ? state_of(frame->module) : NULL;
	uint64_t address;

	return state && state->source && module_link_address(state, frame->address, &address)
		       ? module_place(state, address, with_lines)
		       : NULL;
}

static struct frame_source *source_of(struct resolver *resolver, const struct frame *frame)
{
	struct own_frame *own = own_frame_of(frame);

	if (unlikely(!own->source)) {
		own->source = ARENA_NEW(&resolver->arena, struct frame_source);
		own->source->itself = frame;
		own->source->spelled_out = &own->source->itself;
	}
	return own->source;
}

// The last one is not the frame itself, because its line is that of the outermost call.
static const struct frame *const *spell_out(struct resolver *resolver, const struct frame *frame,
					    const struct place *place)
{
	const struct frame **frames =
		ARENA_ARRAY(&resolver->arena, const struct frame *, place->depth);

	for (size_t i = 0; i < place->depth; i++) {
		const struct name *function = place->levels[i].function;
		struct frame model = *frame;

		model.is_inlined = function;
		if (function)
			model.symbol = module_inlined_symbol(state_of(frame->module), function,
							     frame->symbol);
		frames[i] = add_frame(resolver, &model);
		struct frame_source *source = source_of(resolver, frames[i]);

		source->level = (uint16_t)i;
		source->spelled_out_count = 1;
	}
	return frames;
}

size_t resolve_inlined(struct resolver *resolver, const struct frame *frame,
		       const struct frame *const **ret)
{
	struct frame_source *source = source_of(resolver, frame);

	if (unlikely(!source->spelled_out_count)) {
		const struct place *place = place_of(frame, false);

		source->spelled_out_count = place ? (uint16_t)place->depth : 1;
		if (place && place->depth > 1)
			source->spelled_out = spell_out(resolver, frame, place);
	}
	*ret = source->spelled_out;
	return source->spelled_out_count;
}

const struct source_line *resolve_line(struct resolver *resolver, const struct frame *frame)
{
	struct frame_source *source = source_of(resolver, frame);

	if (unlikely(!source->knows_line)) {
		const struct place *place = place_of(frame, true);
		const struct place_level *level = place ? &place->levels[source->level] : NULL;

		if (level && level->file)
			source->line = (struct source_line){ *level->file, level->line };
		source->knows_line = true;
	}
	return source->line.line ? &source->line : NULL;
}
