// Puts an event's stack together from its recorded chain.
#include "unwind/stack.h"

struct unwinder {
	struct resolver *resolver;
	VECTOR(struct stack_entry) entries;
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
	free(unwinder);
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

struct stack unwind(struct unwinder *unwinder, const struct event *event,
		    const struct stack_options *options)
{
	struct words chain = event->has & HAS_CHAIN ? event->chain : (struct words){ 0 };
	enum cpu_mode mode = MODE_USER;
	size_t depth = 0;

	vector_reserve(&unwinder->entries, (size_t)chain.count + 1);
	struct stack_entry *entries = unwinder->entries.items;

	if ((event->has & (HAS_CHAIN | HAS_IP)) == HAS_IP)
		entries[depth++] =
			(struct stack_entry){ event->ip, resolve(unwinder->resolver, event->task,
								 event->mode, event->ip) };
	for (size_t i = 0; i < chain.count && depth < options->max_depth && mode != MODE_UNKNOWN;
	     i++) {
		uint64_t address = words_at(chain, i);

		if (address >= CHAIN_FIRST_MARKER)
			mode = mode_of_marker(address);
		else
			entries[depth++] = (struct stack_entry){
				address, resolve(unwinder->resolver, event->task, mode, address)
			};
	}
	return (struct stack){ entries, depth };
}

void unwinders_advise(struct unwinder *const *unwinders UNUSED, size_t count UNUSED,
		      struct diagnostics *diagnostics UNUSED)
{
}
