#include "pipeline/crew.h"

#include "pipeline/turnstile.h"

struct crew {
	const struct work *work;
	atomic_size_t next_ticket;
	atomic_bool has_failed;

	struct turnstile reading; // guards the next four
	bool is_read;
	bool has_sample;
	uint64_t first_time, latest_time;

	struct turnstile committing; // guards the error
	struct error *error;
};

struct member {
	struct crew *crew;
	struct worker *worker;
	pthread_t thread;
};

static void note_times(struct crew *crew, struct batch *batch)
{
	batch->has_earlier_sample = crew->has_sample;
	batch->previous_time = crew->latest_time;
	batch_each(event, batch) {
		if (event->cls->kind != EVENT_SAMPLE || !(event->has & HAS_TIME))
			continue;
		if (!crew->has_sample)
			crew->first_time = event->time;
		crew->has_sample = true;
		crew->latest_time = event->time;
	}
	batch->first_time = crew->first_time;
}

static void report_progress(const struct work *work)
{
	uint64_t done = 0, total = 0;

	for (size_t i = 0; i < work->feeds->count; i++) {
		done += work->feeds->items[i].source->bytes_read;
		total += work->feeds->items[i].source->bytes_total;
	}
	work->options->on_progress(work->options->context, done, total);
}

// Sets `*has_batch` unless the input has ended or the run has failed.
static struct error *read_batch(struct crew *crew, struct worker *worker, struct batch *batch,
				bool *has_batch)
{
	const struct work *work = crew->work;

	if (crew->is_read || atomic_load(&crew->has_failed))
		return NULL;
	struct error *error = feeds_read(work->feeds, batch);

	crew->is_read = error || !batch->count;
	*has_batch = !crew->is_read;
	if (*has_batch && work->sink->needs_earlier_times) {
		filter_select(work->filter, work->sink->kinds, worker, batch);
		note_times(crew, batch);
	}
	if (work->options->on_progress)
		report_progress(work);
	return error;
}

// Follows a call to the sink by writing what that left in the worker's buffer.
static struct error *then_write(struct error *error, struct sink *sink, struct worker *worker)
{
	return error || !sink->output ? error : output_flush(sink->output, &worker->out);
}

// Follows up the worker's last batch, and takes the next through its three steps. False when there
// was none.
static bool take_turn(struct crew *crew, struct worker *worker, struct batch *batch)
{
	struct sink *sink = crew->work->sink;
	struct error *error = sink->follow_up ? sink->follow_up(sink, worker) : NULL;
	size_t ticket = atomic_fetch_add(&crew->next_ticket, 1);
	bool has_batch = false;

	batch_clear(batch);
	batch->number = ticket;
	turnstile_enter(&crew->reading, ticket);
	if (!error)
		error = read_batch(crew, worker, batch, &has_batch);
	turnstile_leave(&crew->reading);

	if (has_batch && !sink->needs_earlier_times)
		filter_select(crew->work->filter, sink->kinds, worker, batch);
	if (has_batch && sink->process)
		sink->process(sink, worker, batch);

	turnstile_enter(&crew->committing, ticket);
	if (has_batch && !crew->error)
		error = then_write(sink->commit ? sink->commit(sink, worker, batch) : NULL, sink,
				   worker);
	if (error) {
		crew->error = error_first(crew->error, error);
		atomic_store(&crew->has_failed, true);
	}
	turnstile_leave(&crew->committing);
	arena_reset(&worker->scratch);
	return has_batch;
}

static void *take_turns(void *argument)
{
	struct member *member = argument;
	AUTO_FREE struct batch *batch = NEW(struct batch);

	while (take_turn(member->crew, member->worker, batch))
		continue;
	arena_deinit(&batch->arena);
	return NULL;
}

static struct error *run_members(const struct work *work)
{
	struct crew crew = { .work = work };
	struct member members[MAX_WORKERS] = { { .crew = &crew, .worker = work->workers[0] } };
	unsigned started = 1;

	turnstile_init(&crew.reading);
	turnstile_init(&crew.committing);
	// If the system refuses a thread, the others do its share.
	for (; started < work->worker_count; started++) {
		members[started] =
			(struct member){ .crew = &crew, .worker = work->workers[started] };
		if (pthread_create(&members[started].thread, NULL, take_turns, &members[started]))
			break;
	}
	take_turns(&members[0]);
	for (unsigned i = 1; i < started; i++)
		pthread_join(members[i].thread, NULL);
	turnstile_deinit(&crew.reading);
	turnstile_deinit(&crew.committing);
	return crew.error;
}

struct error *crew_run(const struct work *work)
{
	struct sink *sink = work->sink;
	struct worker *first = work->workers[0];

	if (sink->start)
		TRY(then_write(sink->start(sink, first), sink, first));
	TRY(run_members(work));
	return sink->finish ? then_write(sink->finish(sink, first), sink, first) : NULL;
}
