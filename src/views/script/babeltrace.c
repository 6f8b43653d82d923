// Events in babeltrace2's layout, each group of fields in its own braces:
//
//   [21:20:15.327941112] (+11.404514254) host name: { cpu_id = 2 }, { vpid = 7 }, { a = 1 }
#include <time.h>

#include "base/escape.h"
#include "base/vector.h"
#include "event/per_worker.h"
#include "views/script/babeltrace_values.h"
#include "views/script/script.h"

#define LONGEST_TIME 80                  // with its delta
#define SCRATCH_LIMIT ((size_t)16 << 10) // so that decoded values stay in the first cache
#define UNKNOWN_DELTA "?.?????????"
#define UNKNOWN_CYCLE_DELTA "????????????"

enum {
	CPU,
	PID,
	TID,
	PROCNAME,
	IP,
	PERIOD,
	CALLCHAIN,
	HEADER_FIELD_COUNT
};

struct class_format {
	struct text title;  // "host name: "
	struct text ending; // what follows the last field
	struct value_format *fields;
};

struct printer {
	bool is_ready;
	struct value_formats formats;
	VECTOR(struct class_format) classes; // by index
	struct value_format header_formats[HEADER_FIELD_COUNT];
	int64_t second; // whose text is in `time_of_day`
	char time_of_day[sizeof("[00:00:00.")];

	// Of the batch. Its first delta is filled in later, when the batch before it is done.
	bool has_time;
	uint64_t first_time, last_time;
	size_t first_delta; // where it is in the output
};

struct babeltrace_sink {
	struct sink sink;
	struct script_options options;
	bool has_time;
	uint64_t last_time;
	PER_WORKER(struct printer) printers;
};

// ---- Classes

static void format_fields(struct printer *printer, const struct event_class *cls,
			  struct class_format *format)
{
	static const enum field_scope order[] = { SCOPE_PACKET, SCOPE_STREAM, SCOPE_CLASS,
						  SCOPE_PAYLOAD };
	unsigned scopes = cls->has_scopes ? cls->scopes : BIT(SCOPE_PAYLOAD);
	AUTO_BUFFER lead = { 0 }; // what has gathered since the last field
	const char *opening = "{";
	size_t next = 0;

	format->fields =
		ARENA_ARRAY(&printer->formats.arena, struct value_format, cls->field_count);
	for (size_t group = 0; group < ARRAY_LENGTH(order); group++) {
		if (!(scopes & BIT(order[group])))
			continue;
		buffer_string(&lead, opening);
		opening = ", {";
		for (size_t first = next;
		     next < cls->field_count && cls->fields[next].scope == order[group]; next++) {
			buffer_string(&lead, next > first ? ", " : " ");
			format->fields[next] = value_format_create(
				&printer->formats, &cls->fields[next], buffer_as_text(&lead), true);
			lead.length = 0;
		}
		buffer_string(&lead, " }");
	}
	buffer_char(&lead, '\n');
	format->ending = padded_text(&printer->formats.arena, buffer_as_text(&lead));
}

static const struct class_format *format_class(struct printer *printer,
					       const struct event_class *cls)
{
	struct class_format *format = vector_slot(&printer->classes, cls->index);
	const char *origin = cls->origin ? cls->origin : cls->trace->hostname;
	AUTO_BUFFER title = { 0 };

	if (origin && *origin) {
		buffer_plain(&title, text_of(origin));
		buffer_char(&title, ' ');
	}
	buffer_text(&title, cls->name.plain);
	buffer_string(&title, ": ");
	format->title = padded_text(&printer->formats.arena, buffer_as_text(&title));
	format_fields(printer, cls, format);
	return format;
}

ALWAYS_INLINE const struct class_format *find_class(struct printer *printer,
						    const struct event_class *cls)
{
	if (likely(cls->index < printer->classes.count &&
		   printer->classes.items[cls->index].fields))
		return &printer->classes.items[cls->index];
	return format_class(printer, cls);
}

// ---- Times

static bool set_time_of_day(struct printer *printer, int64_t second, bool in_utc)
{
	time_t time = (time_t)second;
	struct tm parts;

	if (time != second || !(in_utc ? gmtime_r : localtime_r)(&time, &parts))
		return false;
	strftime(printer->time_of_day, sizeof(printer->time_of_day), "[%T.", &parts);
	printer->second = second;
	return true;
}

ALWAYS_INLINE char *put_time(char *to, struct printer *printer,
			     const struct script_options *options, uint64_t time)
{
	int64_t second = (int64_t)(time / NS_PER_SECOND);
	bool is_negative = time >> 63;

	if (options->clock_cycles)
		return put_unsigned_zeros(put_text(to, TEXT("[")), time, NUMBER_MAX_LENGTH);
	if (!options->clock_seconds && !is_negative &&
	    (second == printer->second || set_time_of_day(printer, second, options->clock_gmt))) {
		to = put_text(to, (struct text){ printer->time_of_day,
						 sizeof(printer->time_of_day) - 1 });
		return put_fixed_decimal(to, time % NS_PER_SECOND, 9);
	}
	to = put_text(to, is_negative ? TEXT("[-") : TEXT("["));
	return put_seconds(to, is_negative ? -time : time, 0, true);
}

// Time may step back, which babeltrace2 never prints.
ALWAYS_INLINE char *put_delta(char *to, const struct script_options *options, uint64_t delta)
{
	bool is_negative = delta >> 63;

	*to++ = is_negative ? '-' : '+';
	delta = is_negative ? -delta : delta;
	return options->clock_cycles
		       ? put_unsigned_zeros(to, delta, sizeof(UNKNOWN_CYCLE_DELTA) - 1)
		       : put_seconds(to, delta, 0, true);
}

static struct text unknown_delta(const struct script_options *options)
{
	return options->clock_cycles ? TEXT("+" UNKNOWN_CYCLE_DELTA) : TEXT("+" UNKNOWN_DELTA);
}

// Where the clock's own readings are not kept, a cycle is a nanosecond.
ALWAYS_INLINE uint64_t shown_time(const struct script_options *options, const struct event *event)
{
	const struct event_class *cls = event->cls;

	if (!options->clock_cycles)
		return event->time + (uint64_t)cls->trace->clock.epoch_offset;
	return cls->methods.read_cycles ? cls->methods.read_cycles(event) : event->time;
}

ALWAYS_INLINE void print_time(struct buffer *out, struct printer *printer,
			      const struct script_options *options, uint64_t time)
{
	char *to = put_time(buffer_reserve(out, LONGEST_TIME), printer, options, time);

	if (options->no_delta) {
		buffer_commit(out, put_text(to, TEXT("] ")));
		return;
	}
	to = put_text(to, TEXT("] ("));
	if (likely(printer->has_time)) {
		to = put_delta(to, options, time - printer->last_time);
	} else {
		printer->has_time = true;
		printer->first_time = time;
		printer->first_delta = (size_t)(to - out->data);
		to = put_text(to, unknown_delta(options));
	}
	printer->last_time = time;
	buffer_commit(out, put_text(to, TEXT(") ")));
}

// ---- The header of an event from another format, as the contexts that LTTng would give it

static const struct field address = { "", FIELD_UNSIGNED, .bits = 64, .base = 16 };
static const struct field header_fields[HEADER_FIELD_COUNT] = {
	[CPU] = { "cpu_id", FIELD_SIGNED, .bits = 32 },
	[PID] = { "pid", FIELD_SIGNED, .bits = 32 },
	[TID] = { "tid", FIELD_SIGNED, .bits = 32 },
	[PROCNAME] = { "procname", .kind = FIELD_STRING },
	[IP] = { "ip", FIELD_UNSIGNED, .bits = 64, .base = 16 },
	[PERIOD] = { "period", FIELD_UNSIGNED, .bits = 64 },
	[CALLCHAIN] = { "callchain", FIELD_ARRAY, .children = &address, .child_count = 1 },
};

static struct value chain_value(const struct event *event, struct arena *scratch)
{
	size_t count = event->has & HAS_CHAIN ? event->chain.count : 0;
	struct value *items = arena_take(scratch, count * sizeof(*items));

	for (size_t i = 0; i < count; i++)
		items[i] = (struct value){ &address, .number = words_at(event->chain, i) };
	return (struct value){ .items = items, .count = count };
}

static void print_header(struct worker *worker, struct value_format *formats,
			 const struct event *event)
{
	static const uint8_t needs[HEADER_FIELD_COUNT] = { HAS_CPU, HAS_PID,    HAS_TID,  HAS_TID,
							   HAS_IP,  HAS_PERIOD, HAS_CHAIN };
	struct text comm = event->task->comm->raw;
	struct value values[HEADER_FIELD_COUNT] = {
		[CPU].signed_number = event->cpu,
		[PID].signed_number = event->pid,
		[TID].signed_number = event->tid,
		[PROCNAME] = { .characters = comm.data, .count = comm.length },
		[IP].number = event->ip,
		[PERIOD].number = event->period,
		[CALLCHAIN] = chain_value(event, &worker->scratch),
	};
	bool is_open = false;

	for (size_t i = 0; i < HEADER_FIELD_COUNT; i++) {
		if (event->has & needs[i] && (i != PROCNAME || event->task->is_named)) {
			buffer_char(&worker->out, is_open ? ',' : '{');
			values[i].field = &header_fields[i];
			babeltrace_print_values(&worker->out, &formats[i], &values[i], 1);
			is_open = true;
		}
		if (is_open && (i == CPU || i == CALLCHAIN)) {
			buffer_string(&worker->out, " }, ");
			is_open = false;
		}
	}
}

// ---- The sink

static void printer_init(struct printer *printer)
{
	printer->is_ready = true;
	printer->second = -1;
	for (size_t i = 0; i < HEADER_FIELD_COUNT; i++)
		printer->header_formats[i] =
			value_format_create(&printer->formats, &header_fields[i], TEXT(" "), true);
}

static void process(struct sink *base, struct worker *worker, const struct batch *batch)
{
	struct babeltrace_sink *sink = CONTAINER_OF(base, struct babeltrace_sink, sink);
	struct buffer *out = &worker->out;
	struct printer *printer = per_worker_get(&sink->printers, worker);

	if (!printer->is_ready)
		printer_init(printer);
	batch_each(event, batch) {
		const struct class_format *format = find_class(printer, event->cls);

		if (event->has & HAS_TIME)
			print_time(out, printer, &sink->options, shown_time(&sink->options, event));
		buffer_padded(out, format->title);
		if (!event->cls->has_scopes)
			print_header(worker, printer->header_formats, event);
		babeltrace_print_values(out, format->fields, event_values(event, &worker->scratch),
					event->cls->field_count);
		buffer_padded(out, format->ending);
		if (worker->scratch.used > SCRATCH_LIMIT)
			arena_reset(&worker->scratch);
	}
}

// `text` is at least as long as what it replaces.
static void replace_text(struct buffer *out, size_t start, size_t length, struct text text)
{
	size_t rest = out->length - start - length;

	buffer_extend(out, text.length - length);
	if (text.length > length)
		memmove(out->data + start + text.length, out->data + start + length, rest);
	put_text(out->data + start, text);
}

static struct error *commit(struct sink *base, struct worker *worker,
			    const struct batch *batch UNUSED)
{
	struct babeltrace_sink *sink = CONTAINER_OF(base, struct babeltrace_sink, sink);
	struct printer *printer = per_worker_get(&sink->printers, worker);
	char delta[LONGEST_TIME + PUT_SLACK];

	if (!printer->has_time)
		return NULL;
	if (sink->has_time) {
		char *end = put_delta(delta, &sink->options, printer->first_time - sink->last_time);

		replace_text(&worker->out, printer->first_delta,
			     unknown_delta(&sink->options).length,
			     (struct text){ delta, (size_t)(end - delta) });
	}
	sink->has_time = true;
	sink->last_time = printer->last_time;
	printer->has_time = false;
	return NULL;
}

static void printer_deinit(struct printer *printer)
{
	value_formats_deinit(&printer->formats);
	vector_deinit(&printer->classes);
}

static void destroy(struct sink *base)
{
	struct babeltrace_sink *sink = CONTAINER_OF(base, struct babeltrace_sink, sink);

	per_worker_deinit(&sink->printers, printer_deinit);
	free(sink);
}

struct sink *babeltrace_text_sink_create(const struct script_options *options,
					 const struct catalog *catalog, struct output *output)
{
	struct babeltrace_sink *sink = NEW(struct babeltrace_sink);

	tzset();
	sink->options = *options;
	// Ticks of an unknown length are no time of day.
	vector_each(trace, &catalog->traces)
		sink->options.clock_cycles |= (*trace)->clock.counts_ticks;
	sink->sink = (struct sink){ .kinds = KIND(EVENT_SAMPLE),
				    .output = output,
				    .process = process,
				    .commit = commit,
				    .destroy = destroy };
	return &sink->sink;
}
