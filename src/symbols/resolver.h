// Turns addresses into frames. Each worker has a resolver of its own, so that a look-up takes no
// lock; the modules and symbols that frames point to are shared by all workers.
#pragma once

#include "event/batch.h"
#include "symbols/module.h"

struct source_line {
	struct name file; // with its folder
	uint32_t line;
};

// One place in one module. A resolver makes it once, and it lives as long as the resolver.
struct frame {
	const char *label; // see frame_label
	uint32_t label_length;
	uint32_t id;                 // dense within the resolver, for views' own tables
	struct module *module;       // NULL if nothing is mapped there
	const struct symbol *symbol; // NULL if unnamed
	uint64_t address;            // within the module: what report shows in place of a name
	uint32_t symbol_offset;
	bool is_kernel;
	bool is_inlined; // `symbol` is a function that was inlined into the next frame
};

struct stack_entry {
	uint64_t address; // as the program saw it
	const struct frame *frame;
};

struct resolver *resolver_create(void);
void resolver_destroy(struct resolver *resolver);
// Gives one frame, at address 0, to all of a module without symbols, and one to all that is outside
// any mapping. Chains may end in stray words, and a frame for each would make memory follow the
// input.
void resolver_merge_nameless(struct resolver *resolver);

// Never NULL. `mode` chooses between the task's user and kernel mappings.
const struct frame *resolve(struct resolver *resolver, const struct task *task, enum cpu_mode mode,
			    uint64_t address);
// Gives each entry the frame of its address. Quicker than one by one, as the waits for memory
// overlap.
void resolve_entries(struct resolver *resolver, const struct task *task, enum cpu_mode mode,
		     struct stack_entry *entries, size_t count);
// For an address that comes without a CPU mode, such as a branch's target or a fault's. The event's
// own side is tried first, since on some targets the two address spaces overlap.
const struct frame *resolve_anywhere(struct resolver *resolver, const struct event *event,
				     uint64_t address);
// Starts to load the frames of the chains that come a little after `event` in its batch.
void resolver_look_ahead(struct resolver *resolver, const struct batch *batch,
			 const struct event *event);

struct text frame_render(struct resolver *resolver, const struct frame *frame); // for frame_label

// "symbol+0x1c (path)", plain, rendered once, and padded as base/padded.h says.
static inline struct text frame_label(struct resolver *resolver, const struct frame *frame)
{
	return likely(frame->label) ? (struct text){ frame->label, frame->label_length }
				    : frame_render(resolver, frame);
}

// Where the frame is in its module's ELF file. False if there is no such file.
bool frame_elf_address(const struct frame *frame, uint64_t *ret);

// The frames that `frame` stands for once inlined calls are spelled out, innermost first; just
// itself if there are none. Returns how many.
size_t resolve_inlined(struct resolver *resolver, const struct frame *frame,
		       const struct frame *const **ret);
// NULL if the module has no line for it.
const struct source_line *resolve_line(struct resolver *resolver, const struct frame *frame);
