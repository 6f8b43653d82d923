// The options that both versions have: the machine, the clock and the statistics.
#include "base/text.h"
#include "formats/tracedat/container.h"

// "Linux HOST RELEASE MACHINE"
static void read_uname(struct trace *trace, struct text rest)
{
	const char **targets[] = { &trace->os_name, &trace->hostname, &trace->os_release };
	struct text word;

	for (size_t i = 0; i < ARRAY_LENGTH(targets) && text_split(&rest, ' ', &word); i++)
		*targets[i] = arena_string(&trace->arena, word);
	if (rest.length)
		trace_set_machine(trace, rest);
}

// Either a heading that names an instance, or one CPU's stats file.
static void read_statistics(struct container *container, struct text rest)
{
	struct cpu_statistics *next = &container->next_statistics;
	struct text line;
	uint64_t number;

	next->cpu = -1;
	next->event_count = 0;
	while (text_next_line(&rest, &line)) {
		if (text_consume(&line, TEXT("Buffer: ")))
			*next = (struct cpu_statistics){ next->ordinal + 1, line, -1, 0 };
		else if (text_consume(&line, TEXT("CPU: ")) && text_to_unsigned(line, 10, &number))
			next->cpu = (int32_t)MIN(number, MAX_CPU_STREAMS);
		else if (text_consume(&line, TEXT("read events: ")) &&
			 text_to_unsigned(line, 10, &number))
			next->event_count = number;
	}
	if (next->cpu >= 0 && next->event_count)
		vector_push(&container->statistics, *next);
}

void container_read_option(struct container *container, uint16_t id, struct bytes content)
{
	struct cursor cursor = cursor_over(content, container->data->big_endian);
	struct trace *trace = container->trace;
	struct text text = text_of_bytes(content);
	int64_t offset;

	switch (id) {
	case OPTION_DATE:
	case OPTION_OFFSET:
		if (!text_to_signed(text_trim(text), 0, &offset))
			break;
		container->clock.offset += (uint64_t)offset * (id == OPTION_DATE ? 1000 : 1);
		container->clock.has_date |= id == OPTION_DATE;
		break;
	case OPTION_CPU_STATISTICS:
		read_statistics(container, text);
		break;
	case OPTION_TRACE_CLOCK:
		clock_set_name(&container->clock, text);
		break;
	case OPTION_UNAME:
		read_uname(trace, text);
		break;
	case OPTION_CPU_COUNT:
		// One fork of trace-cmd gave this number to a text of its own.
		if (content.size == 4)
			trace->cpu_count = cursor_u32(&cursor);
		break;
	case OPTION_VERSION:
		trace_add_property(trace, "trace-cmd", arena_string(&trace->arena, text));
		break;
	case OPTION_TIME_SHIFT:
		if (!clock_read_time_shift(&container->clock, &cursor))
			trace_damage(trace, 0,
				     "the time shift is damaged; times are the guest's own");
		break;
	case OPTION_TSC_TO_NANOSECONDS:
		clock_read_scale(&container->clock, &cursor);
		break;
	default:
		break;
	}
}
