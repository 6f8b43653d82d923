#include "views/timeline/marks.h"

#include "base/text.h"
#include "symbols/resolver.h"

#define STATE_IDLE 0x402 // as LTTng records TASK_IDLE

// What a pattern's fields are for. The first is required, if the pattern names it.
enum slot {
	SLOT_TID,
	SLOT_COMM,
	SLOT_PRIORITY,
	SLOT_STATE,
	SLOT_NEXT_TID,
	SLOT_NEXT_COMM,
	SLOT_NEXT_PRIORITY,
	SLOT_COUNT,

	SLOT_FROM_CPU = SLOT_PRIORITY,
	SLOT_TO_CPU = SLOT_STATE,
	SLOT_KEY = SLOT_TID,
	SLOT_LABEL = SLOT_COMM,
};

// Spaces separate the spellings of a name. A class's name counts without its subsystem.
struct pattern {
	const char *names;
	enum mark_kind kind;
	const char *fields[SLOT_COUNT];
	enum span_kind span_kind;
	bool is_user_code;
};

#define WOKEN .fields = { "tid pid", "comm", [SLOT_TO_CPU] = "target_cpu" }
#define CALL(address) .fields = { address }, .span_kind = SPAN_FUNCTION

static const struct pattern patterns[] = {
	{ "sched_switch", MARK_SWITCH,
	  .fields = { "prev_tid prev_pid", "prev_comm", "prev_prio", "prev_state",
		      "next_tid next_pid", "next_comm", "next_prio" } },
	{ "sched_waking", MARK_WAKING, WOKEN },
	{ "sched_wakeup", MARK_WAKEUP, WOKEN },
	{ "sched_wakeup_new", MARK_WAKEUP_NEW, WOKEN },
	{ "sched_migrate_task", MARK_MIGRATION,
	  .fields = { "tid pid", "comm", "orig_cpu", "dest_cpu" } },
	{ "irq_handler_entry", MARK_ENTRY, .fields = { "irq", "name" } },
	{ "irq_handler_exit", MARK_EXIT, .fields = { "irq" } },
	{ "softirq_entry irq_softirq_entry", MARK_ENTRY, { "vec" }, .span_kind = SPAN_SOFTIRQ },
	{ "softirq_exit irq_softirq_exit", MARK_EXIT, { "vec" }, .span_kind = SPAN_SOFTIRQ },
	{ "funcgraph_entry", MARK_ENTRY, CALL("func") },
	{ "funcgraph_exit", MARK_EXIT, CALL("func") },
	{ "FUNCTION_ENTRY", MARK_ENTRY, CALL("code") },
	{ "FUNCTION_EXIT", MARK_EXIT, CALL("code") },
	{ "func_entry", MARK_ENTRY, CALL("addr"), .is_user_code = true },
	{ "func_exit", MARK_EXIT, CALL("addr"), .is_user_code = true },
	{ "lttng_ust_cyg_profile_fast:func_exit", MARK_EXIT, CALL(NULL), .is_user_code = true },
};

// x86 has a pair of events for each of its own vectors, such as local_timer_entry.
static const struct pattern vector_entry = { "", MARK_ENTRY, .fields = { "vector" } };
static const struct pattern vector_exit = { "", MARK_EXIT, .fields = { "vector" } };

struct binding {
	bool is_bound;
	const struct pattern *pattern;         // NULL if the class means nothing here
	int fields[SLOT_COUNT];                // -1 for those that it lacks
	const struct field *words[SLOT_COUNT]; // those that are placed 32-bit integers, as most are
	struct text label;
	const char *state_letters; // by bit; NULL if states and priorities are placeholders
};

// ---- binding

static bool is_named(const struct event_class *cls, const char *names)
{
	for (struct text rest = text_of(names), name; text_split(&rest, ' ', &name);)
		if (text_equal(name, class_short_name(cls)) || text_equal(name, cls->name.raw))
			return true;
	return false;
}

static int find_field(const struct event_class *cls, const char *names)
{
	for (struct text rest = text_of(names ? names : ""), name; text_split(&rest, ' ', &name);)
		for (size_t i = 0; i < cls->field_count; i++)
			if (cls->fields[i].scope == SCOPE_PAYLOAD &&
			    text_equal(name, text_of(cls->fields[i].name)))
				return (int)i;
	return -1;
}

static bool bind_fields(struct binding *binding, const struct event_class *cls,
			const struct pattern *pattern)
{
	for (size_t slot = 0; slot < SLOT_COUNT; slot++) {
		int index = find_field(cls, pattern->fields[slot]);
		const struct field *placed =
			index < 0 || cls->methods.decode ? NULL : &cls->fields[index];

		binding->fields[slot] = index;
		binding->words[slot] =
			placed && field_is_integer(placed) && placed->size == 4 ? placed : NULL;
	}
	if ((pattern->fields[0] && binding->fields[0] < 0) ||
	    (pattern->kind == MARK_SWITCH && binding->fields[SLOT_NEXT_TID] < 0))
		return false;
	binding->pattern = pattern;
	return true;
}

static void bind_vector(struct binding *binding, const struct event_class *cls)
{
	struct text name = cls->name.raw;

	if (!text_consume(&name, TEXT("irq_vectors:")) &&
	    !text_consume(&name, TEXT("x86_irq_vectors_")))
		return;
	if (text_ends_with(name, TEXT("_exit")))
		bind_fields(binding, cls, &vector_exit);
	else if (text_ends_with(name, TEXT("_entry")) && bind_fields(binding, cls, &vector_entry))
		binding->label = (struct text){ name.data, name.length - strlen("_entry") };
}

static const char *state_letters_of(const struct trace *trace)
{
	if (trace_is_rtems(trace)) // its switches have placeholders for states and priorities
		return NULL;
	return trace->os_release && strverscmp(trace->os_release, "4.14") < 0 ? "SDTtZXxK"
									      : "SDTtXZPI";
}

static struct binding bind_class(const struct event_class *cls)
{
	struct binding binding = { .is_bound = true,
				   .label = TEXT(""),
				   .state_letters = state_letters_of(cls->trace) };

	for (size_t i = 0; i < ARRAY_LENGTH(patterns); i++)
		if (is_named(cls, patterns[i].names) && bind_fields(&binding, cls, &patterns[i]))
			return binding;
	bind_vector(&binding, cls);
	return binding;
}

bool class_is_wakeup(const struct event_class *cls)
{
	const struct pattern *pattern = bind_class(cls).pattern;

	return pattern && (pattern->kind == MARK_WAKING || pattern->kind == MARK_WAKEUP);
}

// ---- reading

struct reading {
	const struct event *event;
	const struct binding *binding;
	const struct value *values; // NULL if the fields are read where they are placed
	struct arena *scratch;
};

ALWAYS_INLINE struct value read_slot(const struct reading *reading, enum slot slot)
{
	const struct event *event = reading->event;
	int index = reading->binding->fields[slot];

	if (index < 0)
		return (struct value){ 0 };
	if (reading->values)
		return reading->values[index];
	return field_read(&event->cls->fields[index], event->payload, event->cls->big_endian,
			  reading->scratch);
}

static bool is_number(struct value value)
{
	return value.field && field_is_integer(value.field);
}

ALWAYS_INLINE int32_t read_integer(const struct reading *reading, enum slot slot, int32_t otherwise)
{
	const struct event *event = reading->event;
	const struct field *word = reading->binding->words[slot];

	if (likely(word && bytes_contain(event->payload, word->offset, 4)))
		return (int32_t)load_u32(event->payload.data + word->offset,
					 event->cls->big_endian);
	struct value value = read_slot(reading, slot);

	return is_number(value) ? (int32_t)value.number : otherwise;
}

static struct text text_or(struct value value, struct text otherwise)
{
	return value.field && value.field->kind == FIELD_STRING ? value_text(&value) : otherwise;
}

static struct marked_thread read_thread(const struct reading *reading, enum slot tid,
					enum slot comm)
{
	return (struct marked_thread){ read_integer(reading, tid, -1), NO_PRIORITY,
				       text_or(read_slot(reading, comm), TEXT("")) };
}

// The bit that marks a preemption has moved between kernels, but was always above these eight.
static char state_letter(int32_t state, const char *letters)
{
	if (state < 0)
		return '?';
	if (state == STATE_IDLE)
		return 'I';
	return (char)(state & 0xff ? letters[__builtin_ctz((unsigned)state)] : 'R');
}

static void read_switch(const struct reading *reading, struct mark *mark)
{
	const char *letters = reading->binding->state_letters;

	mark->thread = read_thread(reading, SLOT_TID, SLOT_COMM);
	mark->next = read_thread(reading, SLOT_NEXT_TID, SLOT_NEXT_COMM);
	mark->state = '?';
	if (!letters)
		return;
	mark->state = state_letter(read_integer(reading, SLOT_STATE, -1), letters);
	mark->thread.priority = read_integer(reading, SLOT_PRIORITY, NO_PRIORITY);
	mark->next.priority = read_integer(reading, SLOT_NEXT_PRIORITY, NO_PRIORITY);
}

static void read_span_end(const struct reading *reading, struct worker *worker, struct mark *mark)
{
	const struct pattern *pattern = reading->binding->pattern;
	struct value key = read_slot(reading, SLOT_KEY);

	mark->span_kind = pattern->span_kind;
	mark->has_key = is_number(key);
	mark->key = mark->has_key ? key.number : 0;
	mark->label = text_or(read_slot(reading, SLOT_LABEL), reading->binding->label);
	mark->name = NULL;
	if (mark->span_kind != SPAN_FUNCTION || mark->kind != MARK_ENTRY)
		return;
	if (!mark->has_key) { // RTEMS's CTF has the function's name in place of its address
		mark->label = text_or(key, TEXT("?"));
		return;
	}
	const struct frame *frame =
		resolve(worker->resolver, reading->event->task,
			pattern->is_user_code ? MODE_USER : MODE_KERNEL, mark->key);

	mark->name = frame->symbol ? &frame->symbol->name : NULL;
}

// Whether the event says enough of where it happened.
static bool can_place(const struct pattern *pattern, const struct event *event)
{
	bool has_cpu = (uint32_t)event->cpu < TIMELINE_MAX_CPUS;
	bool has_thread = event->tid > 0;

	if (pattern->kind < MARK_ENTRY)
		return true;
	if (pattern->span_kind != SPAN_FUNCTION)
		return has_cpu;
	return has_thread || (has_cpu && !pattern->is_user_code);
}

static void read_mark(const struct binding *binding, struct worker *worker,
		      const struct event *event, struct mark *mark)
{
	struct reading reading = { event, binding, NULL, &worker->scratch };

	if (event->cls->methods.decode)
		reading.values = event_values(event, &worker->scratch);
	mark->kind = binding->pattern->kind;
	if (mark->kind == MARK_SWITCH) {
		read_switch(&reading, mark);
	} else if (mark->kind >= MARK_ENTRY) {
		read_span_end(&reading, worker, mark);
	} else {
		mark->thread = read_thread(&reading, SLOT_TID, SLOT_COMM);
		mark->from_cpu = read_integer(&reading, SLOT_FROM_CPU, -1);
		mark->to_cpu = read_integer(&reading, SLOT_TO_CPU, -1);
	}
}

static const struct binding *binding_of(struct marker *marker, const struct event_class *cls)
{
	if (unlikely(cls->index >= marker->bindings.count ||
		     !marker->bindings.items[cls->index].is_bound))
		*vector_slot(&marker->bindings, cls->index) = bind_class(cls);
	return &marker->bindings.items[cls->index];
}

void marker_read(struct marker *marker, struct worker *worker, const struct batch *batch,
		 bool with_spans)
{
	marker->marks = arena_take(&worker->scratch, batch->count * sizeof(*marker->marks));
	for (size_t i = 0; i < batch->count; i++) {
		const struct event *event = &batch->events[i];
		const struct binding *binding = binding_of(marker, event->cls);

		marker->marks[i].kind = MARK_NONE;
		if (binding->pattern && can_place(binding->pattern, event) &&
		    (with_spans || binding->pattern->kind < MARK_ENTRY))
			read_mark(binding, worker, event, &marker->marks[i]);
	}
}

void marker_deinit(struct marker *marker)
{
	vector_deinit(&marker->bindings);
}
