// Puts an event's stack together from its recorded chain, its branch records and its stack dump.
#include "unwind/stack.h"

#include <elf.h>
#include <inttypes.h>

#include "unwind/walk.h"

// Fewer stacks than this say little about how a program was built.
#define MIN_STACKS_FOR_ADVICE 20
// A thread's function, and the two of the C library that start it.
#define MIN_WHOLE_DEPTH 3

struct unwinder {
	struct resolver *resolver;
	VECTOR(struct stack_entry) entries;
	struct rule_cache rules;
	uint64_t ends[END_COUNT]; // of stacks in user space
};

struct unwinder *unwinder_create(struct resolver *resolver)
{
	struct unwinder *unwinder = NEW(struct unwinder);

	unwinder->resolver = resolver;
	return unwinder;
}

void unwinder_destroy(struct unwinder *unwinder)
{
	if (!unwinder)
		return;
	vector_deinit(&unwinder->entries);
	rule_cache_deinit(&unwinder->rules);
	free(unwinder);
}

static struct stack_entry entry_at(struct unwinder *unwinder, const struct event *event,
				   enum cpu_mode mode, uint64_t address)
{
	return (struct stack_entry){ address,
				     resolve(unwinder->resolver, event->task, mode, address) };
}

static struct walk new_walk(struct unwinder *unwinder, const struct event *event)
{
	return (struct walk){ unwinder->resolver, &unwinder->rules, .task = event->task };
}

static enum cpu_mode mode_of_marker(uint64_t marker)
{
	switch (marker) {
	case CHAIN_KERNEL:
		return MODE_KERNEL;
	case CHAIN_USER:
		return MODE_USER;
	case CHAIN_HYPERVISOR:
		return MODE_HYPERVISOR;
	case CHAIN_GUEST:
	case CHAIN_GUEST_KERNEL:
		return MODE_GUEST_KERNEL;
	case CHAIN_GUEST_USER:
		return MODE_GUEST_USER;
	default:
		return MODE_UNKNOWN;
	}
}

// Returns the index of the first entry in user space, or SIZE_MAX if the chain has no such part.
static size_t add_chain(struct unwinder *unwinder, const struct event *event, size_t max_depth)
{
	struct words chain = event->chain;
	enum cpu_mode mode = MODE_USER;
	size_t depth = 0, first_user = SIZE_MAX;
	struct stack_entry *entries = vector_reserve(&unwinder->entries, (size_t)chain.count + 1);

	for (size_t i = 0; i < chain.count && depth < max_depth; i++) {
		size_t first = depth;

		while (i < chain.count && depth < max_depth &&
		       likely(words_at(chain, i) < CHAIN_FIRST_MARKER))
			entries[depth++].address = words_at(chain, i++);
		resolve_entries(unwinder->resolver, event->task, mode, entries + first,
				depth - first);
		if (i == chain.count || depth == max_depth)
			break;
		mode = mode_of_marker(words_at(chain, i));
		if (mode == MODE_UNKNOWN)
			break;
		first_user = mode == MODE_USER ? depth : first_user;
	}
	unwinder->entries.count = depth;
	return first_user;
}

static void remove_entry(struct unwinder *unwinder, size_t index)
{
	struct stack_entry *entries = unwinder->entries.items;

	if (index < unwinder->entries.count)
		memmove(&entries[index], &entries[index + 1],
			(--unwinder->entries.count - index) * sizeof(*entries));
}

// PowerPC's kernel records the program counter, the link register, and then the word of the stack
// that the link register is saved in. Both of the last two are callers only if there is no frame.
static void drop_redundant_link(struct unwinder *unwinder, const struct event *event, size_t leaf)
{
	const struct trace *trace = event->cls->trace;
	struct stack_entry pc = unwinder->entries.items[leaf],
			   link = unwinder->entries.items[leaf + 1];
	struct walk walk = new_walk(unwinder, event);

	walk_start_at(&walk, trace->arch, pc.address);
	const struct rule *rule = walk.rule;
	bool has_frame =
		rule->cfa.base != trace->arch->convention->stack_pointer || rule->cfa.offset;
	bool is_saved = rule->return_address.kind == IN_MEMORY;
	// With the return address elsewhere, any call may have overwritten the register.
	bool is_reused = rule->return_address.base != POWERPC_LINK_REGISTER &&
			 (link.address == pc.address ||
			  (pc.frame->symbol && link.frame->symbol == pc.frame->symbol));

	if (rule->kind != RULE_CALL)
		return;
	if (has_frame && !is_saved)
		remove_entry(unwinder, leaf + 2);
	if ((has_frame && is_saved) || is_reused)
		remove_entry(unwinder, leaf + 1);
}

// On arm64 a function without a frame record hides its caller from the kernel's chain. The
// recorder adds the link register to each sample, for this.
static void add_leaf_caller(struct unwinder *unwinder, const struct event *event, size_t leaf)
{
	const struct trace *trace = event->cls->trace;
	unsigned link = trace->arch->convention->link_register;
	struct stack_entry *entries = unwinder->entries.items;
	struct walk walk = new_walk(unwinder, event);
	struct sample sample;
	uint64_t address;

	event_read_sample(event, &sample);
	if (sample.user_registers.abi & REGISTERS_32_BIT ||
	    !registers_get(&sample.user_registers, link, &address))
		return;
	walk_start_at(&walk, trace->arch, entries[leaf].address);
	const struct recovery *place = &walk.rule->return_address;

	if (place->kind != IN_REGISTER || place->base != link)
		return;
	memmove(&entries[leaf + 2], &entries[leaf + 1],
		(unwinder->entries.count++ - leaf - 1) * sizeof(*entries));
	entries[leaf + 1] = entry_at(unwinder, event, MODE_USER, (address & walk.code_mask) - 1);
}

static void correct_chain(struct unwinder *unwinder, const struct event *event, size_t leaf,
			  size_t max_depth)
{
	const struct arch *arch = event->cls->trace->arch;
	size_t depth = unwinder->entries.count;
	bool has_caller = depth > leaf + 1 && unwinder->entries.items[leaf + 1].frame->module;

	if (arch && arch->convention && depth > leaf + 1) {
		if (arch->convention->link_register == POWERPC_LINK_REGISTER)
			drop_redundant_link(unwinder, event, leaf);
		else if (arch->elf_machine == EM_AARCH64)
			add_leaf_caller(unwinder, event, leaf);
	}
	// Without mappings, as in CTF, nothing tells a caller from a stray word.
	if (event->task->user)
		unwinder->ends[has_caller || depth >= max_depth ? END_COMPLETE
								: END_NO_FRAME_POINTER]++;
}

// The hardware's record of open calls knows the function that is running, but not where in it.
static void add_open_calls(struct unwinder *unwinder, const struct event *event,
			   const struct branch_stack *calls)
{
	for (size_t i = 0; i < branch_count(calls); i++) {
		struct branch call = branch_at(calls, i);

		if (i == 0)
			vector_push(&unwinder->entries,
				    entry_at(unwinder, event, MODE_USER, call.to));
		vector_push(&unwinder->entries, entry_at(unwinder, event, MODE_USER, call.from));
	}
}

static void add_with_inlined(struct unwinder *unwinder, struct stack_entry entry)
{
	const struct frame *const *frames;
	size_t count = resolve_inlined(unwinder->resolver, entry.frame, &frames);

	for (size_t i = 0; i < count; i++)
		vector_push(&unwinder->entries, (struct stack_entry){ entry.address, frames[i] });
}

static void add_walk(struct unwinder *unwinder, struct walk *walk,
		     const struct stack_options *options)
{
	uint32_t depth = 0;

	while (depth < options->max_depth) {
		if (options->with_inlined)
			add_with_inlined(unwinder, walk->entry);
		else
			vector_push(&unwinder->entries, walk->entry);
		if (++depth < options->max_depth && !walk_to_caller(walk))
			break;
	}
	// The code that starts a thread often has no rule, nor says that it is the outermost.
	bool may_be_whole = walk->end == END_NO_RULE && depth >= MIN_WHOLE_DEPTH;

	unwinder->ends[may_be_whole ? END_COMPLETE : walk->end]++;
}

// A stack dump or a record of open calls takes the place of the chain's user part. False if the
// sample has neither.
static bool replace_user_part(struct unwinder *unwinder, const struct event *event,
			      size_t first_user, const struct stack_options *options)
{
	struct walk walk = new_walk(unwinder, event);
	struct sample sample;

	event_read_sample(event, &sample);
	bool has_calls = sample.branches.is_call_stack && first_user != SIZE_MAX &&
			 branch_count(&sample.branches);

	if (!has_calls && !(sample.stack_used && walk_start(&walk, event->cls->trace, &sample)))
		return false;
	unwinder->entries.count = MIN(unwinder->entries.count, first_user);
	if (has_calls)
		add_open_calls(unwinder, event, &sample.branches);
	else
		add_walk(unwinder, &walk, options);
	return true;
}

struct stack unwind(struct unwinder *unwinder, const struct event *event,
		    const struct stack_options *options)
{
	uint64_t parts = event->cls->sample_parts;

	unwinder->entries.count = 0;
	if (event->has & HAS_CHAIN) {
		size_t first_user = add_chain(unwinder, event, options->max_depth);
		bool is_replaced = parts & (SAMPLE_STACK_USER | SAMPLE_BRANCH_STACK) &&
				   replace_user_part(unwinder, event, first_user, options);

		if (!is_replaced && first_user < unwinder->entries.count)
			correct_chain(unwinder, event, first_user, options->max_depth);
	}
	bool lacks_chain = !(event->has & HAS_CHAIN) ||
			   (parts & SAMPLE_STACK_USER && !unwinder->entries.count);

	if (lacks_chain && event->has & HAS_IP)
		vector_push(&unwinder->entries, entry_at(unwinder, event, event->mode, event->ip));
	return (struct stack){ unwinder->entries.items, unwinder->entries.count };
}

void unwinders_advise(struct unwinder *const *unwinders, size_t count,
		      struct diagnostics *diagnostics)
{
	static const char *const advice[END_COUNT] = {
		[END_DUMP_TOO_SMALL] =
			"are deeper than their stack dumps; record more of each, up to --call-graph dwarf,65528",
		[END_NO_FILE] =
			"stop in a binary that was not found; point --symfs or --buildid-dir at it, or run `crosstrace pack` on the recorded machine",
		[END_NO_RULE] =
			"stop in code without unwind information or frame pointers; build it with -fasynchronous-unwind-tables and record again",
		[END_NO_FRAME_POINTER] =
			"have no callers, as happens without frame pointers; record again with --call-graph dwarf, or build with -fno-omit-frame-pointer",
	};
	uint64_t ends[END_COUNT] = { 0 }, total = 0;
	size_t commonest = END_COMPLETE + 1;

	for (size_t end = 0; end < END_COUNT; end++) {
		for (size_t i = 0; i < count; i++)
			ends[end] += unwinders[i]->ends[end];
		total += ends[end];
		if (end != END_COMPLETE && ends[end] > ends[commonest])
			commonest = end;
	}
	if (total >= MIN_STACKS_FOR_ADVICE && ends[END_COMPLETE] * 2 < total)
		diagnose(diagnostics, "%" PRIu64 " of %" PRIu64 " user stacks %s", ends[commonest],
			 total, advice[commonest]);
}
