// An address leads to its region, which is nearly always at hand, and from there to a table of its
// module's frames. Processes that share a library thus share its frames.
#include "symbols/resolver.h"

#include "base/padded.h"
#include "symbols/address_space.h"
#include "symbols/place.h"

#define REGION_CACHE_BITS 9
#define REGION_GRAIN_BITS 18 // addresses this close together share a place in the cache
#define PREFETCH_DISTANCE 4  // events
#define SHORT_CHAIN_LENGTH 6

struct module_frames {
	struct table by_address;
	struct module *module; // NULL for the addresses that are in none
	bool is_kernel;
	bool is_merged;        // see resolver_merge_nameless
	enum module_kind kind; // at hand, since the module's own is seldom in the cache
	struct text unnamed_label;
};

// A mapping, or one address outside all of them. Address spaces never change, so it cannot go
// stale.
struct region {
	const struct address_space *space;
	uint64_t start, size;
	uint64_t bias, mask; // turn an address into the module's, or into 0
	struct module_frames *frames;
};

struct query {
	struct module_frames *frames;
	uint64_t address, hash;
};

// Answers about a frame's source, each worked out when it is first asked for.
struct frame_source {
	const struct frame *itself, *const *spelled_out;
	struct source_line line; // 0 if there is none
	uint16_t spelled_out_count;
	uint16_t level; // which of its place's levels it stands for
	bool knows_line;
};

struct resolver {
	struct region regions[2][1 << REGION_CACHE_BITS]; // of user space, and of the kernel
	struct table modules;                             // struct module_frames
	VECTOR(struct query) queries;
	VECTOR(struct frame_source *) sources; // by frame; most never need one
	uint32_t frame_count;
	bool merges_nameless;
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
	table_each(struct module_frames, frames, &resolver->modules)
		table_deinit(&frames->by_address);
	table_deinit(&resolver->modules);
	vector_deinit(&resolver->queries);
	vector_deinit(&resolver->sources);
	arena_deinit(&resolver->arena);
	buffer_deinit(&resolver->text);
	free(resolver);
}

void resolver_merge_nameless(struct resolver *resolver)
{
	resolver->merges_nameless = true;
}

static struct module_frames *frames_of(struct resolver *resolver, struct module *module,
				       bool is_kernel)
{
	uint64_t key = (uintptr_t)module + is_kernel;
	struct module_frames *frames = table_get(&resolver->modules, key);

	if (!frames) {
		frames = ARENA_NEW(&resolver->arena, struct module_frames);
		*frames = (struct module_frames){ .module = module, .is_kernel = is_kernel };
		frames->is_merged =
			resolver->merges_nameless && !(module && module_symbol_source(module));
		frames->kind = module ? state_of(module)->identity.kind : MODULE_MEMORY;
		table_put(&resolver->modules, key, frames);
	}
	return frames;
}

static struct text make_label(struct resolver *resolver, const struct frame *frame)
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
	return padded_text_packed(&resolver->arena, buffer_as_text(text));
}

static struct text unnamed_label(struct resolver *resolver, const struct frame *frame)
{
	struct module_frames *frames = frames_of(resolver, frame->module, frame->is_kernel);

	if (!frames->unnamed_label.data)
		frames->unnamed_label = make_label(resolver, frame);
	return frames->unnamed_label;
}

struct text frame_render(struct resolver *resolver, const struct frame *frame)
{
	struct text label = (frame->symbol ? make_label : unnamed_label)(resolver, frame);
	struct frame *own = (struct frame *)frame;

	own->label = label.data;
	own->label_length = (uint32_t)label.length;
	return label;
}

bool frame_elf_address(const struct frame *frame, uint64_t *ret)
{
	const struct module_state *state = frame->module ? state_of(frame->module) : NULL;

	return state && object_file_is_open(&state->binary) &&
	       module_link_address(state, frame->address, ret);
}

static struct frame *add_frame(struct resolver *resolver, const struct frame *model)
{
	struct frame *frame = arena_copy(&resolver->arena, model, sizeof(*model));

	frame->id = resolver->frame_count++;
	frame->label = NULL;
	return frame;
}

static void name_frame(struct frame *frame)
{
	struct module_state *state = module_load(state_of(frame->module));

	module_note_missing(state);
	frame->symbol = module_find_symbol(state, frame->address);
	if (frame->symbol) // no symbol is larger
		frame->symbol_offset = (uint32_t)(frame->address - frame->symbol->start);
}

static __attribute__((noinline)) const struct frame *
new_frame(struct resolver *resolver, struct module_frames *frames, uint64_t address)
{
	struct frame *frame =
		add_frame(resolver, &(struct frame){ .module = frames->module,
						     .address = address,
						     .is_kernel = frames->is_kernel });

	if (frame->module)
		name_frame(frame);
	table_add(&frames->by_address, hash_integer(address), frame);
	return frame;
}

static uint64_t bias_of(const struct mapping *mapping, enum module_kind kind)
{
	switch (kind) {
	case MODULE_KERNEL:
	case MODULE_JIT:
	case MODULE_MEMORY:
		return 0;
	case MODULE_VDSO: // old kernels record an address as its offset
		return -mapping->start;
	default:
		return mapping->file_offset - mapping->start;
	}
}

// The kernel's mapping covers only its lasting code, and not its data or its start-up code.
static struct module *kernel_that_names(const struct address_space *space, uint64_t address)
{
	const struct mapping *any = address_space_next(space, 0);
	struct module_state *kernel = any ? state_of(any->module)->owner->kernel : NULL;

	return kernel && module_find_symbol(module_load(kernel), address) ? &kernel->module : NULL;
}

static __attribute__((noinline)) struct region find_region(struct resolver *resolver,
							   const struct address_space *space,
							   bool is_kernel, uint64_t address)
{
	const struct mapping *mapping = address_space_find(space, address);
	struct module *module = mapping     ? mapping->module
				: is_kernel ? kernel_that_names(space, address)
					    : NULL;
	struct module_frames *frames = frames_of(resolver, module, is_kernel);
	struct region region = { space, address, 1, 0, frames->is_merged ? 0 : UINT64_MAX, frames };

	if (mapping) {
		region.start = mapping->start;
		region.size = mapping->end - mapping->start;
		region.bias = bias_of(mapping, frames->kind);
	}
	return region;
}

ALWAYS_INLINE bool region_holds(const struct region *region, uint64_t address)
{
	return address - region->start < region->size;
}

ALWAYS_INLINE const struct region *region_at(struct resolver *resolver, const struct task *task,
					     enum cpu_mode mode, uint64_t address)
{
	bool is_kernel = mode == MODE_KERNEL;
	const struct address_space *space = is_kernel           ? task->kernel
					    : mode == MODE_USER ? task->user
								: NULL;
	uint64_t hash =
		((address >> REGION_GRAIN_BITS) + (uintptr_t)space) * UINT64_C(0x9e3779b97f4a7c15);
	struct region *region = &resolver->regions[is_kernel][hash >> (64 - REGION_CACHE_BITS)];

	if (unlikely(region->space != space || !region_holds(region, address)))
		*region = find_region(resolver, space, is_kernel, address);
	return region;
}

ALWAYS_INLINE struct query query_for(const struct region *region, uint64_t address)
{
	uint64_t in_module = (address + region->bias) & region->mask;

	return (struct query){ region->frames, in_module, hash_integer(in_module) };
}

ALWAYS_INLINE const struct frame *answer(struct resolver *resolver, struct query query)
{
	const struct frame *frame = table_find(&query.frames->by_address, query.hash, NULL, NULL);

	return likely(frame) ? frame : new_frame(resolver, query.frames, query.address);
}

const struct frame *resolve(struct resolver *resolver, const struct task *task, enum cpu_mode mode,
			    uint64_t address)
{
	return answer(resolver, query_for(region_at(resolver, task, mode, address), address));
}

void resolve_entries(struct resolver *resolver, const struct task *task, enum cpu_mode mode,
		     struct stack_entry *entries, size_t count)
{
	struct query *queries = vector_reserve(&resolver->queries, count);
	const struct region *region = &(struct region){ 0 };

	for (size_t i = 0; i < count; i++) {
		if (!region_holds(region, entries[i].address))
			region = region_at(resolver, task, mode, entries[i].address);
		queries[i] = query_for(region, entries[i].address);
		table_prefetch_slot(&region->frames->by_address, queries[i].hash);
	}
	for (size_t i = 0; i < count; i++) {
		entries[i].frame = answer(resolver, queries[i]);
		__builtin_prefetch(&entries[i].frame->id);
	}
}

const struct frame *resolve_anywhere(struct resolver *resolver, const struct event *event,
				     uint64_t address)
{
	const struct frame *frame = resolve(resolver, event->task, event->mode, address);

	if (frame->module)
		return frame;
	return resolve(resolver, event->task, event->mode == MODE_KERNEL ? MODE_USER : MODE_KERNEL,
		       address);
}

// The frames of a long chain keep the memory busy by themselves.
ALWAYS_INLINE void prefetch_chain(struct resolver *resolver, const struct event *event,
				  bool has_slots)
{
	if (event->chain.count > SHORT_CHAIN_LENGTH)
		return;
	for (size_t i = 1; i < event->chain.count; i++) { // after the marker
		uint64_t address = words_at(event->chain, i);
		struct query query =
			query_for(region_at(resolver, event->task, event->mode, address), address);

		if (has_slots)
			table_prefetch_item(&query.frames->by_address, query.hash);
		else
			table_prefetch_slot(&query.frames->by_address, query.hash);
	}
}

void resolver_look_ahead(struct resolver *resolver, const struct batch *batch,
			 const struct event *event)
{
	if (batch->events + batch->count - event <= 2 * PREFETCH_DISTANCE)
		return;
	prefetch_chain(resolver, event + 2 * PREFETCH_DISTANCE, false);
	prefetch_chain(resolver, event + PREFETCH_DISTANCE, true);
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
	struct frame_source **source = vector_slot(&resolver->sources, frame->id);

	if (unlikely(!*source)) {
		*source = ARENA_NEW(&resolver->arena, struct frame_source);
		(*source)->itself = frame;
		(*source)->spelled_out = &(*source)->itself;
	}
	return *source;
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
