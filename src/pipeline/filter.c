#include "pipeline/filter.h"

#include "base/text.h"
#include "event/expression.h"
#include "symbols/resolver.h"

struct range {
	uint64_t first, last;
};

// An empty list accepts everything.
struct ranges {
	struct range *items;
	size_t count, capacity;
};

struct filter {
	struct ranges times, cpus, pids, tids;
	struct filter_options options;
	struct expression *expression;
};

static bool ranges_accept(const struct ranges *ranges, bool is_present, uint64_t value)
{
	vector_each(range, ranges)
		if (is_present && value >= range->first && value <= range->last)
			return true;
	return !ranges->count;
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
		struct range range = { 0 };

		item = text_trim(item);
		bool is_valid = text_consume_unsigned(&item, 10, &range.first);

		range.last = range.first;
		if (text_consume(&item, TEXT("-")))
			is_valid &= text_consume_unsigned(&item, 10, &range.last);
		if (!is_valid || item.length || range.last < range.first)
			return error_usage("%s %s: expected numbers and ranges, such as 0,2-5",
					   flag, list);
		vector_push(ranges, range);
	}
	return NULL;
}

// "start,stop" in seconds, of which either may be left out
static bool parse_seconds(struct text text, struct range *ret)
{
	struct text start;

	*ret = (struct range){ 0, UINT64_MAX };
	return text_split(&text, ',', &start) &&
	       (!start.length || text_to_nanoseconds(start, &ret->first)) &&
	       (!text.length || text_to_nanoseconds(text, &ret->last)) && ret->first <= ret->last;
}

static bool consume_percent(struct text *text, double *ret)
{
	struct text number;
	uint64_t billionths;

	if (!text_split(text, '%', &number) || !text_to_nanoseconds(number, &billionths))
		return false;
	*ret = (double)billionths / 1e11;
	return true;
}

// "10%-20%", or "10%/2" for the second tenth, or "10%" for the first
static bool parse_share(struct text text, struct range whole, struct range *ret)
{
	double start, end, length = (double)(whole.last - whole.first);
	uint64_t slice = 1;

	if (!consume_percent(&text, &start))
		return false;
	if (text_consume(&text, TEXT("-"))) {
		if (!consume_percent(&text, &end) || text.length)
			return false;
	} else {
		if (text.length &&
		    !(text_consume(&text, TEXT("/")) && text_to_unsigned(text, 10, &slice)))
			return false;
		end = start * (double)slice;
		start = end - start;
	}
	if (start < 0 || start > end || end > 1.000001)
		return false;
	ret->first = whole.first + (uint64_t)(length * start + 0.5);
	ret->last = end >= 1 ? whole.last : whole.first + (uint64_t)(length * end + 0.5) - 1;
	return true;
}

static struct error *parse_times(const char *list, bool is_relative, const struct catalog *catalog,
				 struct ranges *ranges)
{
	struct range whole = { UINT64_MAX, 0 }, range;
	bool in_percent = strchr(list, '%');

	vector_each(trace, &catalog->traces) {
		if ((in_percent || is_relative) && !(*trace)->last_time)
			return error_usage(
				"--time %s: the header of %s does not say when it starts and ends; "
				"give seconds on its own clock, which `crosstrace info` shows",
				list, (*trace)->path);
		whole = (struct range){ MIN(whole.first, (*trace)->first_time),
					MAX(whole.last, (*trace)->last_time) };
	}
	for (struct text rest = text_of(list), item;
	     text_split(&rest, in_percent ? ',' : ' ', &item);) {
		if (!item.length)
			continue;
		if (in_percent ? !parse_share(text_trim(item), whole, &range)
			       : !parse_seconds(item, &range))
			return error_usage(
				"--time %s: expected START,STOP in seconds, such as 3.5,3.6, "
				"or a share such as 10%%-20%% or 10%%/2",
				list);
		if (is_relative && !in_percent)
			range = (struct range){
				whole.first + MIN(range.first, UINT64_MAX - whole.first),
				whole.first + MIN(range.last, UINT64_MAX - whole.first)
			};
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
		TRY(parse_times(options->time, options->time_is_relative, catalog, &filter->times));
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

static bool accepts_place(const struct filter_options *options, struct worker *worker,
			  const struct event *event)
{
	if (!(event->has & HAS_IP))
		return false;
	const struct frame *frame = resolve(worker->resolver, event->task, event->mode, event->ip);
	const struct module *module = frame->module;

	if (options->dsos && !(module && (list_has(options->dsos, module->short_name.raw) ||
					  list_has(options->dsos, module->path.raw))))
		return false;
	return !options->symbols ||
	       (frame->symbol && list_has(options->symbols, frame->symbol->name.raw));
}

bool filter_accepts(struct filter *filter, struct worker *worker, const struct event *event)
{
	const struct filter_options *options = &filter->options;

	return ranges_accept(&filter->times, event->has & HAS_TIME, event->time) &&
	       ranges_accept(&filter->cpus, event->has & HAS_CPU, (uint64_t)event->cpu) &&
	       ranges_accept(&filter->pids, event->has & HAS_PID, (uint64_t)event->pid) &&
	       ranges_accept(&filter->tids, event->has & HAS_TID, (uint64_t)event->tid) &&
	       (!options->comms || list_has(options->comms, event->task->comm->raw)) &&
	       ((!options->dsos && !options->symbols) || accepts_place(options, worker, event)) &&
	       (!filter->expression || expression_matches(filter->expression, worker, event));
}
