// The sink: it hands each batch to the summary, the stack table, the timeline, the gaps and the
// PCIe counts.
#include "views/page/page.h"

#include "event/per_worker.h"
#include "views/page/findings.h"
#include "views/page/payload.h"
#include "views/timeline/timeline.h"

// A worker's batch, from `process` to `commit`.
struct work_in_hand {
	const struct batch *chosen;
	struct batch filtered;
	uint32_t stacks[BATCH_CAPACITY];
};

struct page {
	struct sink sink;
	struct timeline_listener listener;
	struct timeline *timeline;
	struct filter *filter;
	struct findings findings;
	struct table contexts;
	struct arena arena;
	PER_WORKER(struct work_in_hand) in_hand;
};

static struct page *page_of(struct sink *sink)
{
	return CONTAINER_OF(sink, struct page, sink);
}

static bool context_matches(const void *first, const void *second)
{
	const struct context *a = first, *b = second;

	return a->cls == b->cls && a->comm == b->comm && a->tid == b->tid && a->cpu == b->cpu &&
	       a->trace == b->trace && a->has_time == b->has_time;
}

static uint64_t key_of(struct page *page, struct context key, uint32_t stack)
{
	uint64_t hash = hash_combine((uintptr_t)key.comm * 3 + (uintptr_t)key.cls,
				     (uint64_t)key.cpu << 32 | (uint32_t)key.tid);
	struct context *context = table_find(&page->contexts, hash, context_matches, &key);

	if (!context) {
		key.number = (uint32_t)page->contexts.count;
		context = arena_copy(&page->arena, &key, sizeof(key));
		table_add(&page->contexts, hash, context);
		vector_push(&page->findings.contexts, context);
	}
	return (uint64_t)context->number << 32 | stack;
}

static int64_t since_origin(struct findings *findings, uint64_t time)
{
	if (unlikely(!findings->has_origin)) {
		findings->origin = time;
		findings->has_origin = true;
	}
	return (int64_t)(time - findings->origin);
}

static void add_run(struct timeline_listener *listener, const struct run *run)
{
	struct page *page = CONTAINER_OF(listener, struct page, listener);
	const struct timeline_thread *thread = run->thread;
	struct context context = { .trace = thread->trace,
				   .comm = thread->comm,
				   .tid = thread->tid,
				   .cpu = run->cpu ? run->cpu->number : -1,
				   .has_time = true };

	if (thread->tid && run->end > run->start)
		bins_add(&page->findings.runs, key_of(page, context, EMPTY_STACK),
			 since_origin(&page->findings, run->start), run->end - run->start);
}

static void add_sample(struct page *page, const struct event *event, uint32_t stack)
{
	struct context context = { .trace = event->cls->trace,
				   .cls = event->cls,
				   .comm = event->task->comm,
				   .tid = event->tid,
				   .cpu = event->cpu,
				   .has_time = event->has & HAS_TIME };
	int64_t time = context.has_time ? since_origin(&page->findings, event->time) : 0;

	bins_add(&page->findings.samples, key_of(page, context, stack), time, event->period);
}

static void add_packets(struct findings *findings, const struct ptt_piece *piece)
{
	struct traffic **traffic = vector_slot(&findings->traffic, piece->trace->index);

	if (!*traffic)
		*traffic = NEW(struct traffic);
	traffic_add_piece(*traffic, piece, &(struct packet_filter){ 0 });
}

static const struct batch *filter_batch(struct filter *filter, struct worker *worker,
					const struct batch *batch, struct batch *filtered)
{
	if (!filter)
		return batch;
	filtered->count = 0;
	batch_each(event, batch)
		if (event->cls->kind != EVENT_SAMPLE || filter_accepts(filter, worker, event))
			filtered->events[filtered->count++] = *event;
	return filtered;
}

static void process(struct sink *sink, struct worker *worker, const struct batch *batch)
{
	static const struct stack_options options = { DEFAULT_MAX_STACK, .with_inlined = true };
	struct page *page = page_of(sink);
	struct work_in_hand *work = per_worker_get(&page->in_hand, worker);

	work->chosen = filter_batch(page->filter, worker, batch, &work->filtered);
	timeline_extract(page->timeline, worker, batch);
	summary_add(page->findings.summary, worker, work->chosen);
	batch_each(event, work->chosen)
		if (event->cls->kind == EVENT_SAMPLE)
			stack_table_number_stack(&page->findings.stacks, worker,
						 unwind(worker->unwinder, event, &options),
						 &work->stacks[event - work->chosen->events]);
}

static struct error *commit(struct sink *sink, struct worker *worker, const struct batch *batch)
{
	struct page *page = page_of(sink);
	const struct work_in_hand *work = per_worker_get(&page->in_hand, worker);

	stack_table_commit(&page->findings.stacks, worker);
	batch_each(event, work->chosen) {
		if (event->cls->kind == EVENT_SAMPLE)
			add_sample(page, event, work->stacks[event - work->chosen->events]);
		else if (event_is_ptt(event))
			add_packets(&page->findings, ptt_piece_of(event));
	}
	gaps_add(&page->findings.gaps, batch);
	timeline_apply(page->timeline, worker, batch);
	return NULL;
}

static struct error *finish(struct sink *sink, struct worker *worker)
{
	struct page *page = page_of(sink);
	AUTO_BUFFER payload = { 0 };

	timeline_finish(page->timeline);
	gaps_finish(&page->findings.gaps, page->findings.origin);
	findings_describe(&page->findings, &payload);
	return payload_embed(&payload, &worker->out);
}

static void destroy(struct sink *sink)
{
	struct page *page = page_of(sink);
	struct findings *findings = &page->findings;

	vector_each(traffic, &findings->traffic) {
		if (*traffic)
			traffic_deinit(*traffic);
		free(*traffic);
	}
	vector_deinit(&findings->traffic);
	vector_deinit(&findings->contexts);
	bins_deinit(&findings->samples);
	bins_deinit(&findings->runs);
	gaps_deinit(&findings->gaps);
	stack_table_deinit(&findings->stacks);
	summary_destroy(findings->summary);
	for (size_t i = 0; i < MAX_WORKERS; i++)
		free(page->in_hand.items[i]);
	timeline_destroy(page->timeline);
	table_deinit(&page->contexts);
	arena_deinit(&page->arena);
	free(page);
}

struct sink *page_sink_create(const struct catalog *catalog, struct filter *filter,
			      struct output *output)
{
	struct page *page = NEW(struct page);

	*page = (struct page){
		.sink = { TIMELINE_KINDS | KIND(EVENT_AUX), .output = output, .process = process,
			  .commit = commit, .finish = finish, .destroy = destroy },
		.listener.on_run = add_run,
		.timeline = timeline_create(catalog, filter, &page->listener),
		.filter = filter,
		.findings = { catalog, summary_create(catalog), .runs.weighs_time = true,
			      .gaps.rows.weighs_time = true },
	};
	stack_table_init(&page->findings.stacks, FRAMES_BY_FUNCTION);
	return &page->sink;
}
