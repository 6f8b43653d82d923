#include "views/summary.h"

#include <inttypes.h>

#include "base/escape.h"
#include "event/per_worker.h"
#include "symbols/resolver.h"

#define LISTED_EVENTS 12
#define LISTED_MODULES 8

struct class_tally {
	const struct event_class *cls;
	uint64_t count;  // of events
	uint64_t amount; // of lost events or AUX bytes
	uint64_t first_time, last_time;
	bool has_time;
};

struct tally {
	VECTOR(struct class_tally) classes;
	VECTOR(struct module_hits) frames; // by frame id
};

struct summary {
	const struct catalog *catalog;
	PER_WORKER(struct tally) tallies;
	bool is_merged;
	VECTOR(struct class_tally) classes; // the busiest first
	VECTOR(struct module_hits) modules;
};

struct summary *summary_create(const struct catalog *catalog)
{
	struct summary *summary = NEW(struct summary);

	summary->catalog = catalog;
	return summary;
}

static void tally_deinit(struct tally *tally)
{
	vector_deinit(&tally->classes);
	vector_deinit(&tally->frames);
}

void summary_destroy(struct summary *summary)
{
	per_worker_deinit(&summary->tallies, tally_deinit);
	vector_deinit(&summary->classes);
	vector_deinit(&summary->modules);
	free(summary);
}

static inline void tally_add(struct class_tally *total, const struct class_tally *part)
{
	total->count += part->count;
	total->amount += part->amount;
	if (!part->has_time)
		return;
	total->first_time =
		total->has_time ? MIN(total->first_time, part->first_time) : part->first_time;
	total->last_time = MAX(total->last_time, part->last_time);
	total->has_time = true;
}

void summary_add(struct summary *summary, struct worker *worker, const struct batch *batch)
{
	struct tally *tally = per_worker_get(&summary->tallies, worker);

	batch_each(event, batch) {
		enum event_kind kind = event->cls->kind;
		struct class_tally one = {
			.count = 1,
			.amount = kind == EVENT_LOST  ? event->lost
				  : kind == EVENT_AUX ? event->aux->data.size
						      : 0,
			.first_time = event->time,
			.last_time = event->time,
			.has_time = event->has & HAS_TIME,
		};

		tally_add(vector_slot(&tally->classes, event->cls->index), &one);
		if (kind != EVENT_SAMPLE || !(event->has & HAS_IP))
			continue;
		const struct frame *frame =
			resolve(worker->resolver, event->task, event->mode, event->ip);
		struct module_hits *hits = vector_slot(&tally->frames, frame->id);

		hits->module = frame->module;
		hits->count++;
	}
}

static int compare_classes(const void *left, const void *right)
{
	const struct class_tally *a = left, *b = right;

	return a->count != b->count ? COMPARE(b->count, a->count)
				    : COMPARE(a->cls->index, b->cls->index);
}

static int compare_modules(const void *left, const void *right)
{
	const struct module_hits *a = left, *b = right;

	return a->count != b->count ? COMPARE(b->count, a->count)
				    : strcmp(a->module->path.raw.data, b->module->path.raw.data);
}

static void merge_modules(const struct tally *tally, struct table *places)
{
	vector_each(hits, &tally->frames) {
		if (!hits->module)
			continue;
		struct module_hits *first = table_get(places, (uintptr_t)hits->module);

		if (first)
			first->count += hits->count;
		else
			table_put(places, (uintptr_t)hits->module, hits);
	}
}

static void merge(struct summary *summary)
{
	struct table modules = { 0 };

	if (summary->is_merged)
		return;
	summary->is_merged = true;
	vector_each(cls, &summary->catalog->classes)
		vector_push(&summary->classes, (struct class_tally){ .cls = *cls });
	for (size_t i = 0; i < MAX_WORKERS; i++) {
		const struct tally *tally = summary->tallies.items[i];

		if (!tally)
			continue;
		for (size_t index = 0; index < tally->classes.count; index++)
			tally_add(&summary->classes.items[index], &tally->classes.items[index]);
		merge_modules(tally, &modules);
	}
	table_each(struct module_hits, hits, &modules)
		vector_push(&summary->modules, *hits);
	table_deinit(&modules);
	vector_sort(&summary->classes, compare_classes);
	vector_sort(&summary->modules, compare_modules);
}

const struct module_hits *summary_modules(struct summary *summary, size_t *count)
{
	merge(summary);
	*count = summary->modules.count;
	return summary->modules.items;
}

static void print_row(struct buffer *out, const char *name, const char *format, ...) PRINTF_LIKE(3);

static void print_row(struct buffer *out, const char *name, const char *format, ...)
{
	AUTO_BUFFER row = { 0 };
	va_list arguments;

	buffer_printf(&row, "%-17s ", name);
	va_start(arguments, format);
	buffer_vprintf(&row, format, arguments);
	va_end(arguments);
	buffer_plain(out, buffer_as_text(&row));
	buffer_char(out, '\n');
}

static void print_machine(struct buffer *out, const struct trace *trace)
{
	AUTO_BUFFER text = { 0 };

	if (trace->machine || trace->arch)
		buffer_printf(&text, "%s, ", trace->machine ? trace->machine : trace->arch->name);
	buffer_string(&text, trace->big_endian ? "big-endian" : "little-endian");
	if (trace->word_size)
		buffer_printf(&text, ", %u-bit", trace->word_size * 8U);
	if (trace->cpu_count)
		buffer_printf(&text, ", %" PRIu32 " CPU%s", trace->cpu_count,
			      trace->cpu_count > 1 ? "s" : "");
	print_row(out, "machine", "%s", buffer_terminate(&text));
	if (trace->hostname)
		print_row(out, "host", "%s", trace->hostname);
	if (trace->os_name)
		print_row(out, "system", "%s %s", trace->os_name,
			  trace->os_release ? trace->os_release : "");
}

static void print_span(struct buffer *out, const struct trace_clock *clock,
		       const struct class_tally *samples)
{
	uint64_t first = samples->first_time, last = samples->last_time;
	AUTO_BUFFER ends = { 0 }, date = { 0 };

	if (clock->name)
		print_row(out, "clock", "%s", clock->name);
	if (!samples->has_time)
		return;
	if (clock->counts_ticks) {
		print_row(out, "duration", "%" PRIu64 " ticks, from %" PRIu64, last - first, first);
		return;
	}
	buffer_seconds(&ends, first, 0, true);
	buffer_string(&ends, " to ");
	buffer_seconds(&ends, last, 0, true);
	print_row(out, "duration", "%.6f s, from %s", (double)(last - first) / 1e9,
		  buffer_terminate(&ends));
	if (!clock->has_epoch)
		return;
	buffer_date(&date, first + (uint64_t)clock->epoch_offset, true);
	print_row(out, "began", "%s UTC", buffer_terminate(&date));
}

static struct class_tally total_of(const struct summary *summary, const struct trace *trace,
				   enum event_kind kind)
{
	struct class_tally total = { 0 };

	vector_each(tally, &summary->classes)
		if (tally->cls->trace == trace && tally->cls->kind == kind)
			tally_add(&total, tally);
	return total;
}

static void print_left_out(struct buffer *out, size_t count, size_t listed)
{
	if (count > listed)
		buffer_printf(out, "%16s  and %zu more; -v lists them\n", "", count - listed);
}

static void print_events(const struct summary *summary, const struct trace *trace, bool in_full,
			 struct buffer *out)
{
	size_t count = 0, most = in_full ? SIZE_MAX : LISTED_EVENTS;

	vector_each(tally, &summary->classes) {
		const struct event_class *cls = tally->cls;
		bool is_relevant = tally->count || class_was_asked_for(cls);

		if (cls->trace != trace || cls->kind != EVENT_SAMPLE || !is_relevant ||
		    ++count > most)
			continue;
		buffer_printf(out, "%16" PRIu64 "  %s", tally->count, cls->name.plain.data);
		if (cls->period_unit)
			buffer_string(out, cls->precise_level
						   ? "  (a timer: its samples are not precise)"
						   : "  (a timer)");
		else if (cls->family != FAMILY_TRACE &&
			 (cls->family != FAMILY_SOFTWARE || cls->precise_level))
			buffer_printf(out, "  (precise level %u)", cls->precise_level);
		buffer_char(out, '\n');
	}
	print_left_out(out, count, most);
}

static void print_trace(const struct summary *summary, const struct trace *trace, bool in_full,
			struct buffer *out)
{
	struct class_tally samples = total_of(summary, trace, EVENT_SAMPLE);
	struct class_tally lost = total_of(summary, trace, EVENT_LOST),
			   aux = total_of(summary, trace, EVENT_AUX);

	print_row(out, "file", "%s", trace->path);
	print_row(out, "format", "%s%s%s%s", trace->format, trace->form ? ", " : "",
		  trace->form ? trace->form : "",
		  trace->pack.size ? ", packed with its symbols" : "");
	print_machine(out, trace);
	vector_each(property, &trace->properties)
		print_row(out, property->name, "%s", property->value);
	print_span(out, &trace->clock, &samples);
	if (aux.amount)
		print_row(out, "hardware trace", "%" PRIu64 " bytes", aux.amount);
	if (lost.amount)
		print_row(out, "lost", "%" PRIu64 " events", lost.amount);
	else
		print_row(out, "lost", "%s",
			  lost.count ? "some events; the trace does not say how many" : "none");
	print_row(out, "events", "%" PRIu64, samples.count);
	print_events(summary, trace, in_full, out);
}

static void print_modules(const struct summary *summary, bool in_full, struct buffer *out)
{
	size_t count = summary->modules.count,
	       listed = in_full ? count : MIN(count, LISTED_MODULES), named = 0;

	vector_each(hits, &summary->modules)
		named += module_symbol_source(hits->module) != NULL;
	print_row(out, "binaries", "%zu with samples, %zu of them with symbols", count, named);
	for (const struct module_hits *hits = summary->modules.items;
	     hits < summary->modules.items + listed; hits++) {
		const char *source = module_symbol_source(hits->module);

		buffer_printf(out, "%16" PRIu64 "  %s  (%s", hits->count,
			      hits->module->path.plain.data, source ? "symbols" : "no symbols");
		if (source && strcmp(source, hits->module->path.raw.data) != 0) {
			buffer_string(out, " from ");
			buffer_plain(out, text_of(source));
		}
		buffer_string(out, ")\n");
	}
	print_left_out(out, count, listed);
}

void summary_print(struct summary *summary, bool in_full, struct buffer *out)
{
	merge(summary);
	vector_each(trace, &summary->catalog->traces) {
		buffer_string(out, (*trace)->index ? "\n" : "");
		print_trace(summary, *trace, in_full, out);
	}
	if (summary->modules.count)
		print_modules(summary, in_full, out);
}

struct summary_sink {
	struct sink sink;
	struct summary *summary;
};

static void process(struct sink *sink, struct worker *worker, const struct batch *batch)
{
	summary_add(CONTAINER_OF(sink, struct summary_sink, sink)->summary, worker, batch);
}

static void destroy(struct sink *sink)
{
	free(CONTAINER_OF(sink, struct summary_sink, sink));
}

struct sink *summary_sink_create(struct summary *summary)
{
	struct summary_sink *view = NEW(struct summary_sink);

	*view = (struct summary_sink){ { .kinds = KIND(EVENT_SAMPLE) | KIND(EVENT_LOST) |
						  KIND(EVENT_AUX),
					 .merges_nameless = true,
					 .process = process,
					 .destroy = destroy },
				       summary };
	return &view->sink;
}
