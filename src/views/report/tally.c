// Workers resolve, unwind and read the keys of their batches side by side, into drafts. The commit
// then needs only one look-up for each.
#include "views/report/tally.h"
#include "formats/perf/reader.h"

struct draft {
	const struct event *event;
	struct tally *tally; // NULL if the event is no sample
};

struct tally_worker {
	VECTOR(struct draft) drafts;
	struct names names;
	struct buffer text;
	VECTOR(struct stack_entry) named_entries;
	struct branch_statistics branches; // of one batch
};

void tallies_init(struct tallies *tallies, const struct layout *layout, struct filter *filter)
{
	bool by_address = layout->traits & KEY_EXACT_ADDRESS ||
			  (layout->with_graph && layout->options->graph.key != GRAPH_BY_FUNCTION);
	// Only a sample's own address is always shown relative to its module.
	bool by_placement =
		layout->with_children || layout->with_graph || layout->mode != REPORT_SAMPLES;

	*tallies = (struct tallies){ .layout = layout, .filter = filter, .arena.is_index = true };
	stack_table_init(&tallies->table, (by_address ? FRAMES_BY_ADDRESS : 0U) |
						  (by_placement ? FRAMES_BY_PLACEMENT : 0U));
}

static void tally_worker_deinit(struct tally_worker *state)
{
	vector_deinit(&state->drafts);
	names_deinit(&state->names);
	buffer_deinit(&state->text);
	vector_deinit(&state->named_entries);
}

void tallies_deinit(struct tallies *tallies)
{
	per_worker_deinit(&tallies->workers, tally_worker_deinit);
	vector_deinit(&tallies->list);
	vector_deinit(&tallies->first_by_stack);
	vector_deinit(&tallies->first_by_frame);
	stack_table_deinit(&tallies->table);
	table_deinit(&tallies->by_identity);
	table_deinit(&tallies->threads);
	names_deinit(&tallies->comms);
	arena_deinit(&tallies->arena);
}

static size_t size_of_tally(const struct layout *layout)
{
	return sizeof(struct tally) + layout->readers.count * sizeof(union word);
}

ALWAYS_INLINE struct tally *draft_tally(struct tallies *tallies, const struct sighting *sighting,
					uint64_t period, bool is_hidden)
{
	const struct layout *layout = tallies->layout;
	struct worker *worker = sighting->worker;
	struct tally *tally = arena_take(&worker->scratch, size_of_tally(layout));

	*tally = (struct tally){
		.period = period,
		.cls = sighting->event->cls,
		.own_frame = NO_FRAME,
		.other_frame = NO_FRAME,
		.stack = EMPTY_STACK,
		.mode = sighting->event->mode <= MODE_GUEST_USER ? sighting->event->mode
								 : MODE_UNKNOWN,
		.is_hidden = is_hidden,
	};
	for (size_t i = 0; i < layout->readers.count; i++) {
		const struct column *column = layout->readers.items[i];

		tally->words[i] =
			is_hidden ? (union word){ 0 } : column->key->read(sighting, column);
	}
	vector_push(&tallies->workers.items[worker->index]->drafts,
		    (struct draft){ sighting->event, .tally = tally });
	return tally;
}

static struct stack_entry locate(const struct sighting *sighting, enum cpu_mode mode,
				 uint64_t address)
{
	return (struct stack_entry){ address, resolve(sighting->worker->resolver,
						      sighting->event->task, mode, address) };
}

// A branch does not say on which side of the kernel's boundary its ends are.
static struct stack_entry locate_branch_end(const struct sighting *sighting, uint64_t address)
{
	struct stack_entry entry = locate(sighting, MODE_USER, address);

	return entry.frame->module ? entry : locate(sighting, MODE_KERNEL, address);
}

static void draft_branches(struct tallies *tallies, struct sighting *sighting, bool is_hidden)
{
	const struct branch_stack *branches = &sighting->sample->branches;
	struct worker *worker = sighting->worker;

	for (size_t i = 0; i < branch_count(branches); i++) {
		sighting->branch = branch_at(branches, i);
		struct stack_entry from = locate_branch_end(sighting, sighting->branch.from);
		struct stack_entry to = locate_branch_end(sighting, sighting->branch.to);

		if (sighting->options->hide_unresolved && !(from.frame->symbol && to.frame->symbol))
			continue;
		struct tally *tally = draft_tally(tallies, sighting, 1, is_hidden);

		branch_statistics_count(&tallies->workers.items[worker->index]->branches,
					&sighting->branch);
		stack_table_number_frame(&tallies->table, worker, from, &tally->other_frame);
		stack_table_number_frame(&tallies->table, worker, to, &tally->own_frame);
	}
}

static struct stack without_unnamed(struct tally_worker *state, struct stack stack)
{
	state->named_entries.count = 0;
	for (size_t i = 0; i < stack.depth; i++)
		if (stack.entries[i].frame->symbol)
			vector_push(&state->named_entries, stack.entries[i]);
	return (struct stack){ state->named_entries.items, state->named_entries.count };
}

static struct stack shown_stack(struct tallies *tallies, struct worker *worker,
				const struct event *event)
{
	const struct report_options *options = tallies->layout->options;
	struct stack_options limits = options->stack;

	// As in perf, the depth of a recorded chain counts from the end that is shown first.
	bool from_outermost =
		tallies->layout->callers_first && !(event->cls->sample_parts & SAMPLE_STACK_USER);

	if (from_outermost)
		limits.max_depth = UINT16_MAX;
	struct stack stack = unwind(worker->unwinder, event, &limits);

	if (from_outermost && stack.depth > options->stack.max_depth) {
		stack.entries += stack.depth - options->stack.max_depth;
		stack.depth = options->stack.max_depth;
	}
	return options->hide_unresolved
		       ? without_unnamed(tallies->workers.items[worker->index], stack)
		       : stack;
}

static void draft_sample(struct tallies *tallies, struct sighting *sighting)
{
	const struct layout *layout = tallies->layout;
	const struct event *event = sighting->event;
	struct worker *worker = sighting->worker;
	struct stack_entry own = { 0 };

	if (layout->traits & KEY_OWN_FRAME || layout->options->hide_unresolved) {
		own = locate(sighting, event->mode, event->ip);
		if (layout->options->hide_unresolved && !own.frame->symbol)
			return;
	}
	bool is_hidden = tallies->filter && !filter_accepts(tallies->filter, worker, event);

	if (layout->mode == REPORT_BRANCHES) {
		draft_branches(tallies, sighting, is_hidden);
		return;
	}
	uint64_t period =
		layout->mode == REPORT_MEMORY ? MAX(access_cost(sighting), 1) : event->period;
	struct tally *tally = draft_tally(tallies, sighting, period, is_hidden);

	if (is_hidden)
		return;
	if (own.frame && event->has & HAS_IP)
		stack_table_number_frame(&tallies->table, worker, own, &tally->own_frame);
	if (layout->traits & KEY_OTHER_FRAME)
		stack_table_number_frame(&tallies->table, worker,
					 locate(sighting, event->mode, sighting->sample->address),
					 &tally->other_frame);
	if ((layout->with_children || layout->with_graph) && event->has & HAS_CHAIN)
		stack_table_number_stack(&tallies->table, worker,
					 shown_stack(tallies, worker, event), &tally->stack);
}

void tallies_process(struct tallies *tallies, struct worker *worker, const struct batch *batch)
{
	const struct layout *layout = tallies->layout;
	bool reads_samples = layout->traits & KEY_READS_SAMPLE || layout->mode != REPORT_SAMPLES;

	struct tally_worker *state = per_worker_get(&tallies->workers, worker);
	struct sample sample = { 0 };
	struct sighting sighting = {
		.options = layout->options,
		.sample = &sample,
		.worker = worker,
		.names = &state->names,
		.text = &state->text,
	};

	batch_each(event, batch) {
		if (event->cls->kind != EVENT_SAMPLE) {
			vector_push(&state->drafts, (struct draft){ .event = event });
			continue;
		}
		if (event->has & HAS_CHAIN)
			resolver_look_ahead(worker->resolver, batch, event);
		if (reads_samples)
			event_read_sample(event, &sample);
		sighting.event = event;
		draft_sample(tallies, &sighting);
	}
}

static uint64_t thread_key(const struct event *event, int32_t tid)
{
	return (uint64_t)event->cls->trace->index << 32 | (uint32_t)tid;
}

static struct tallied_thread *thread_of(struct tallies *tallies, const struct event *event)
{
	uint64_t key = thread_key(event, event->task->tid);
	struct tallied_thread *thread = table_get(&tallies->threads, key);

	if (!thread) {
		thread = ARENA_NEW(&tallies->arena, struct tallied_thread);
		table_put(&tallies->threads, key, thread);
	}
	thread->last_comm = event->task->comm;
	return thread;
}

static void follow_thread(struct tallies *tallies, const struct event *event)
{
	uint64_t key = thread_key(event, event->task_change->tid);
	struct tallied_thread *thread = table_get(&tallies->threads, key);

	if (event->cls->kind == EVENT_FORK)
		table_remove(&tallies->threads, key);
	else if (thread)
		thread->last_comm = names_intern(&tallies->comms, event->task_change->comm);
}

struct tally_query {
	const struct tally *tally;
	size_t word_count;
};

static bool tally_matches(const void *item, const void *key)
{
	const struct tally_query *query = key;
	const struct tally *a = item, *b = query->tally;

	for (size_t i = 0; i < query->word_count; i++)
		if (a->words[i].number != b->words[i].number)
			return false;
	return a->own_frame == b->own_frame && a->stack == b->stack &&
	       a->other_frame == b->other_frame && a->cls == b->cls && a->mode == b->mode &&
	       a->is_hidden == b->is_hidden;
}

static uint64_t hash_tally(const struct tally *tally, size_t word_count)
{
	uint64_t hash = hash_combine((uint64_t)tally->other_frame << 32 | tally->cls->index,
				     (uint64_t)tally->stack << 32 | tally->own_frame);

	for (size_t i = 0; i < word_count; i++)
		hash = hash_combine(hash, tally->words[i].number);
	return hash;
}

static struct tally *add_tally(struct tallies *tallies, const struct draft *draft)
{
	struct tally *tally =
		arena_copy(&tallies->arena, draft->tally, size_of_tally(tallies->layout));

	tally->period = 0;
	tally->thread = thread_of(tallies, draft->event);
	vector_push(&tallies->list, tally);
	return tally;
}

ALWAYS_INLINE struct tally **first_tally_like(struct tallies *tallies, const struct tally *sample)
{
	if (sample->stack != EMPTY_STACK)
		return vector_slot(&tallies->first_by_stack, sample->stack);
	return vector_slot(&tallies->first_by_frame, (uint32_t)(sample->own_frame + 1));
}

static struct tally *find_tally(struct tallies *tallies, const struct draft *draft)
{
	struct tally_query query = { draft->tally, tallies->layout->readers.count };
	struct tally **first = first_tally_like(tallies, draft->tally);

	if (!*first)
		return *first = add_tally(tallies, draft);
	if (tally_matches(*first, &query))
		return *first;
	uint64_t hash = hash_tally(draft->tally, query.word_count);
	struct tally *tally = table_find(&tallies->by_identity, hash, tally_matches, &query);

	if (!tally)
		table_add(&tallies->by_identity, hash, tally = add_tally(tallies, draft));
	return tally;
}

static void count_sample(struct tallies *tallies, const struct draft *draft)
{
	struct tally *tally = find_tally(tallies, draft);

	tally->samples++;
	tally->period += draft->tally->period;
}

void tallies_commit(struct tallies *tallies, struct worker *worker)
{
	struct tally_worker *state = tallies->workers.items[worker->index];

	stack_table_commit(&tallies->table, worker);
	vector_each(draft, &state->drafts)
		if (draft->tally)
			prefetch_object(*first_tally_like(tallies, draft->tally));
	vector_each(draft, &state->drafts) {
		const struct event *event = draft->event;

		if (draft->tally)
			count_sample(tallies, draft);
		else if (event->cls->kind != EVENT_LOST)
			follow_thread(tallies, event);
		else if (!is_perf_data(event->cls->trace))
			tallies->lost_events += event->lost;
	}
	state->drafts.count = 0;
	branch_statistics_move(&tallies->branches, &state->branches);
}
