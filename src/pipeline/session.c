#include "pipeline/session.h"

#include <sched.h>

#include "pipeline/crew.h"
#include "pipeline/workers.h"
#include "unwind/stack.h"

// Past this, the one thread that reads cannot keep the others busy.
#define MOST_DEFAULT_WORKERS 8

// The kinds that the tracker needs, whatever the sink wants.
#define TRACKED_KINDS (KIND(EVENT_MAPPING) | KIND(EVENT_COMM) | KIND(EVENT_FORK) | KIND(EVENT_EXIT))

struct session {
	struct session_options options;
	struct catalog catalog;
	struct feeds feeds;
	struct filter *filter;
	bool is_filter_taken;
	struct worker *workers[MAX_WORKERS];
};

static struct error *open_inputs(struct session *session)
{
	const struct session_options *options = &session->options;
	struct feeds *feeds = &session->feeds;

	TRY(symbol_options_check(&options->symbols, &session->catalog.diagnostics));
	feeds->items = allocate(options->input_count, sizeof(*feeds->items));
	feeds->count = options->input_count;
	for (size_t i = 0; i < feeds->count; i++)
		TRY(feed_open(&feeds->items[i], options->inputs[i].path, options,
			      &session->catalog));
	TRY(feeds_relate_clocks(feeds, options->inputs));
	return filter_create(&options->filter, &session->catalog, &session->filter);
}

struct error *session_open(const struct session_options *options, struct session **ret)
{
	struct session *session = NEW(struct session);

	session->options = *options;
	session->catalog.diagnostics.listener = options->on_message;
	session->catalog.diagnostics.context = options->context;
	struct error *error = open_inputs(session);

	if (error)
		session_close(session);
	else
		*ret = session;
	return error;
}

void session_close(struct session *session)
{
	if (!session)
		return;
	if (session->options.on_close)
		session->options.on_close(session->options.context, &session->catalog);
	for (size_t i = 0; i < MAX_WORKERS; i++)
		worker_destroy(session->workers[i]);
	filter_destroy(session->filter);
	for (size_t i = 0; i < session->feeds.count; i++)
		feed_deinit(&session->feeds.items[i]);
	free(session->feeds.items);
	vector_deinit(&session->feeds.by_time);
	catalog_deinit(&session->catalog);
	free(session);
}

struct catalog *session_catalog(struct session *session)
{
	return &session->catalog;
}

struct source *session_source(struct session *session, size_t input)
{
	return session->feeds.items[input].source;
}

struct modules *session_modules(struct session *session, size_t input)
{
	return session->feeds.items[input].modules;
}

struct filter *session_take_filter(struct session *session)
{
	session->is_filter_taken = true;
	return session->filter;
}

static void want_kinds(struct session *session, unsigned kinds)
{
	for (size_t i = 0; i < session->feeds.count; i++)
		session->feeds.items[i].source->wanted_kinds = kinds | TRACKED_KINDS;
}

static unsigned count_workers(const struct session_options *options)
{
	cpu_set_t cpus;

	if (options->thread_count)
		return MIN(options->thread_count, MAX_WORKERS);
	if (sched_getaffinity(0, sizeof(cpus), &cpus)) // more CPUs than the set holds
		return MOST_DEFAULT_WORKERS;
	return (unsigned)MIN(CPU_COUNT(&cpus), MOST_DEFAULT_WORKERS);
}

struct error *session_run(struct session *session, struct sink *sink)
{
	struct work work = { &session->feeds,
			     session->is_filter_taken ? NULL : session->filter,
			     sink,
			     &session->options,
			     session->workers,
			     count_workers(&session->options) };
	struct unwinder *unwinders[MAX_WORKERS];

	want_kinds(session,
		   sink->keeps_aux_undecoded ? sink->kinds & ~KIND(EVENT_SAMPLE) : sink->kinds);
	// A filter may look at tasks, and merging needs each input in order.
	if (!work.filter && session->feeds.count == 1)
		session_source(session, 0)->order = sink->order;
	for (unsigned i = 0; i < work.worker_count; i++) {
		session->workers[i] = worker_create(i);
		if (sink->merges_nameless)
			resolver_merge_nameless(session->workers[i]->resolver);
		unwinders[i] = session->workers[i]->unwinder;
	}
	TRY(crew_run(&work));
	filter_advise(session->filter, &session->catalog.diagnostics);
	unwinders_advise(unwinders, work.worker_count, &session->catalog.diagnostics);
	return NULL;
}

struct worker *session_worker(struct session *session)
{
	if (!session->workers[0]) {
		session->workers[0] = worker_create(0);
		resolver_merge_nameless(session->workers[0]->resolver);
	}
	return session->workers[0];
}

struct error *session_read(struct session *session, unsigned kinds, struct batch *batch)
{
	want_kinds(session, kinds);
	for (bool has_more = true; has_more; has_more &= !batch->count) {
		batch_clear(batch);
		TRY(feeds_read(&session->feeds, batch));
		has_more = batch->count;
		filter_select(session->filter, kinds, session_worker(session), batch);
	}
	return NULL;
}
