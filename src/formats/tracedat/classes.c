#include "formats/tracedat/classes.h"

static const struct field instance_field = { .name = "instance",
					     .kind = FIELD_STRING,
					     .is_context = true };

static void decode_with_instance(const struct event *event, struct arena *scratch,
				 struct value *values)
{
	const struct event_class *cls = event->cls;
	struct text name = cls->tracepoint->data->instances.items[event->format_flags].raw;
	size_t last = cls->field_count - 1;

	fields_read(cls->fields, last, event->payload, cls->big_endian, scratch, values);
	values[last] = (struct value){ .field = &cls->fields[last],
				       .characters = name.data,
				       .count = name.length };
}

static void add_instance_field(struct event_class *cls, struct arena *arena)
{
	struct field *fields = ARENA_ARRAY(arena, struct field, cls->field_count + 1);

	memcpy(fields, cls->fields, cls->field_count * sizeof(*fields));
	fields[cls->field_count++] = instance_field;
	cls->fields = fields;
	cls->methods.decode = decode_with_instance;
}

static void find_addresses(struct ring_class *cls, const struct tracepoint *tracepoint)
{
	const struct field *callers = tracepoint_field(tracepoint, TEXT("caller"));

	cls->address = tracepoint_field(tracepoint, TEXT("ip"));
	if (!cls->address && tracepoint_is_ftrace(tracepoint, "funcgraph_entry"))
		cls->address = tracepoint_field(tracepoint, TEXT("func"));
	cls->caller = tracepoint_field(tracepoint, TEXT("parent_ip"));
	cls->callers = callers && callers->kind == FIELD_ARRAY ? callers : NULL;
	cls->caller_count = tracepoint_field(tracepoint, TEXT("size"));
	cls->is_graph_exit = tracepoint_is_ftrace(tracepoint, "funcgraph_exit");
	if (tracepoint_is_ftrace(tracepoint, "user_stack"))
		cls->mode = MODE_USER;
}

struct ring_class *ring_class_create(const struct container *container, uint16_t id)
{
	struct trace *trace = container->trace;
	struct ring_class *cls = ARENA_NEW(&trace->arena, struct ring_class);
	const char *name = tracing_data_bind(container->data, id, &cls->cls);
	const struct tracepoint *tracepoint = cls->cls.tracepoint;

	if (!name)
		return cls;
	tracing_data_note_limit(trace, &cls->cls);
	cls->mode = MODE_KERNEL;
	cls->pid = tracepoint_field(tracepoint, TEXT("common_pid"));
	if (cls->pid)
		cls->least_size = (size_t)cls->pid->offset + cls->pid->size;
	if (text_is(tracepoint->system, "ftrace"))
		find_addresses(cls, tracepoint);
	if (container->data->instances.count > 1)
		add_instance_field(&cls->cls, &trace->arena);
	trace_add_class(trace, &cls->cls, text_of(name));
	return cls;
}

static void set_chain(struct event *event, uint64_t *chain, size_t depth)
{
	if (!depth)
		return;
	chain[0] = event->mode == MODE_USER ? CHAIN_USER : CHAIN_KERNEL;
	event->ip = chain[1];
	event->chain =
		(struct words){ (const uint8_t *)chain, (uint32_t)depth + 1, 8, HOST_BIG_ENDIAN };
	event->has |= HAS_IP | HAS_CHAIN;
}

// A stack need not fill its event. It has a count, or ends with all ones, or is padded with zeros.
static void read_stack(const struct ring_class *cls, struct event *event, struct arena *arena)
{
	bool big_endian = cls->cls.big_endian;
	struct bytes bytes = field_bytes(cls->callers, event->payload, big_endian);
	size_t width = cls->callers->children->size, count = bytes.size / width, depth = 0;
	uint64_t stated_count = field_number(cls->caller_count, event->payload, big_endian);
	uint64_t *chain = arena_take(arena, (count + 1) * sizeof(*chain));

	if (stated_count)
		count = (size_t)MIN(count, stated_count);
	for (size_t i = 0; i < count; i++) {
		chain[i + 1] = load_uint(bytes.data + i * width, width, big_endian);
		if (chain[i + 1] == low_bits(UINT64_MAX, (unsigned)width * 8))
			break;
		if (chain[i + 1])
			depth = i + 1;
	}
	set_chain(event, chain, depth);
}

void ring_class_locate(const struct ring_class *cls, struct event *event, struct arena *arena)
{
	if (cls->callers) {
		read_stack(cls, event, arena);
		return;
	}
	event->ip = field_number(cls->address, event->payload, cls->cls.big_endian);
	event->has |= HAS_IP;
	if (cls->caller) {
		uint64_t chain[] = {
			0, event->ip, field_number(cls->caller, event->payload, cls->cls.big_endian)
		};

		set_chain(event, arena_copy(arena, chain, sizeof(chain)), chain[2] ? 2 : 1);
	}
}

bool any_described_class(const struct trace *trace,
			 bool (*test)(const struct event_class *cls, void *context), void *context)
{
	const struct tracing_data *data = trace->tracing_data;
	AUTO_ARENA scratch = { 0 };

	vector_each(described, &data->tracepoints) {
		struct tracepoint tracepoint = **described;

		tracepoint_load(&tracepoint, &scratch);
		struct event_class cls = { .name = name_create(&scratch,
							       text_of(tracepoint.full_name)),
					   .fields = tracepoint.fields,
					   .field_count = tracepoint.field_count,
					   .tracepoint = &tracepoint };

		if (data->instances.count > 1)
			add_instance_field(&cls, &scratch);
		if (test(&cls, context))
			return true;
		arena_reset(&scratch);
	}
	return false;
}
