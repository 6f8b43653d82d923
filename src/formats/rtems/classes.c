#include "formats/rtems/classes.h"

#define SIZE(payload, member) sizeof(((struct payload *)NULL)->member)
#define PLACED(payload, member) \
	.offset = offsetof(struct payload, member), .size = SIZE(payload, member)
#define INTEGER(payload, member) PLACED(payload, member), .bits = 8 * SIZE(payload, member)

static const struct field data_fields[] = {
	{ "data", FIELD_UNSIGNED, INTEGER(rtems_item_payload, data), .base = 16 },
};

static const struct field code_fields[] = {
	{ "code", FIELD_UNSIGNED, INTEGER(rtems_item_payload, data), .base = 16,
	  .is_code_address = true },
};

static const struct field raw_event_field = {
	"event",
	FIELD_UNSIGNED,
	INTEGER(rtems_item_payload, event),
	.is_context = true,
};

// These three have the fields of LTTng's kernel events, which Trace Compass builds its views from.
static const struct field switch_fields[] = {
	{ "prev_comm", FIELD_STRING, PLACED(rtems_switch_payload, previous.comm) },
	{ "prev_tid", FIELD_SIGNED, INTEGER(rtems_switch_payload, previous.tid) },
	{ "prev_prio", FIELD_SIGNED, INTEGER(rtems_switch_payload, previous.priority) },
	{ "prev_state", FIELD_SIGNED, INTEGER(rtems_switch_payload, previous_state) },
	{ "next_comm", FIELD_STRING, PLACED(rtems_switch_payload, next.comm) },
	{ "next_tid", FIELD_SIGNED, INTEGER(rtems_switch_payload, next.tid) },
	{ "next_prio", FIELD_SIGNED, INTEGER(rtems_switch_payload, next.priority) },
};

static const struct field interrupt_entry_fields[] = {
	{ "irq", FIELD_SIGNED, INTEGER(rtems_item_payload, data_halves[HOST_BIG_ENDIAN]) },
	{ "name", FIELD_STRING, .size = 0 },
};

static const struct field interrupt_exit_fields[] = {
	{ "irq", FIELD_SIGNED, INTEGER(rtems_item_payload, data_halves[HOST_BIG_ENDIAN]) },
	{ "ret", FIELD_SIGNED, INTEGER(rtems_item_payload, interrupt_result) },
};

static struct event_class *add_class(struct trace *trace, const char *name,
				     const struct field *fields, size_t field_count)
{
	struct event_class *cls = trace_new_class(trace, EVENT_SAMPLE, name);

	cls->fields = fields;
	cls->field_count = field_count;
	cls->big_endian = HOST_BIG_ENDIAN;
	return cls;
}

#define ADD_CLASS(trace, name, fields) add_class(trace, name, fields, ARRAY_LENGTH(fields))

static const struct event_class *add_raw_class(struct trace *trace, const char *name,
					       unsigned event)
{
	struct label label = { name, event, event };
	struct field fields[] = { raw_event_field, data_fields[0] };

	fields[0].labels = arena_copy(&trace->arena, &label, sizeof(label));
	fields[0].label_count = 1;
	return add_class(trace, name, arena_copy(&trace->arena, fields, sizeof(fields)),
			 ARRAY_LENGTH(fields));
}

static void print_code(const struct event *event, const struct print_context *context,
		       struct buffer *out)
{
	struct address_name name;

	buffer_text(out, TEXT("code=0x"));
	buffer_hex(out, event->ip);
	if (!context->name_address(context->namer, event, event->ip, &name))
		return;
	buffer_char(out, ' ');
	buffer_text(out, name.symbol);
	buffer_text(out, TEXT("+0x"));
	buffer_hex(out, name.offset);
}

static const struct event_class *add_code_class(struct trace *trace, const char *name)
{
	struct event_class *cls = ADD_CLASS(trace, name, code_fields);

	cls->methods.print = print_code;
	return cls;
}

static const struct event_class *add_default_class(struct trace *trace, const char *name,
						   enum rtems_role role)
{
	switch (role) {
	case ROLE_PLAIN:
	case ROLE_THREAD_CREATE:
		return ADD_CLASS(trace, name, data_fields);
	case ROLE_CODE_ADDRESS:
		return add_code_class(trace, name);
	case ROLE_SWITCH_IN:
		return ADD_CLASS(trace, "sched_switch", switch_fields);
	case ROLE_INTERRUPT_ENTRY:
		return ADD_CLASS(trace, "irq_handler_entry", interrupt_entry_fields);
	case ROLE_INTERRUPT_EXIT:
		return ADD_CLASS(trace, "irq_handler_exit", interrupt_exit_fields);
	default:
		return NULL;
	}
}

void rtems_classes_init(struct rtems_classes *classes, struct trace *trace, bool is_raw)
{
	classes->trace = trace;
	classes->is_raw = is_raw;
	classes->mapping = trace_new_class(trace, EVENT_MAPPING, "mapping");
	classes->comm = trace_new_class(trace, EVENT_COMM, "thread name");
	classes->half_switch = trace_new_class(trace, EVENT_SWITCH, "switch");
	classes->lost = trace_new_class(trace, EVENT_LOST, "lost");
}

void rtems_classes_add(struct rtems_classes *classes, const struct rtems_stream *stream)
{
	struct trace *trace = classes->trace;
	const struct event_class **samples = classes->samples[stream->version];

	for (unsigned event = 0; event < RTEMS_EVENT_COUNT; event++) {
		if (!stream->occurs[event] || samples[event])
			continue;
		const char *name = rtems_event_name(&stream->events, event, &trace->arena);

		samples[event] = classes->is_raw ? add_raw_class(trace, name, event)
						 : add_default_class(trace, name,
								     stream->events.roles[event]);
	}
}
