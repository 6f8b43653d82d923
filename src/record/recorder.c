#include "record/recorder.h"

#include <linux/perf_event.h>
#include <sys/resource.h>
#include <sys/utsname.h>

#include "base/clock.h"
#include "record/build_id_cache.h"
#include "record/description.h"
#include "record/opening.h"
#include "record/ptt.h"
#include "record/recording_file.h"
#include "record/rings.h"
#include "record/snapshot.h"
#include "record/summary.h"
#include "record/waiting.h"
#include "record/workload.h"

// Both are such that a record is on the disk within about a second.
#define DRAIN_INTERVAL_MS 250
#define SYNC_INTERVAL_MS 500

struct recorder {
	const struct record_options *options;
	struct host host;
	struct waiter waiter;
	struct workload workload;
	struct target target;
	struct plan plan;
	struct rings rings;
	struct binaries binaries;
	struct ledger ledger;
	struct recording_file file;
	struct perf_writer *writer;
	struct buffer records;     // on their way to the writer
	size_t described_binaries; // how many of them the writer got before it started
};

static void recorder_deinit(struct recorder *recorder)
{
	perf_writer_destroy(recorder->writer);
	recording_file_close(&recorder->file);
	waiter_deinit(&recorder->waiter);
	workload_stop(&recorder->workload);
	rings_deinit(&recorder->rings);
	ledger_deinit(&recorder->ledger);
	binaries_deinit(&recorder->binaries);
	event_list_deinit(&recorder->plan.events);
	target_deinit(&recorder->target);
	buffer_deinit(&recorder->records);
	arena_deinit(&recorder->host.arena);
}

// Each event takes a descriptor for each CPU and thread. The command keeps the limit it had.
static void raise_descriptor_limit(void)
{
	struct rlimit limit;

	if (!getrlimit(RLIMIT_NOFILE, &limit))
		setrlimit(RLIMIT_NOFILE, &(struct rlimit){ limit.rlim_max, limit.rlim_max });
}

// All that can be refused, before any file is touched.
static struct error *prepare(struct recorder *recorder)
{
	const struct record_options *options = recorder->options;
	struct plan *plan = &recorder->plan;
	struct utsname system;

	TRY(waiter_init(&recorder->waiter));
	if (options->command)
		TRY(workload_prepare(&recorder->workload, options->command,
				     &recorder->waiter.earlier_mask,
				     !strcmp(options->output_path, "-")));
	raise_descriptor_limit();
	uname(&system);
	TRY(target_find(&recorder->target, &recorder->host, options, recorder->workload.pid));
	TRY(plan_create(plan, &recorder->host, arch_by_name(text_of(system.machine)), options,
			&recorder->target));
	TRY(events_open(&plan->events, &recorder->host, options, &recorder->target));
	TRY(rings_map(&recorder->rings, &recorder->host, options, plan));
	waiter_watch(&recorder->waiter, plan->tracker); // it is on every ring
	ledger_init(&recorder->ledger, &plan->events,
		    options->no_build_ids ? NULL : &recorder->binaries);
	return NULL;
}

// A group's members follow their leader.
static void switch_event(const struct recorder *recorder, const struct recorded_event *event,
			 unsigned long request)
{
	const struct kernel_calls *kernel = recorder->options->kernel;

	vector_each(instance, &event->instances)
		if (!event->is_member && instance->descriptor >= 0)
			kernel->control(kernel->context, instance->descriptor, request, 0);
}

static void switch_events(const struct recorder *recorder, unsigned long request)
{
	vector_each(event, &recorder->plan.events)
		switch_event(recorder, event, request);
}

static struct error *write_records(struct recorder *recorder)
{
	ledger_enter(&recorder->ledger, &recorder->records);
	struct bytes records = buffer_as_bytes(&recorder->records);

	recorder->records.length = 0;
	return perf_writer_records(recorder->writer, records);
}

static bool sees_kernel(const struct event_list *events)
{
	vector_each(event, events)
		if (!attr_flag(&event->attr, ATTR_EXCLUDE_KERNEL))
			return true;
	return false;
}

static struct error *describe_binaries(struct recorder *recorder)
{
	const struct binaries *binaries = &recorder->binaries;

	for (; recorder->described_binaries < binaries->all.count; recorder->described_binaries++) {
		const struct binary *binary = binaries->all.items[recorder->described_binaries];

		if (binary->matters && !recorder->options->no_build_ids)
			TRY(perf_writer_add_binary(recorder->writer, &binary->recorded));
	}
	return NULL;
}

// Everything that a reader needs is written before the first sample is taken.
static struct error *write_beginning(struct recorder *recorder)
{
	const struct record_options *options = recorder->options;
	const struct plan *plan = &recorder->plan;
	const struct snapshot snapshot = { &recorder->host, plan->events.items->attr.sample_type,
					   &recorder->records };

	TRY(perf_writer_create(
		&(struct perf_writer_options){ .output = &recorder->file.output,
					       .big_endian = HOST_BIG_ENDIAN,
					       .word_size = sizeof(long),
					       .is_pipe = recorder->file.is_pipe,
					       .is_durable = recorder->file.is_regular,
					       .compression_level = options->compression_level },
		&recorder->writer));
	TRY(describe_recording(recorder->writer, &recorder->host, options, &recorder->target,
			       plan));
	if (plan->aux)
		TRY(ptt_describe(plan->aux, &recorder->records));
	if (sees_kernel(&plan->events))
		TRY(snapshot_kernel(&snapshot, options, &recorder->binaries));
	TRY(describe_binaries(recorder));
	TRY(perf_writer_start(recorder->writer));
	// Tracking starts first, so that what changes during the snapshot is not missed.
	if (recorder->target.kind != TARGET_COMMAND)
		switch_event(recorder, plan->tracker, PERF_EVENT_IOC_ENABLE);
	TRY(snapshot_threads(&snapshot, &recorder->target,
			     attr_flag(&plan->tracker->attr, ATTR_MMAP_DATA)));
	return write_records(recorder);
}

static struct error *start(struct recorder *recorder)
{
	TRY(write_beginning(recorder));
	if (recorder->target.kind != TARGET_COMMAND) // a command's events start when it calls exec
		switch_events(recorder, PERF_EVENT_IOC_ENABLE);
	return recorder->options->command ? workload_start(&recorder->workload) : NULL;
}

static struct error *drain_aux(struct recorder *recorder, struct cpu_ring *ring)
{
	struct buffer *data = &recorder->records;
	struct auxtrace_record chunk = { .index = (uint32_t)ring->cpu,
					 .tid = -1,
					 .cpu = ring->cpu };

	chunk.offset = ring_take_aux(&ring->ring, data);
	if (!data->length)
		return NULL;
	buffer_repeat(data, '\0', (ptrdiff_t)(-data->length % 8));
	TRY(perf_writer_aux(recorder->writer, chunk, buffer_as_bytes(data)));
	data->length = 0;
	return NULL;
}

static struct error *drain(struct recorder *recorder)
{
	uint64_t earlier_size = perf_writer_size(recorder->writer);

	vector_each(ring, &recorder->rings) {
		uint64_t earlier_losses = recorder->ledger.lost_records;

		if (!ring->owner)
			continue;
		ring_take_records(&ring->ring, &recorder->records);
		TRY(write_records(recorder));
		ring->reported_losses += recorder->ledger.lost_records - earlier_losses;
		if (ring->ring.aux.data)
			TRY(drain_aux(recorder, ring));
	}
	return perf_writer_size(recorder->writer) > earlier_size
		       ? perf_writer_end_round(recorder->writer)
		       : NULL;
}

static bool should_stop(struct recorder *recorder)
{
	return recorder->waiter.was_told_to_stop || workload_has_ended(&recorder->workload) ||
	       (recorder->target.kind == TARGET_THREADS && !recorder->waiter.live_count);
}

static struct error *capture(struct recorder *recorder)
{
	uint64_t last_sync = milliseconds_now();

	while (!should_stop(recorder)) {
		waiter_wait(&recorder->waiter, DRAIN_INTERVAL_MS);
		TRY(drain(recorder));
		if (milliseconds_now() - last_sync >= SYNC_INTERVAL_MS) {
			last_sync = milliseconds_now();
			recording_file_sync(&recorder->file);
		}
	}
	switch_events(recorder, PERF_EVENT_IOC_DISABLE);
	return drain(recorder);
}

// The kernel reports a loss with the next record that fits, and after the last there is none.
static struct error *write_final_losses(struct recorder *recorder)
{
	const struct event_list *events = &recorder->plan.events;

	vector_each(ring, &recorder->rings) {
		uint64_t total = ring->owner ? count_losses(events, ring->cpu) : 0;
		struct perf_record loss = {
			.type = RECORD_LOST,
			.body.lost.count = total - ring->reported_losses,
			.trailer_parts = events->items->attr.sample_type,
			.trailer = { .pid = -1,
				     .tid = -1,
				     .cpu = ring->cpu,
				     .time = recorder->ledger.last_time },
		};

		if (total > ring->reported_losses)
			TRY(perf_record_append(&recorder->records, HOST_BIG_ENDIAN, &loss));
	}
	return write_records(recorder);
}

// A recording is whole without the cache, so a failure here is only a warning.
static void cache_binaries(const struct recorder *recorder)
{
	const struct record_options *options = recorder->options;
	struct error *error = NULL;

	vector_each(binary, &recorder->binaries.all)
		if (!error && (*binary)->matters && !(*binary)->recorded.is_kernel)
			error = build_id_cache_add(options->build_id_cache, &(*binary)->recorded);
	if (error)
		diagnose(options->diagnostics, "%s; -N leaves the build-id cache alone",
			 error->message);
	error_destroy(error);
}

static struct error *finish(struct recorder *recorder)
{
	const struct ledger *ledger = &recorder->ledger;

	TRY(write_final_losses(recorder));
	binaries_settle(&recorder->binaries);
	TRY(describe_binaries(recorder));
	if (ledger->sample_count)
		perf_writer_set_sample_times(recorder->writer, ledger->first_time,
					     ledger->last_time);
	TRY(perf_writer_finish(recorder->writer));
	if (recorder->options->build_id_cache)
		cache_binaries(recorder);
	summarise(recorder->options, ledger, perf_writer_size(recorder->writer));
	return NULL;
}

static struct error *run(struct recorder *recorder)
{
	TRY(prepare(recorder));
	TRY(recording_file_open(&recorder->file, recorder->options->output_path));
	struct error *error = start(recorder);

	if (error) {
		recording_file_discard(&recorder->file);
		return error;
	}
	error = capture(recorder);
	error = error ? error : finish(recorder);
	if (error && recorder->file.is_regular)
		diagnose(recorder->options->diagnostics,
			 "%s: unfinished, but what it has can be read; "
			 "\"crosstrace convert --to perf\" makes it whole",
			 recorder->options->output_path);
	return error;
}

struct error *record(const struct record_options *options, int *exit_status)
{
	struct recorder recorder = { .options = options,
				     .host.root = options->root,
				     .binaries.host = &recorder.host };
	struct error *error = run(&recorder);

	recorder_deinit(&recorder);
	*exit_status = recorder.workload.status;
	return error;
}
