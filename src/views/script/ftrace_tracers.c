#include "views/script/ftrace_tracers.h"

#include "event/trace.h"
#include "tracepoint/tracepoint.h"

#define MAX_GRAPH_INDENT 512 // calls

struct tracer_class tracer_class_of(const struct event_class *cls)
{
	const struct tracepoint *tracepoint = cls->tracepoint;
	struct tracer_class tracer = { .kind = TRACER_NONE };

	if (!tracepoint)
		return tracer;
	tracer.function = tracepoint_field(tracepoint, TEXT("func"));
	tracer.caller = tracepoint_field(tracepoint, TEXT("parent_ip"));
	tracer.depth = tracepoint_field(tracepoint, TEXT("depth"));
	tracer.call_time = tracepoint_field(tracepoint, TEXT("calltime"));
	tracer.return_time = tracepoint_field(tracepoint, TEXT("rettime"));
	if (tracepoint_is_ftrace(tracepoint, "function")) {
		tracer.function = tracepoint_field(tracepoint, TEXT("ip"));
		tracer.kind = TRACER_FUNCTION;
	} else if (tracepoint_is_ftrace(tracepoint, "funcgraph_entry")) {
		tracer.kind = TRACER_GRAPH_ENTRY;
	} else if (tracepoint_is_ftrace(tracepoint, "funcgraph_exit")) {
		tracer.kind =
			tracer.call_time && tracer.return_time ? TRACER_GRAPH_EXIT : TRACER_NONE;
	} else if (tracepoint_is_ftrace(tracepoint, "kernel_stack") ||
		   tracepoint_is_ftrace(tracepoint, "user_stack")) {
		tracer.kind = TRACER_STACK;
	}
	return tracer;
}

static uint64_t number_in(const struct event *event, const struct field *field)
{
	return field_number(field, event->payload, event->cls->big_endian);
}

bool tracer_is_return(const struct tracer_class *entry_class, const struct event *entry,
		      const struct tracer_class *exit_class, const struct event *exit)
{
	return exit_class->kind == TRACER_GRAPH_EXIT && entry->cls->trace == exit->cls->trace &&
	       entry->format_flags == exit->format_flags && entry->tid == exit->tid &&
	       entry->cpu == exit->cpu &&
	       number_in(entry, entry_class->function) == number_in(exit, exit_class->function);
}

static void print_function(const struct event *event, const struct field *field,
			   const char *hex_prefix, struct worker *worker)
{
	const struct print_context *context = &worker->print;
	uint64_t address = number_in(event, field);
	struct address_name name;

	if (context->name_address(context->namer, event, address, &name)) {
		buffer_text(&worker->out, name.symbol);
	} else {
		buffer_string(&worker->out, hex_prefix);
		buffer_hex(&worker->out, address);
	}
}

static char overhead_mark(uint64_t nanoseconds)
{
	return " +!#$"[(nanoseconds > 10000) + (nanoseconds > 100000) + (nanoseconds > 1000000) +
		       (nanoseconds > NS_PER_SECOND)];
}

static void print_duration(const struct tracer_class *cls, const struct event *exit,
			   struct buffer *out)
{
	uint64_t duration = number_in(exit, cls->return_time) - number_in(exit, cls->call_time);
	bool counts_ticks = exit->cls->trace->clock.counts_ticks;
	char *to = buffer_reserve(out, 2 * NUMBER_MAX_LENGTH), *start = to + 2;

	*to++ = (char)(counts_ticks ? ' ' : overhead_mark(duration));
	*to++ = ' ';
	to = put_unsigned(to, counts_ticks ? duration : duration / 1000);
	if (!counts_ticks && to - start < 7) {
		*to++ = '.';
		to = put_digits(to, (uint32_t)(duration % 1000), 3);
	}
	to = put_text(to, counts_ticks ? TEXT("    ") : TEXT(" us "));
	buffer_commit(out, put_spaces(to, 11 - (to - start)));
}

static void print_indent(const struct tracer_class *cls, const struct event *event,
			 struct buffer *out)
{
	int32_t depth = (int32_t)number_in(event, cls->depth);

	buffer_string(out, "|  ");
	buffer_repeat(out, ' ', 2 * (ptrdiff_t)MIN(MAX(depth, 0), MAX_GRAPH_INDENT));
}

void tracer_print(const struct tracer_class *cls, const struct event *event, struct worker *worker)
{
	struct buffer *out = &worker->out;

	if (cls->kind == TRACER_FUNCTION) {
		print_function(event, cls->function, "0x", worker);
		buffer_string(out, " <-- ");
		print_function(event, cls->caller, "0x", worker);
	} else if (cls->kind == TRACER_GRAPH_ENTRY) {
		buffer_repeat(out, ' ', 13);
		print_indent(cls, event, out);
		print_function(event, cls->function, "", worker);
		buffer_string(out, "() {");
	} else if (cls->kind == TRACER_GRAPH_EXIT) {
		print_duration(cls, event, out);
		print_indent(cls, event, out);
		buffer_char(out, '}');
	}
}

void tracer_print_leaf(const struct tracer_class *cls, const struct event *exit,
		       struct worker *worker)
{
	print_duration(cls, exit, &worker->out);
	print_indent(cls, exit, &worker->out);
	print_function(exit, cls->function, "", worker);
	buffer_string(&worker->out, "();");
}
