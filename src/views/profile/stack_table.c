// Each worker remembers the numbers of the frames that it has met, so nearly all of the work is
// done side by side. Only new frames, and one look-up for each stack, wait for the commit.
#include "views/profile/stack_table.h"

struct numbered_frame {
	const struct module *module;
	const struct name *inlined; // inlined functions share the place of their caller
	uint64_t place, placement;
	bool is_named, is_kernel;
	uint32_t number; // all else is its identity
};

// In a remembered number: it holds only at the address of the frame's first occurrence.
#define IS_PLACED (UINT32_C(1) << 31)

struct frame_request {
	struct stack_entry entry;
	uint32_t *ret;
	uint64_t hash; // set by the commit
};

struct stack_request {
	struct numbered_stack *stack;
	uint64_t hash; // unless one of its frames has yet to be numbered
	bool has_hash;
	uint32_t *ret;
};

#define CACHE_LINE_SIZE 64

struct worker_state {
	VECTOR(uint32_t) numbers; // by the resolver's id: one more than the number, or 0
	VECTOR(struct frame_request) frame_requests;
	VECTOR(struct stack_request) stack_requests;
	char padding[CACHE_LINE_SIZE]; // keeps workers off one another's cache lines
};

struct stack_numbering {
	struct worker_state workers[MAX_WORKERS];
	unsigned detail;
	struct table frames, stacks;
	struct arena arena;
};

void stack_table_init(struct stack_table *table, unsigned detail)
{
	*table = (struct stack_table){ .numbering = NEW(struct stack_numbering) };
	table->numbering->detail = detail;
	table->numbering->arena.is_index = true;
	vector_push(&table->stacks, ARENA_NEW(&table->numbering->arena, struct numbered_stack));
}

void stack_table_finish(struct stack_table *table)
{
	table_deinit(&table->numbering->frames);
	table_deinit(&table->numbering->stacks);
}

void stack_table_deinit(struct stack_table *table)
{
	struct stack_numbering *numbering = table->numbering;

	for (size_t i = 0; i < MAX_WORKERS; i++) {
		vector_deinit(&numbering->workers[i].numbers);
		vector_deinit(&numbering->workers[i].frame_requests);
		vector_deinit(&numbering->workers[i].stack_requests);
	}
	stack_table_finish(table);
	arena_deinit(&numbering->arena);
	free(numbering);
	vector_deinit(&table->frames);
	vector_deinit(&table->stacks);
}

// `table` is NULL outside the commit, when it may not be read.
ALWAYS_INLINE bool recall_frame(const struct worker_state *state, const struct stack_table *table,
				const struct stack_entry *entry, uint32_t *ret)
{
	uint32_t id = entry->frame->id;
	uint32_t remembered = likely(id < state->numbers.count) ? state->numbers.items[id] : 0;

	*ret = (remembered & ~IS_PLACED) - 1;
	if (remembered & IS_PLACED)
		return table && table->frames.items[*ret].address == entry->address;
	return remembered;
}

// A lone frame is left to the commit, whose loop can wait for many frames' memory at once.
void stack_table_number_frame(struct stack_table *table, struct worker *worker,
			      struct stack_entry entry, uint32_t *ret)
{
	__builtin_prefetch(&entry.frame->id);
	vector_push(&table->numbering->workers[worker->index].frame_requests,
		    (struct frame_request){ entry, .ret = ret });
}

static size_t size_of_stack(size_t depth)
{
	return sizeof(struct numbered_stack) + depth * sizeof(uint32_t);
}

static uint64_t hash_stack(const struct numbered_stack *stack)
{
	return hash_bytes(
		(struct bytes){ (const uint8_t *)stack->frames, stack->depth * sizeof(uint32_t) });
}

void stack_table_number_stack(struct stack_table *table, struct worker *worker, struct stack stack,
			      uint32_t *ret)
{
	struct worker_state *state = &table->numbering->workers[worker->index];
	size_t earlier_requests = state->frame_requests.count;

	*ret = EMPTY_STACK;
	if (!stack.depth)
		return;
	struct numbered_stack *numbered = arena_take(&worker->scratch, size_of_stack(stack.depth));

	numbered->depth = (uint32_t)stack.depth;
	for (size_t i = 0; i < stack.depth; i++)
		if (unlikely(!recall_frame(state, NULL, &stack.entries[i], &numbered->frames[i])))
			stack_table_number_frame(table, worker, stack.entries[i],
						 &numbered->frames[i]);
	bool has_hash = state->frame_requests.count == earlier_requests;

	vector_push(&state->stack_requests,
		    (struct stack_request){ numbered, has_hash ? hash_stack(numbered) : 0, has_hash,
					    ret });
}

static bool is_whole_function(const struct frame *frame, unsigned detail)
{
	return frame->symbol && !(detail & FRAMES_BY_ADDRESS);
}

static bool placement_matters(const struct frame *frame, unsigned detail)
{
	return detail & FRAMES_BY_PLACEMENT && frame->module && !is_whole_function(frame, detail);
}

ALWAYS_INLINE struct numbered_frame identity_of(struct stack_entry entry, unsigned detail)
{
	const struct frame *frame = entry.frame;

	return (struct numbered_frame){
		.module = frame->module,
		.inlined = frame->is_inlined ? &frame->symbol->name : NULL,
		.place = is_whole_function(frame, detail) ? frame->symbol->start : frame->address,
		.placement = placement_matters(frame, detail) ? entry.address : 0,
		.is_named = frame->symbol,
		.is_kernel = frame->is_kernel,
	};
}

static bool frame_matches(const void *first, const void *second)
{
	const struct numbered_frame *a = first, *b = second;

	return a->module == b->module && a->place == b->place && a->placement == b->placement &&
	       a->is_named == b->is_named && a->is_kernel == b->is_kernel &&
	       (a->inlined && b->inlined ? text_equal(a->inlined->raw, b->inlined->raw)
					 : a->inlined == b->inlined);
}

static uint64_t hash_frame(struct numbered_frame identity)
{
	return hash_combine(hash_combine((uintptr_t)identity.module, identity.place),
			    identity.placement +
				    (identity.inlined ? identity.inlined->raw.length : 0));
}

static uint32_t intern_frame(struct stack_table *table, struct stack_entry entry, uint64_t hash)
{
	struct stack_numbering *numbering = table->numbering;
	struct numbered_frame identity = identity_of(entry, numbering->detail);
	struct numbered_frame *known =
		table_find(&numbering->frames, hash, frame_matches, &identity);

	if (!known) {
		identity.number = (uint32_t)table->frames.count;
		known = arena_copy(&numbering->arena, &identity, sizeof(identity));
		table_add(&numbering->frames, hash, known);
		vector_push(&table->frames, entry);
	}
	return known->number;
}

static bool stack_matches(const void *first, const void *second)
{
	const struct numbered_stack *a = first, *b = second;

	return a->depth == b->depth && !memcmp(a->frames, b->frames, a->depth * sizeof(uint32_t));
}

static uint32_t intern_stack(struct stack_table *table, const struct stack_request *request)
{
	struct stack_numbering *numbering = table->numbering;
	uint64_t hash = request->hash;
	struct numbered_stack *known =
		table_find(&numbering->stacks, hash, stack_matches, request->stack);

	if (!known) {
		request->stack->number = (uint32_t)table->stacks.count;
		known = arena_copy(&numbering->arena, request->stack,
				   size_of_stack(request->stack->depth));
		table_add(&numbering->stacks, hash, known);
		vector_push(&table->stacks, known);
	}
	return known->number;
}

static void commit_frames(struct stack_table *table, struct worker_state *state)
{
	struct stack_numbering *numbering = table->numbering;
	size_t unknown = 0;

	vector_each(request, &state->frame_requests) {
		if (recall_frame(state, table, &request->entry, request->ret))
			continue;
		request->hash = hash_frame(identity_of(request->entry, numbering->detail));
		table_prefetch_slot(&numbering->frames, request->hash);
		state->frame_requests.items[unknown++] = *request;
	}
	state->frame_requests.count = unknown;
	vector_each(request, &state->frame_requests)
		table_prefetch_item(&numbering->frames, request->hash);
	vector_each(request, &state->frame_requests) {
		const struct frame *frame = request->entry.frame;

		*request->ret = intern_frame(table, request->entry, request->hash);
		*vector_slot(&state->numbers, frame->id) =
			(*request->ret + 1) |
			(placement_matters(frame, numbering->detail) ? IS_PLACED : 0);
	}
	state->frame_requests.count = 0;
}

void stack_table_commit(struct stack_table *table, struct worker *worker)
{
	struct worker_state *state = &table->numbering->workers[worker->index];

	table->worker_count = MAX(table->worker_count, worker->index + 1);
	commit_frames(table, state);
	vector_each(request, &state->stack_requests) {
		if (!request->has_hash)
			request->hash = hash_stack(request->stack);
		table_prefetch_slot(&table->numbering->stacks, request->hash);
	}
	vector_each(request, &state->stack_requests)
		table_prefetch_item(&table->numbering->stacks, request->hash);
	vector_each(request, &state->stack_requests)
		*request->ret = intern_stack(table, request);
	state->stack_requests.count = 0;
}
