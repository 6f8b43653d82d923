// Pairs the entries and exits of interrupts and functions.
#include "views/timeline/state.h"

static const char *const softirq_names[] = {
	"HI",       "TIMER",   "NET_TX", "NET_RX",  "BLOCK",
	"IRQ_POLL", "TASKLET", "SCHED",  "HRTIMER", "RCU",
};

static const struct name *name_span(struct timeline *timeline, const struct mark *mark)
{
	struct buffer *text = &timeline->text;

	text->length = 0;
	if (mark->span_kind == SPAN_SOFTIRQ) {
		buffer_string(text, "softirq ");
		if (mark->key < ARRAY_LENGTH(softirq_names))
			buffer_string(text, softirq_names[mark->key]);
		else
			buffer_unsigned(text, mark->key);
	} else if (mark->span_kind == SPAN_INTERRUPT) {
		buffer_string(text, "irq ");
		buffer_signed(text, (int64_t)mark->key);
		buffer_repeat(text, ' ', mark->label.length > 0);
	} else if (mark->has_key) {
		buffer_string(text, "0x");
		buffer_hex(text, mark->key);
	}
	buffer_text(text, mark->label);
	return names_intern(&timeline->names, buffer_as_text(text));
}

static void pop(struct timeline *timeline, struct span_stack *stack, uint64_t end, bool has_end)
{
	struct open_span *top = &stack->open.items[--stack->open.count];

	top->span.end = end;
	top->span.has_end = has_end;
	if (top->is_selected)
		timeline->listener->on_span(timeline->listener, &top->span);
}

void cut_spans(struct timeline *timeline, struct span_stack *stack, size_t kept)
{
	while (stack->open.count > kept)
		pop(timeline, stack, stack->last_time, false);
}

void cut_cpu_spans(struct timeline *timeline, struct cpu *cpu)
{
	cut_spans(timeline, &cpu->interrupts, 0);
	cut_spans(timeline, &cpu->calls, 0);
}

// How many spans are open down to the innermost that the mark is an end of; 0 if there is none.
static size_t find_open(const struct span_stack *stack, const struct mark *mark)
{
	size_t count = stack->open.count;

	while (count && (stack->open.items[count - 1].span.kind != mark->span_kind ||
			 (mark->has_key && stack->open.items[count - 1].key != mark->key)))
		count--;
	return count;
}

static void enter(const struct moment *moment, const struct mark *mark, struct span_stack *stack,
		  const struct thread *thread)
{
	struct timeline *timeline = moment->timeline;

	// An interrupt never nests in itself, so the exit of the earlier one was not recorded.
	if (stack->open.count == TIMELINE_MAX_DEPTH ||
	    (mark->span_kind != SPAN_FUNCTION && find_open(stack, mark)))
		cut_spans(timeline, stack, 0);
	struct span span = {
		.kind = mark->span_kind,
		.name = mark->name ? mark->name : name_span(timeline, mark),
		.cpu = PUBLIC(moment->cpu),
		.thread = PUBLIC(thread),
		.start = moment->event->time,
		.depth = (uint32_t)stack->open.count,
	};

	vector_push(&stack->open,
		    (struct open_span){ span, mark->key, is_selected(moment, thread) });
	stack->last_time = span.start;
}

static void leave(const struct moment *moment, const struct mark *mark, struct span_stack *stack)
{
	size_t count = find_open(stack, mark);

	if (!count)
		return;
	cut_spans(moment->timeline, stack, count);
	stack->last_time = moment->event->time;
	pop(moment->timeline, stack, stack->last_time, true);
}

void apply_span_end(const struct moment *moment, const struct mark *mark)
{
	struct thread *thread = current_thread(moment);
	struct span_stack *stack = mark->span_kind != SPAN_FUNCTION ? &moment->cpu->interrupts
				   : thread                         ? &thread->calls
								    : &moment->cpu->calls;

	// A thread may have run on the CPU that lost events, wherever it is now.
	if ((thread && stack == &thread->calls && stack->last_time < moment->machine->loss_time) ||
	    moment->event->time < stack->last_time)
		cut_spans(moment->timeline, stack, 0);
	if (mark->kind == MARK_ENTRY)
		enter(moment, mark, stack, thread);
	else
		leave(moment, mark, stack);
}
