// An event's header, fields and stack.
#include "api/handles.h"
#include "symbols/resolver.h"
#include "unwind/stack.h"

const char *xt_event_name(const struct xt_event *event)
{
	return event->event->cls->name.raw.data;
}

const char *xt_event_comm(const struct xt_event *event)
{
	const struct task *task = event->event->task;

	return event->event->has & HAS_TID && task->is_named ? task->comm->raw.data : NULL;
}

bool xt_event_time(const struct xt_event *event, uint64_t *nanoseconds)
{
	*nanoseconds = event->event->time;
	return event->event->has & HAS_TIME;
}

bool xt_event_cpu(const struct xt_event *event, int32_t *ret)
{
	*ret = event->event->cpu;
	return event->event->has & HAS_CPU;
}

bool xt_event_pid(const struct xt_event *event, int32_t *ret)
{
	*ret = event->event->pid;
	return event->event->has & HAS_PID;
}

bool xt_event_tid(const struct xt_event *event, int32_t *ret)
{
	*ret = event->event->tid;
	return event->event->has & HAS_TID;
}

bool xt_event_period(const struct xt_event *event, uint64_t *ret)
{
	*ret = event->event->period;
	return event->event->has & HAS_PERIOD;
}

const char *xt_event_text(const struct xt_event *event)
{
	struct worker *worker = event->worker;

	worker->out.length = 0;
	event_print(event->event, &worker->print, &worker->out);
	return arena_string(&worker->scratch, buffer_as_text(&worker->out));
}

const struct xt_value *xt_event_fields(const struct xt_event *event)
{
	static const struct field whole = { .name = "", .kind = FIELD_STRUCT };
	struct arena *scratch = &event->worker->scratch;
	struct value value = { .field = &whole,
			       .items = event_values(event->event, scratch),
			       .count = event->event->cls->field_count };

	return arena_copy(scratch, &value, sizeof(value));
}

// An xt_value is a value.
static const struct value *inner(const struct xt_value *value)
{
	return (const struct value *)value;
}

enum xt_kind xt_value_kind(const struct xt_value *value)
{
	static const enum xt_kind kinds[] = {
		[FIELD_UNSIGNED] = XT_UNSIGNED, [FIELD_SIGNED] = XT_SIGNED,
		[FIELD_BOOLEAN] = XT_BOOLEAN,   [FIELD_REAL] = XT_REAL,
		[FIELD_STRING] = XT_STRING,     [FIELD_ARRAY] = XT_ARRAY,
		[FIELD_STRUCT] = XT_STRUCT,     [FIELD_VARIANT] = XT_STRUCT,
	};

	return value && inner(value)->field ? kinds[inner(value)->field->kind] : XT_ABSENT;
}

static bool is_integer(const struct xt_value *value)
{
	return xt_value_kind(value) != XT_ABSENT && field_is_integer(inner(value)->field);
}

const char *xt_value_name(const struct xt_value *value)
{
	return xt_value_kind(value) != XT_ABSENT ? inner(value)->field->name : NULL;
}

uint64_t xt_value_unsigned(const struct xt_value *value)
{
	return is_integer(value) ? inner(value)->number : 0;
}

int64_t xt_value_signed(const struct xt_value *value)
{
	return (int64_t)xt_value_unsigned(value);
}

const char *xt_value_label(const struct xt_value *value)
{
	return is_integer(value) ? field_label(inner(value)->field, inner(value)->number) : NULL;
}

double xt_value_real(const struct xt_value *value)
{
	return xt_value_kind(value) == XT_REAL ? inner(value)->real : 0;
}

const char *xt_value_string(const struct xt_value *value, size_t *length)
{
	bool is_string = xt_value_kind(value) == XT_STRING;

	*length = is_string ? inner(value)->count : 0;
	return is_string ? inner(value)->characters : NULL;
}

size_t xt_value_count(const struct xt_value *value)
{
	return xt_value_kind(value) == XT_ARRAY || xt_value_kind(value) == XT_STRUCT
		       ? inner(value)->count
		       : 0;
}

const struct xt_value *xt_value_item(const struct xt_value *value, size_t index)
{
	return index < xt_value_count(value) ? (const struct xt_value *)&inner(value)->items[index]
					     : NULL;
}

const struct xt_value *xt_value_member(const struct xt_value *value, const char *name)
{
	// Backwards, so that an event's own field wins over a context of the same name.
	for (size_t i = xt_value_kind(value) == XT_STRUCT ? xt_value_count(value) : 0; i--;) {
		const char *found = xt_value_name(xt_value_item(value, i));

		if (found && !strcmp(found, name))
			return xt_value_item(value, i);
	}
	return NULL;
}

static struct xt_frame public_frame(uint64_t address, const struct frame *frame)
{
	return (struct xt_frame){
		.address = address,
		.symbol = frame->symbol ? frame->symbol->name.raw.data : NULL,
		.offset = frame->symbol_offset,
		.binary = frame->module ? frame->module->path.raw.data : NULL,
		.is_kernel = frame->is_kernel,
		.is_inlined = frame->is_inlined,
	};
}

size_t xt_event_stack(const struct xt_event *event, struct xt_frame *frames, size_t capacity)
{
	struct stack_options options = { .max_depth = (uint32_t)MIN(capacity, UINT32_MAX),
					 .with_inlined = true };
	struct stack stack = unwind(event->worker->unwinder, event->event, &options);
	size_t count = MIN(stack.depth, capacity);

	for (size_t i = 0; i < count; i++)
		frames[i] = public_frame(stack.entries[i].address, stack.entries[i].frame);
	return count;
}

struct xt_frame xt_event_name_address(const struct xt_event *event, uint64_t address)
{
	return public_frame(address,
			    resolve_anywhere(event->worker->resolver, event->event, address));
}
