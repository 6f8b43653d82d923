// --stats: how many records of each type and samples of each event. -D ends with it.
#include <inttypes.h>

#include "base/escape.h"
#include "formats/perf/record_text.h"
#include "views/perf_file/perf_file.h"

struct class_counts {
	uint64_t samples, lost;
};

struct record_stats {
	struct sink sink;
	const struct catalog *catalog;
	VECTOR(struct class_counts) by_class;
	struct dump_context dump;
	struct arena arena;
};

static struct error *start_dump(struct sink *sink UNUSED, struct worker *worker)
{
	buffer_string(
		&worker->out,
		"# To display the perf.data header info, please use --header/--header-only options.\n#\n");
	return NULL;
}

static void dump(struct sink *sink, struct worker *worker, const struct batch *batch)
{
	const struct record_stats *stats = CONTAINER_OF(sink, struct record_stats, sink);

	batch_each(event, batch)
		dump_event(worker, &stats->dump, event);
}

static void count_lost_samples(struct record_stats *stats, const struct event *event)
{
	const struct perf_event *owner =
		perf_file_of(event->cls->trace) ? perf_record_owner(event) : NULL;
	union record_body body;

	if (owner && perf_record_of(event, &body).type == RECORD_LOST_SAMPLES)
		vector_slot(&stats->by_class, owner->cls.index)->lost += body.lost.count;
}

static struct error *count(struct sink *sink, struct worker *worker UNUSED,
			   const struct batch *batch)
{
	struct record_stats *stats = CONTAINER_OF(sink, struct record_stats, sink);

	batch_each(event, batch) {
		if (likely(event->cls->kind == EVENT_SAMPLE))
			vector_slot(&stats->by_class, event->cls->index)->samples++;
		else if (KIND(event->cls->kind) & (KIND(EVENT_LOST) | KIND(EVENT_OTHER)))
			count_lost_samples(stats, event);
	}
	return NULL;
}

// With a total of 0, there is no share to show.
static void print_count(struct buffer *out, const char *name, uint64_t count, uint64_t total)
{
	if (!count)
		return;
	buffer_printf(out, "%20s events: %10" PRIu64, name, count);
	if (total)
		buffer_printf(out, "  (%4.1f%%)", 100.0 * (double)count / (double)total);
	buffer_char(out, '\n');
}

static void print_record_counts(struct buffer *out, const struct perf_file *file)
{
	uint64_t total = file->unknown_record_count;

	for (uint32_t type = 0; type < RECORD_TYPE_COUNT; type++)
		total += file->record_counts[type];
	buffer_printf(
		out, "\nAggregated stats:%s\n",
		file->features[FEATURE_AUXTRACE].is_present
			? " (excludes AUX area (e.g. instruction trace) decoded / synthesized events)"
			: "");
	print_count(out, "TOTAL", total, 0);
	for (uint32_t type = 0; type < RECORD_TYPE_COUNT; type++)
		print_count(out, record_type_name(type), file->record_counts[type], total);
	print_count(out, "UNKNOWN", file->unknown_record_count, total);
}

static struct error *finish(struct sink *sink, struct worker *worker)
{
	struct record_stats *stats = CONTAINER_OF(sink, struct record_stats, sink);

	vector_each(trace, &stats->catalog->traces)
		if (perf_file_of(*trace))
			print_record_counts(&worker->out, perf_file_of(*trace));
	vector_each(cls, &stats->catalog->classes) {
		struct class_counts counts = *vector_slot(&stats->by_class, (*cls)->index);

		if (counts.samples || counts.lost)
			buffer_printf(&worker->out, "%s stats:\n", (*cls)->name.plain.data);
		print_count(&worker->out, "SAMPLE", counts.samples, 0);
		print_count(&worker->out, "LOST_SAMPLES", counts.lost, 0);
	}
	return NULL;
}

static void destroy(struct sink *sink)
{
	struct record_stats *stats = CONTAINER_OF(sink, struct record_stats, sink);

	vector_deinit(&stats->by_class);
	arena_deinit(&stats->arena);
	free(stats);
}

struct sink *record_stats_sink_create(const struct catalog *catalog, bool dumps,
				      struct output *output)
{
	struct record_stats *stats = NEW(struct record_stats);
	const char *path = catalog->traces.items[0]->path;

	stats->sink = (struct sink){ .kinds = ALL_KINDS,
				     .keeps_aux_undecoded = true,
				     .order = dumps ? ORDER_BY_TIME : ORDER_NONE,
				     .output = output,
				     .start = dumps ? start_dump : NULL,
				     .process = dumps ? dump : NULL,
				     .commit = count,
				     .finish = finish,
				     .destroy = destroy };
	stats->catalog = catalog;
	stats->dump.path =
		name_create(&stats->arena, text_of(strcmp(path, "-") ? path : "pipe")).plain;
	vector_each(cls, &catalog->classes)
		stats->dump.parts |= (*cls)->sample_parts;
	return &stats->sink;
}
