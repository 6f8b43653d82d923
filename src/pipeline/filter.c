#include "pipeline/filter.h"

#include "event/expression.h"
#include "pipeline/time_ranges.h"
#include "symbols/resolver.h"

struct filter {
	struct ranges times, cpus, pids, tids;
	struct filter_options options;
	struct expression *expression;

	// For filter_advise
	atomic_bool has_accepted, has_refused;
	atomic_uint refused_parts; // enum event_has, of the samples before one was accepted
};

// An empty list accepts everything.
static bool ranges_accept(const struct ranges *ranges, bool is_present, uint64_t value)
{
	return !ranges->count || (is_present && ranges_contain(ranges, value));
}

static bool list_has(const char *list, struct text name)
{
	for (struct text rest = text_of(list), item; text_split(&rest, ',', &item);)
		if (text_equal(item, name) || text_equal(text_trim(item), name))
			return true;
	return false;
}

// "0,2-5"
static struct error *parse_numbers(const char *flag, const char *list, struct ranges *ranges)
{
	for (struct text rest = text_of(list ? list : ""), item; text_split(&rest, ',', &item);) {
		struct range range;

		item = text_trim(item);
		if (!text_consume_range(&item, 10, &range) || item.length)
			return error_usage("%s %s: expected numbers and ranges, such as 0,2-5",
					   flag, list);
		vector_push(ranges, range);
	}
	return NULL;
}

static struct error *parse_options(struct filter *filter, const struct catalog *catalog)
{
	const struct filter_options *options = &filter->options;

	TRY(parse_numbers("--cpu", options->cpus, &filter->cpus));
	TRY(parse_numbers("--pid", options->pids, &filter->pids));
	TRY(parse_numbers("--tid", options->tids, &filter->tids));
	if (options->time)
		TRY(time_ranges_parse(options->time, options->time_is_relative, catalog,
				      &filter->times));
	return options->expression
		       ? expression_parse(options->expression, catalog, &filter->expression)
		       : NULL;
}

struct error *filter_create(const struct filter_options *options, const struct catalog *catalog,
			    struct filter **ret)
{
	*ret = NULL;
	if (!options->time && !options->cpus && !options->pids && !options->tids &&
	    !options->comms && !options->dsos && !options->symbols && !options->expression)
		return NULL;
	struct filter *filter = NEW(struct filter);

	filter->options = *options;
	struct error *error = parse_options(filter, catalog);

	if (error)
		filter_destroy(filter);
	else
		*ret = filter;
	return error;
}

void filter_destroy(struct filter *filter)
{
	if (!filter)
		return;
	vector_deinit(&filter->times);
	vector_deinit(&filter->cpus);
	vector_deinit(&filter->pids);
	vector_deinit(&filter->tids);
	if (filter->expression)
		expression_destroy(filter->expression);
	free(filter);
}

bool filter_accepts_frame(const struct filter *filter, const struct frame *frame)
{
	const struct filter_options *options = &filter->options;
	const struct module *module = frame->module;

	if (options->dsos && !(module && (list_has(options->dsos, module->short_name.raw) ||
					  list_has(options->dsos, module->path.raw))))
		return false;
	return !options->symbols ||
	       (frame->symbol && list_has(options->symbols, frame->symbol->name.raw));
}

static bool accepts(struct filter *filter, struct worker *worker, const struct event *event)
{
	const struct filter_options *options = &filter->options;

	return ranges_accept(&filter->times, event->has & HAS_TIME, event->time) &&
	       ranges_accept(&filter->cpus, event->has & HAS_CPU, (uint64_t)event->cpu) &&
	       ranges_accept(&filter->pids, event->has & HAS_PID, (uint64_t)event->pid) &&
	       ranges_accept(&filter->tids, event->has & HAS_TID, (uint64_t)event->tid) &&
	       (!options->comms || list_has(options->comms, event->task->comm->raw)) &&
	       ((!options->dsos && !options->symbols) ||
		(event->has & HAS_IP &&
		 filter_accepts_frame(filter, resolve(worker->resolver, event->task, event->mode,
						      event->ip)))) &&
	       (!filter->expression || expression_matches(filter->expression, worker, event));
}

bool filter_accepts(struct filter *filter, struct worker *worker, const struct event *event)
{
	bool is_accepted = accepts(filter, worker, event);

	// Each is written only when it changes, so the workers do not fight over its cache line.
	if (likely(atomic_load(&filter->has_accepted)))
		return is_accepted;
	if (is_accepted) {
		atomic_store(&filter->has_accepted, true);
	} else if (!atomic_load(&filter->has_refused) ||
		   event->has & ~atomic_load(&filter->refused_parts)) {
		atomic_store(&filter->has_refused, true);
		atomic_fetch_or(&filter->refused_parts, event->has);
	}
	return is_accepted;
}

static const char *likely_mistake(const struct filter_options *options, unsigned parts)
{
	if (options->cpus && !(parts & HAS_CPU))
		return "; no event has a CPU";
	if (options->pids && !(parts & HAS_PID))
		return parts & HAS_TID ? "; no event has a process id, so use --tid"
				       : "; no event has a process id";
	if (options->tids && !(parts & HAS_TID))
		return "; no event has a thread id";
	if (options->time)
		return parts & HAS_TIME
			       ? "; `crosstrace info` shows the span of times that --time counts in"
			       : "; no event has a time";
	return "";
}

void filter_advise(const struct filter *filter, struct diagnostics *diagnostics)
{
	if (filter && atomic_load(&filter->has_refused) && !atomic_load(&filter->has_accepted))
		diagnose(diagnostics, "the filters left out every event%s",
			 likely_mistake(&filter->options, atomic_load(&filter->refused_parts)));
}

void filter_select(struct filter *filter, unsigned kinds, struct worker *worker,
		   struct batch *batch)
{
	struct event *kept = batch->events;

	if (!filter && batch->has_only_samples && kinds & KIND(EVENT_SAMPLE))
		return;
	batch_each(event, batch) {
		enum event_kind kind = event->cls->kind;

		if (!(kinds & KIND(kind)) ||
		    (filter && kind == EVENT_SAMPLE && !filter_accepts(filter, worker, event)))
			continue;
		if (kept != event)
			*kept = *event;
		kept++;
	}
	batch->count = (size_t)(kept - batch->events);
}
