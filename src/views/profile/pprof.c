// Writes pprof's profile.proto. A message's fields may come in any order, so each string, mapping
// and function is written when it is first needed.
#include "base/compression.h"
#include "event/trace.h"
#include "views/flush.h"
#include "views/profile/event_choice.h"
#include "views/profile/writers.h"

#define COMPRESSION_LEVEL 1

// Field numbers.
enum {
	PROFILE_SAMPLE_TYPE = 1,
	PROFILE_SAMPLE,
	PROFILE_MAPPING,
	PROFILE_LOCATION,
	PROFILE_FUNCTION,
	PROFILE_STRING,
	PROFILE_TIME = 9,
	PROFILE_DURATION,
	PROFILE_DEFAULT_SAMPLE_TYPE = 14
};
enum {
	TYPE_NAME = 1,
	TYPE_UNIT
};
enum {
	SAMPLE_LOCATIONS = 1,
	SAMPLE_VALUES,
	SAMPLE_LABEL
};
enum {
	LABEL_KEY = 1,
	LABEL_STRING,
	LABEL_NUMBER
};
enum {
	MAPPING_ID = 1,
	MAPPING_LIMIT = 3,
	MAPPING_FILE = 5,
	MAPPING_BUILD_ID,
	MAPPING_HAS_FUNCTIONS
};
enum {
	LOCATION_ID = 1,
	LOCATION_MAPPING,
	LOCATION_ADDRESS,
	LOCATION_LINE
};
enum {
	LINE_FUNCTION = 1,
	LINE_NUMBER
};
enum {
	FUNCTION_ID = 1,
	FUNCTION_NAME,
	FUNCTION_FILE = 4
};

enum wire_type {
	WIRE_NUMBER = 0,
	WIRE_BYTES = 2
};

struct pprof {
	const struct profile_output *to;
	struct event_choice events;
	struct compressor *compressor;
	struct names strings;
	struct table string_ids, mapping_ids, function_ids;
	VECTOR(struct text) labels; // by owner
	struct arena arena;
	struct buffer out, compressed;
	struct buffer message, part, text; // to work in
};

static void add_varint(struct buffer *out, uint64_t value)
{
	char *to = buffer_reserve(out, 10);

	for (; value >= 0x80; value >>= 7)
		*to++ = (char)(value | 0x80);
	*to++ = (char)value;
	buffer_commit(out, to);
}

static void add_number(struct buffer *out, unsigned field, uint64_t value)
{
	add_varint(out, field << 3 | WIRE_NUMBER);
	add_varint(out, value);
}

// Empties `content`.
static void add_bytes(struct buffer *out, unsigned field, struct buffer *content)
{
	add_varint(out, field << 3 | WIRE_BYTES);
	add_varint(out, content->length);
	buffer_text(out, buffer_as_text(content));
	content->length = 0;
}

// Numbers keys from 1. True if this one is new.
static bool identify(struct pprof *pprof, struct table *ids, uint64_t key, uint64_t *ret)
{
	const uint64_t *known = table_get(ids, key);

	*ret = known ? *known : ids->count + 1;
	if (!known)
		table_put(ids, key, arena_copy(&pprof->arena, ret, sizeof(*ret)));
	return !known;
}

// Of the plain form, since pprof prints names on a terminal as they are.
static uint64_t string_index(struct pprof *pprof, struct text text)
{
	const struct name *name = names_intern(&pprof->strings, text);
	uint64_t id;

	if (identify(pprof, &pprof->string_ids, (uintptr_t)name, &id)) {
		AUTO_BUFFER copy = { 0 };

		buffer_text(&copy, name->plain);
		add_bytes(&pprof->out, PROFILE_STRING, &copy);
	}
	return id - 1;
}

// Of what is in `text`, which it empties.
static uint64_t take_string(struct pprof *pprof)
{
	uint64_t index = string_index(pprof, buffer_as_text(&pprof->text));

	pprof->text.length = 0;
	return index;
}

static void add_sample_type(struct pprof *pprof, uint64_t name, struct text unit)
{
	add_number(&pprof->message, TYPE_NAME, name);
	add_number(&pprof->message, TYPE_UNIT, string_index(pprof, unit));
	add_bytes(&pprof->out, PROFILE_SAMPLE_TYPE, &pprof->message);
}

// Each event has two values: its samples, and the sum of their periods.
static void add_sample_types(struct pprof *pprof)
{
	vector_each(item, &pprof->events.classes) {
		const struct event_class *cls = *item;
		bool is_time = cls->period_unit && !strcmp(cls->period_unit, "ns");
		uint64_t name = string_index(pprof, cls->name.raw);

		if (pprof->events.classes.count > 1)
			buffer_printf(&pprof->text, "%s_", cls->name.raw.data);
		buffer_string(&pprof->text, "samples");
		add_sample_type(pprof, take_string(pprof), TEXT("count"));
		add_sample_type(pprof, name, is_time ? TEXT("nanoseconds") : TEXT("count"));
		if (item == pprof->events.classes.items)
			add_number(&pprof->out, PROFILE_DEFAULT_SAMPLE_TYPE, name);
	}
}

static void add_times(struct pprof *pprof)
{
	const struct profile *profile = pprof->to->profile;
	const struct trace_clock *clock = &pprof->events.classes.items[0]->trace->clock;

	if (profile->first_time > profile->last_time || clock->counts_ticks)
		return;
	add_number(&pprof->out, PROFILE_DURATION, profile->last_time - profile->first_time);
	if (clock->has_epoch)
		add_number(&pprof->out, PROFILE_TIME,
			   profile->first_time + (uint64_t)clock->epoch_offset);
}

// Addresses are relative to their modules, so each mapping starts at 0.
static uint64_t mapping_id(struct pprof *pprof, const struct module *module)
{
	uint64_t id = 0;

	if (module && identify(pprof, &pprof->mapping_ids, (uintptr_t)module, &id)) {
		add_number(&pprof->message, MAPPING_ID, id);
		add_number(&pprof->message, MAPPING_LIMIT, UINT64_MAX);
		add_number(&pprof->message, MAPPING_FILE, string_index(pprof, module->path.raw));
		buffer_hex_bytes(&pprof->text, build_id_bytes(&module->build_id));
		add_number(&pprof->message, MAPPING_BUILD_ID, take_string(pprof));
		add_number(&pprof->message, MAPPING_HAS_FUNCTIONS, true);
		add_bytes(&pprof->out, PROFILE_MAPPING, &pprof->message);
	}
	return id;
}

static uint64_t function_id(struct pprof *pprof, const struct frame *frame,
			    const struct source_line *line)
{
	frame_function_name(&pprof->text, frame);
	uint64_t name = take_string(pprof);
	uint64_t file = line ? string_index(pprof, line->file.raw) : 0;
	uint64_t id;

	if (identify(pprof, &pprof->function_ids, name << 32 | file, &id)) {
		add_number(&pprof->message, FUNCTION_ID, id);
		add_number(&pprof->message, FUNCTION_NAME, name);
		add_number(&pprof->message, FUNCTION_FILE, file);
		add_bytes(&pprof->out, PROFILE_FUNCTION, &pprof->message);
	}
	return id;
}

static void add_location(struct pprof *pprof, uint64_t id, const struct frame *frame)
{
	const struct source_line *line =
		frame->module ? resolve_line(pprof->to->resolver, frame) : NULL;
	uint64_t mapping = mapping_id(pprof, frame->module);

	add_number(&pprof->part, LINE_FUNCTION, function_id(pprof, frame, line));
	add_number(&pprof->part, LINE_NUMBER, line ? line->line : 0);
	add_number(&pprof->message, LOCATION_ID, id);
	add_number(&pprof->message, LOCATION_MAPPING, mapping);
	add_number(&pprof->message, LOCATION_ADDRESS, frame->address);
	add_bytes(&pprof->message, LOCATION_LINE, &pprof->part);
	add_bytes(&pprof->out, PROFILE_LOCATION, &pprof->message);
}

// A frame's location is its number plus one. The last is for samples without an address, which
// some readers would otherwise drop.
static void add_locations(struct pprof *pprof)
{
	static const struct frame nowhere;
	const struct stack_table *table = &pprof->to->profile->table;

	// pprof takes the first mapping for the program's own.
	vector_each(entry, &table->frames) {
		const struct module *module = entry->frame->module;

		if (!pprof->mapping_ids.count && module && module->path.raw.data[0] == '/' &&
		    !module->is_kernel && !strstr(module->path.raw.data, ".so"))
			mapping_id(pprof, module);
	}
	for (size_t i = 0; i <= table->frames.count; i++)
		add_location(pprof, i + 1,
			     i < table->frames.count ? table->frames.items[i].frame : &nowhere);
}

static void add_label(struct pprof *pprof, struct text key, unsigned field, uint64_t value)
{
	add_number(&pprof->part, LABEL_KEY, string_index(pprof, key));
	add_number(&pprof->part, field, value);
	add_bytes(&pprof->message, SAMPLE_LABEL, &pprof->part);
}

// As fields of a sample. `message` must be empty.
static struct text labels_of(struct pprof *pprof, const struct profile_owner *owner)
{
	struct text *labels = vector_slot(&pprof->labels, owner->number);

	if (labels->data)
		return *labels;
	add_label(pprof, TEXT("comm"), LABEL_STRING, string_index(pprof, owner->comm->raw));
	if (owner->pid > 0)
		add_label(pprof, TEXT("pid"), LABEL_NUMBER, (uint64_t)owner->pid);
	if (owner->tid > 0)
		add_label(pprof, TEXT("tid"), LABEL_NUMBER, (uint64_t)owner->tid);
	*labels = arena_text(&pprof->arena, buffer_as_text(&pprof->message));
	pprof->message.length = 0;
	return *labels;
}

// Nothing if its event was not chosen.
static void add_sample(struct pprof *pprof, const struct profile_entry *entry)
{
	const struct profile *profile = pprof->to->profile;
	const struct profile_owner *owner = profile->owners.items[entry->owner];
	const struct numbered_stack *stack = profile_stack(profile, entry);
	size_t place = pprof->events.places.items[owner->cls->index];

	if (!place)
		return;
	struct text labels = labels_of(pprof, owner);

	for (size_t i = 0; i < stack->depth; i++)
		add_varint(&pprof->part, (uint64_t)stack->frames[i] + 1);
	if (!stack->depth)
		add_varint(&pprof->part, profile->table.frames.count + 1);
	add_bytes(&pprof->message, SAMPLE_LOCATIONS, &pprof->part);
	for (size_t i = 1; i <= pprof->events.classes.count; i++) {
		add_varint(&pprof->part, i == place ? entry->samples : 0);
		add_varint(&pprof->part, i == place ? MIN(entry->period, INT64_MAX) : 0);
	}
	add_bytes(&pprof->message, SAMPLE_VALUES, &pprof->part);
	buffer_text(&pprof->message, labels);
	add_bytes(&pprof->out, PROFILE_SAMPLE, &pprof->message);
}

static struct error *flush(struct pprof *pprof, bool is_last)
{
	TRY(compressor_feed(pprof->compressor, buffer_as_bytes(&pprof->out), is_last,
			    &pprof->compressed));
	pprof->out.length = 0;
	return output_flush(pprof->to->output, &pprof->compressed);
}

static void pprof_deinit(struct pprof *pprof)
{
	event_choice_deinit(&pprof->events);
	compressor_destroy(pprof->compressor);
	names_deinit(&pprof->strings);
	table_deinit(&pprof->string_ids);
	table_deinit(&pprof->mapping_ids);
	table_deinit(&pprof->function_ids);
	vector_deinit(&pprof->labels);
	arena_deinit(&pprof->arena);
	buffer_deinit(&pprof->out);
	buffer_deinit(&pprof->compressed);
	buffer_deinit(&pprof->message);
	buffer_deinit(&pprof->part);
	buffer_deinit(&pprof->text);
}

static struct error *write_pprof(const struct profile_output *to)
{
	CLEANUP(pprof_deinit) struct pprof pprof = { .to = to };

	TRY(choose_events(to->profile, to->event, &pprof.events));
	TRY(compressor_create(COMPRESSION_ZLIB, COMPRESSION_LEVEL, &pprof.compressor));
	string_index(&pprof, TEXT("")); // which must be the first
	add_sample_types(&pprof);
	add_times(&pprof);
	add_locations(&pprof);
	vector_each(entry, &to->profile->entries) {
		add_sample(&pprof, *entry);
		if (pprof.out.length >= FLUSH_SIZE)
			TRY(flush(&pprof, false));
	}
	return flush(&pprof, true);
}

const struct profile_writer pprof_writer = { FRAMES_BY_ADDRESS, .tells_threads_apart = true,
					     .write = write_pprof };
