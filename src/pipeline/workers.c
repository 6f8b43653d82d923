#include "pipeline/workers.h"

#include "unwind/stack.h"

static bool name_kernel_address(void *resolver, const struct event *event, uint64_t address,
				struct address_name *ret)
{
	const struct frame *frame = resolve(resolver, event->task, MODE_KERNEL, address);

	if (frame->symbol)
		*ret = (struct address_name){ frame->symbol->name.plain, frame->symbol_offset };
	return frame->symbol != NULL;
}

struct worker *worker_create(unsigned index)
{
	struct worker *worker = NEW(struct worker);

	worker->index = index;
	worker->resolver = resolver_create();
	worker->unwinder = unwinder_create(worker->resolver);
	worker->print = (struct print_context){ .style = STYLE_PERF,
						.scratch = &worker->scratch,
						.name_address = name_kernel_address,
						.namer = worker->resolver };
	return worker;
}

void worker_destroy(struct worker *worker)
{
	if (!worker)
		return;
	unwinder_destroy(worker->unwinder);
	resolver_destroy(worker->resolver);
	buffer_deinit(&worker->out);
	arena_deinit(&worker->scratch);
	free(worker);
}
