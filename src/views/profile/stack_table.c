// Each worker remembers the numbers of the frames that it has met, so nearly all of the work is
// done side by side. Only new frames, and one look-up for each stack, wait for the commit.
#include "views/profile/stack_table.h"

struct frame_identity {
	const struct module *module;
	struct text inlined_name; // inlined functions share the place of their caller
	uint64_t place, placement;
	bool is_named, is_kernel;
};

struct frame_query {
	const struct stack_table *table;
	struct frame_identity identity;
};

struct remembered_frame {
	uint64_t address;
	uint32_t number;
	bool is_known, holds_at_any_address;
};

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
	VECTOR(struct remembered_frame) frames; // by the resolver's id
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
	vector_push(&table->stacks, ARENA_NEW(&table->numbering->arena, struct numbered_stack));
}

void stack_table_deinit(struct stack_table *table)
{
	struct stack_numbering *numbering = table->numbering;

	for (size_t i = 0; i < MAX_WORKERS; i++) {
		vector_deinit(&numbering->workers[i].frames);
		vector_deinit(&numbering->workers[i].frame_requests);
		vector_deinit(&numbering->workers[i].stack_requests);
	}
	table_deinit(&numbering->frames);
	table_deinit(&numbering->stacks);
	arena_deinit(&numbering->arena);
	free(numbering);
	vector_deinit(&table->frames);
	vector_deinit(&table->stacks);
}

ALWAYS_INLINE bool recall_frame(const struct worker_state *state, const struct stack_entry *entry,
				uint32_t *ret)
{
	if (unlikely(entry->frame->id >= state->frames.count))
		return false;
	const struct remembered_frame *remembered = &state->frames.items[entry->frame->id];

	*ret = remembered->number;
	return remembered->holds_at_any_address ||
	       (remembered->is_known && remembered->address == entry->address);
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
		if (unlikely(!recall_frame(state, &stack.entries[i], &numbered->frames[i])))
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
	return detail & FRAMES_BY_PLACEMENT && !is_whole_function(frame, detail);
}

ALWAYS_INLINE struct frame_identity identity_of(struct stack_entry entry, unsigned detail)
{
	const struct frame *frame = entry.frame;

	return (struct frame_identity){
		.module = frame->module,
		.inlined_name = frame->is_inlined ? frame->symbol->name.raw : TEXT(""),
		.place = is_whole_function(frame, detail) ? frame->symbol->start : frame->address,
		.placement = placement_matters(frame, detail) ? entry.address : 0,
		.is_named = frame->symbol,
		.is_kernel = frame->is_kernel,
	};
}

static bool frame_matches(const void *number, const void *key)
{
	const struct frame_query *query = key;
	const struct frame_identity *a = &query->identity;
	struct frame_identity b = identity_of(query->table->frames.items[*(const uint32_t *)number],
					      query->table->numbering->detail);

	return a->module == b.module && a->place == b.place && a->placement == b.placement &&
	       a->is_named == b.is_named && a->is_kernel == b.is_kernel &&
	       text_equal(a->inlined_name, b.inlined_name);
}

static uint64_t hash_frame(struct frame_identity identity)
{
	return hash_combine(hash_combine((uintptr_t)identity.module, identity.place),
			    identity.placement + identity.inlined_name.length);
}

static uint32_t intern_frame(struct stack_table *table, struct stack_entry entry, uint64_t hash)
{
	struct stack_numbering *numbering = table->numbering;
	struct frame_query query = { table, identity_of(entry, numbering->detail) };
	uint32_t *number = table_find(&numbering->frames, hash, frame_matches, &query);

	if (!number) {
		number = ARENA_NEW(&numbering->arena, uint32_t);
		*number = (uint32_t)table->frames.count;
		table_add(&numbering->frames, hash, number);
		vector_push(&table->frames, entry);
	}
	return *number;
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
		if (recall_frame(state, &request->entry, request->ret))
			continue;
		request->hash = hash_frame(identity_of(request->entry, numbering->detail));
		table_prefetch_slot(&numbering->frames, request->hash);
		state->frame_requests.items[unknown++] = *request;
	}
	state->frame_requests.count = unknown;
	vector_each(request, &state->frame_requests) {
		const struct frame *frame = request->entry.frame;

		*request->ret = intern_frame(table, request->entry, request->hash);
		*vector_slot(&state->frames, frame->id) = (struct remembered_frame){
			.address = request->entry.address,
			.number = *request->ret,
			.is_known = true,
			.holds_at_any_address = !placement_matters(frame, numbering->detail),
		};
	}
	state->frame_requests.count = 0;
}

void stack_table_commit(struct stack_table *table, struct worker *worker)
{
	struct worker_state *state = &table->numbering->workers[worker->index];

	commit_frames(table, state);
	vector_each(request, &state->stack_requests) {
		if (!request->has_hash)
			request->hash = hash_stack(request->stack);
		table_prefetch_slot(&table->numbering->stacks, request->hash);
	}
	vector_each(request, &state->stack_requests)
		*request->ret = intern_stack(table, request);
	state->stack_requests.count = 0;
}
