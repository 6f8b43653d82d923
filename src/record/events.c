#include "record/events.h"

#include <unistd.h>

#include "base/text.h"

void event_list_deinit(struct event_list *events)
{
	vector_each(event, events) {
		vector_each(instance, &event->instances)
			if (instance->descriptor >= 0)
				close(instance->descriptor);
		vector_deinit(&event->instances);
	}
	vector_deinit(events);
	*events = (struct event_list){ 0 };
}

size_t group_size(const struct event_list *events, const struct recorded_event *leader)
{
	size_t size = 1;

	while (leader + size < events->items + events->count && leader[size].is_member)
		size++;
	return size;
}

struct error *call_graph_parse(struct text text, struct call_graph *graph)
{
	struct text mode = { 0 };
	uint64_t number = 0;

	text_split(&text, ',', &mode);
	if (text.length &&
	    (!text_to_unsigned(text, 0, &number) || !number || number > MAX_STACK_DUMP_SIZE))
		return error_usage(
			"a call graph's size or depth is from 1 to %d (MAX_STACK_DUMP_SIZE)",
			MAX_STACK_DUMP_SIZE);
	if (text_is(mode, "fp")) {
		graph->mode = CALL_GRAPH_FRAME_POINTERS;
		graph->max_depth = number ? (uint16_t)number : graph->max_depth;
	} else if (text_is(mode, "dwarf")) {
		graph->mode = CALL_GRAPH_DWARF;
		graph->stack_size = number ? (uint32_t)number : graph->stack_size;
	} else if (!number && (text_is(mode, "lbr") || text_is(mode, "no"))) {
		graph->mode = text_is(mode, "no") ? CALL_GRAPH_NONE : CALL_GRAPH_LBR;
	} else {
		return error_usage("a call graph is fp[,DEPTH], dwarf[,SIZE], lbr or no");
	}
	return NULL;
}

struct error *branch_filter_parse(struct text text, uint64_t *ret)
{
	// By bit number.
	static const char *const names[] = {
		"u",        "k",         "hv",        "any",      "any_call", "any_ret", "ind_call",
		"abort_tx", "in_tx",     "no_tx",     "cond",     "stack",    "ind_jmp", "call",
		"no_flags", "no_cycles", "save_type", "hw_index", "priv",     "counter",
	};
	const uint64_t levels = BIT(0) | BIT(1) | BIT(2), any = BIT(3);

	*ret = 0;
	for (struct text name; text_split(&text, ',', &name);) {
		size_t bit = 0;

		while (bit < ARRAY_LENGTH(names) && !text_is(name, names[bit]))
			bit++;
		if (bit == ARRAY_LENGTH(names))
			return error_usage(
				"unknown branch filter \"%.*s\"; the usual ones are any, any_call, any_ret, "
				"ind_call, cond, u and k",
				TEXT_ARGUMENTS(name));
		*ret |= BIT(bit);
	}
	if (!(*ret & ~levels))
		*ret |= any;
	return NULL;
}
