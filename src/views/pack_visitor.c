#include "views/pack_visitor.h"

#include "symbols/address_space.h"
#include "symbols/binary.h"
#include "unwind/stack.h"

struct visitor {
	struct sink sink;
	bool with_lines;
};

static void visit_frame(const struct visitor *visitor, struct worker *worker,
			const struct frame *frame)
{
	const struct frame *const *inlined;

	if (visitor->with_lines)
		resolve_line(worker->resolver, frame);
	resolve_inlined(worker->resolver, frame, &inlined);
}

// Nothing says whose address it is.
static void visit_address(const struct visitor *visitor, struct worker *worker,
			  const struct event *event, uint64_t address)
{
	visit_frame(visitor, worker, resolve(worker->resolver, event->task, MODE_USER, address));
	visit_frame(visitor, worker, resolve(worker->resolver, event->task, MODE_KERNEL, address));
}

// A build that reads no CFI cannot tell which binaries a stack goes through, so it keeps the
// tables of all that the process has mapped.
static void visit_every_binary(const struct address_space *space)
{
	static const char *const arm_tables[] = { ".ARM.exidx", ".ARM.extab" };
	uint64_t address, size;

	for (const struct mapping *mapping = address_space_next(space, 0); mapping;
	     mapping = address_space_next(space, mapping->end))
		for (size_t i = 0; mapping->is_executable && i < ARRAY_LENGTH(arm_tables); i++)
			if (module_section(mapping->module, arm_tables[i], &address, &size))
				module_read(mapping->module, address, size);
}

static void visit_sample(const struct visitor *visitor, struct worker *worker,
			 const struct event *event)
{
	static const struct stack_options whole = { .max_depth = UINT16_MAX };
	struct stack stack = unwind(worker->unwinder, event, &whole);
	struct sample sample;

	for (size_t i = 0; i < stack.depth; i++)
		visit_frame(visitor, worker, stack.entries[i].frame);
	if (event->has & HAS_IP)
		visit_frame(visitor, worker,
			    resolve(worker->resolver, event->task, event->mode, event->ip));
	if (!HAVE_ELFUTILS && (event->cls->sample_parts & SAMPLE_STACK_USER))
		visit_every_binary(event->task->user);
	// Fields may name kernel addresses.
	event_print(event, &worker->print, &worker->out);
	worker->out.length = 0;
	if (!(event->cls->sample_parts & (SAMPLE_ADDR | SAMPLE_BRANCH_STACK)))
		return;
	event_read_sample(event, &sample);
	if (sample.address)
		visit_address(visitor, worker, event, sample.address);
	for (size_t i = 0; i < branch_count(&sample.branches); i++) {
		struct branch branch = branch_at(&sample.branches, i);

		visit_address(visitor, worker, event, branch.from);
		visit_address(visitor, worker, event, branch.to);
	}
}

static void process(struct sink *sink, struct worker *worker, const struct batch *batch)
{
	batch_each(event, batch)
		visit_sample(CONTAINER_OF(sink, struct visitor, sink), worker, event);
}

static void destroy(struct sink *sink)
{
	free(CONTAINER_OF(sink, struct visitor, sink));
}

struct sink *pack_visitor_create(bool with_lines)
{
	struct visitor *visitor = NEW(struct visitor);

	visitor->sink = (struct sink){ .kinds = KIND(EVENT_SAMPLE),
				       .process = process,
				       .destroy = destroy };
	visitor->with_lines = with_lines;
	return &visitor->sink;
}
