// Version 6: tracing data, a CPU count, options, and a table of CPUs for each instance.
#include "formats/tracedat/container.h"

static bool accept_mark(struct cursor *cursor, const char *mark)
{
	struct cursor after = *cursor;

	if (!text_is(cursor_string(&after), mark))
		return false;
	*cursor = after;
	return true;
}

// Moves to the first such mark in the file, if damage has made the cursor lose its way.
static bool seek_mark(const struct container *container, const char *mark, struct cursor *cursor)
{
	struct bytes file = container->input->content;
	const uint8_t *found = memmem(file.data, file.size, mark, strlen(mark) + 1);

	if (found)
		*cursor = container_cursor(container, container_offset(container, found));
	return found;
}

static bool is_at_mark(struct cursor cursor)
{
	return accept_mark(&cursor, MARK_OPTIONS) || accept_mark(&cursor, MARK_FLYRECORD) ||
	       accept_mark(&cursor, MARK_LATENCY);
}

// Leaves the cursor at the mark after the count of CPUs. False if there is none.
static bool read_tracing_data(struct container *container, struct cursor *cursor)
{
	const uint8_t *place = cursor->position;
	struct error *error = NULL;

	for (enum tracing_part part = 0; !error && part < TRACING_PART_COUNT; part++) {
		place = cursor->position;
		error = tracing_data_read_part(container->data, part, cursor);
	}
	cursor_skip(cursor, 4);
	if (is_at_mark(*cursor))
		return true;
	bool is_found = seek_mark(container, MARK_OPTIONS, cursor) ||
			seek_mark(container, MARK_FLYRECORD, cursor);

	error = error_first(error, error_failed("the tracing data does not end where it should"));
	container_report(container, place,
			 error_within(error, is_found ? "names or formats may be missing"
						      : "no event can be found"));
	return is_found;
}

static struct error *read_instance(struct container *container, struct text name,
				   struct cursor *cursor, uint32_t cpu_count)
{
	struct cpu_pages pages = { .page_size = container->data->page_size };

	if (accept_mark(cursor, MARK_LATENCY)) {
		container->latency_text = text_of_bytes(cursor_rest(cursor));
		return NULL;
	}
	if (!accept_mark(cursor, MARK_FLYRECORD) || !cursor_has(cursor, cpu_count, 16)) {
		container_report(
			container, cursor->position,
			error_failed(
				"a table of CPUs is missing or cut short; its events are lost"));
		return NULL;
	}
	TRY(container_add_instance(container, name, &pages.instance));
	for (; (uint32_t)pages.cpu < cpu_count; pages.cpu++) {
		uint64_t offset = cursor_u64(cursor), size = cursor_u64(cursor);

		TRY(container_add_cpu(container, pages, offset, size));
	}
	return NULL;
}

static bool next_option(struct cursor *cursor, uint16_t *id, struct bytes *content)
{
	*id = cursor_u16(cursor);
	if (*id == OPTION_DONE)
		return false;
	*content = cursor_bytes(cursor, cursor_u32(cursor));
	return !cursor->overrun;
}

struct error *read_version_6(struct container *container, struct cursor *cursor)
{
	struct cursor options = { 0 };
	struct bytes content;
	bool has_clock = false;
	uint16_t id;

	container->trace->form = "version 6";
	if (!read_tracing_data(container, cursor))
		return NULL;
	TRY(container_use_headers(container));
	uint32_t cpu_count = container->trace->cpu_count =
		load_u32(cursor->position - 4, cursor->big_endian);

	if (accept_mark(cursor, MARK_OPTIONS)) {
		options = *cursor;
		while (next_option(cursor, &id, &content)) {
			container_read_option(container, id, content);
			has_clock |= id == OPTION_TRACE_CLOCK;
		}
	}
	if (!is_at_mark(*cursor) && seek_mark(container, MARK_FLYRECORD, cursor))
		container_report(
			container, cursor->position,
			error_failed(
				"the options before this are damaged; instances or time offsets may be missing"));
	TRY(read_instance(container, TEXT(""), cursor, cpu_count));
	if (has_clock)
		clock_set_name(&container->clock,
			       text_of_bytes(cursor_bytes(cursor, cursor_u64(cursor))));

	while (next_option(&options, &id, &content)) {
		struct cursor option = cursor_over(content, cursor->big_endian);
		struct cursor table = container_cursor(container, cursor_u64(&option));

		if (id == OPTION_BUFFER)
			TRY(read_instance(container, cursor_string(&option), &table, cpu_count));
	}
	return NULL;
}
