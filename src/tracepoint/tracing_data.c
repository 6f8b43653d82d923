#include "tracepoint/tracing_data.h"

#include "base/text.h"
#include "tracepoint/plan.h"

struct tracing_data *tracing_data_create(bool big_endian, uint8_t word_size, uint32_t page_size)
{
	struct tracing_data *data = NEW(struct tracing_data);

	data->big_endian = big_endian;
	data->word_size = word_size;
	data->page_size = page_size;
	return data;
}

void tracing_data_destroy(struct tracing_data *data)
{
	if (!data)
		return;
	vector_deinit(&data->tracepoints);
	vector_deinit(&data->instances);
	table_deinit(&data->by_id);
	table_deinit(&data->strings);
	arena_deinit(&data->arena);
	free(data);
}

struct tracepoint *tracing_data_add_format(struct tracing_data *data, struct text system,
					   struct text format)
{
	struct tracepoint found = { .system = system, .format = format, .data = data };

	if (!tracepoint_identify(&found) || table_get(&data->by_id, found.id))
		return NULL;
	struct tracepoint *tracepoint = arena_copy(&data->arena, &found, sizeof(found));

	vector_push(&data->tracepoints, tracepoint);
	table_put(&data->by_id, tracepoint->id, tracepoint);
	return tracepoint;
}

struct error *tracing_data_read_preamble(struct tracing_data *data, struct cursor *cursor)
{
	struct bytes magic = cursor_bytes(cursor, strlen(TRACING_MAGIC));

	if (!text_is(text_of_bytes(magic), TRACING_MAGIC))
		return error_failed("the tracing data does not start with its signature");
	data->version = cursor_string(cursor);
	uint8_t byte_order = cursor_u8(cursor), word_size = cursor_u8(cursor);

	data->big_endian = cursor->big_endian = byte_order;
	data->page_size = cursor_u32(cursor);
	if (cursor->overrun)
		return error_failed("the tracing data is cut short in its preamble");
	if (byte_order > 1 || (word_size != 4 && word_size != 8))
		return error_failed("the tracing data gives byte order %u and word size %u",
				    byte_order, word_size);
	data->word_size = word_size;
	return NULL;
}

static struct text read_file(struct cursor *cursor, size_t size_width)
{
	struct bytes bytes = cursor_bytes(cursor, cursor_uint(cursor, size_width));

	return bytes_as_text(bytes);
}

static struct text read_named_file(struct cursor *cursor, const char *name)
{
	if (!text_is(cursor_string(cursor), name))
		cursor_fail(cursor);
	return read_file(cursor, 8);
}

// The preamble has the recording tool's word size. A page's commit counter has the kernel's.
static void read_headers(struct tracing_data *data, struct cursor *cursor)
{
	data->header_page = read_named_file(cursor, "header_page");
	data->header_event = read_named_file(cursor, "header_event");

	struct tracepoint page = { .system = TEXT(""),
				   .name = TEXT("header_page"),
				   .format = data->header_page,
				   .data = data };

	tracepoint_load(&page, &data->arena);
	const struct field *commit = tracepoint_field(&page, TEXT("commit"));
	const struct field *entries = tracepoint_field(&page, TEXT("data"));

	if (commit && (commit->size == 4 || commit->size == 8))
		data->word_size = (uint8_t)commit->size;
	data->page_header_size = entries ? entries->offset : 0;
}

static void read_formats(struct tracing_data *data, struct text system, struct cursor *cursor)
{
	for (uint32_t count = cursor_u32(cursor); count && !cursor->overrun; count--)
		tracing_data_add_format(data, system, read_file(cursor, 8));
}

struct error *tracing_data_read_part(struct tracing_data *data, enum tracing_part part,
				     struct cursor *cursor)
{
	static const char *const names[TRACING_PART_COUNT] = {
		"ring buffer headers", "ftrace formats", "event formats",
		"kernel symbols",      "printk formats", "command lines",
	};

	if (part == TRACING_HEADERS)
		read_headers(data, cursor);
	else if (part == TRACING_FTRACE_FORMATS)
		read_formats(data, TEXT("ftrace"), cursor);
	else if (part == TRACING_EVENT_FORMATS)
		for (uint32_t count = cursor_u32(cursor); count && !cursor->overrun; count--)
			read_formats(data, cursor_string(cursor), cursor);
	else if (part == TRACING_KALLSYMS)
		data->kallsyms = read_file(cursor, 4);
	else if (part == TRACING_PRINTK_FORMATS)
		data->printk_formats = read_file(cursor, 4);
	else
		data->command_lines = read_file(cursor, 8);
	if (cursor->overrun)
		return error_failed("the tracing data's %s are cut short or damaged", names[part]);
	return NULL;
}

struct error *tracing_data_parse(struct bytes block, struct tracing_data **ret)
{
	struct tracing_data *data = *ret = tracing_data_create(false, 0, 0);

	data->block =
		(struct bytes){ arena_copy(&data->arena, block.data, block.size), block.size };
	struct cursor cursor = cursor_over(data->block, false);

	TRY(tracing_data_read_preamble(data, &cursor));
	for (enum tracing_part part = 0; part < TRACING_COMMAND_LINES; part++)
		TRY(tracing_data_read_part(data, part, &cursor));
	if (text_is(data->version, "0.5"))
		return NULL;
	return tracing_data_read_part(data, TRACING_COMMAND_LINES, &cursor);
}

static void write_string(struct buffer *out, struct text text)
{
	buffer_text(out, text);
	buffer_char(out, '\0');
}

static void write_file(struct buffer *out, struct text text, size_t size_width, bool big_endian)
{
	buffer_uint(out, text.length, size_width, big_endian);
	buffer_text(out, text);
}

static bool is_ftrace(const struct tracepoint *tracepoint)
{
	return text_is(tracepoint->system, "ftrace");
}

// Counts one more in the u32 at `position`.
static void increment(struct buffer *out, size_t position, bool big_endian)
{
	store_u32(out->data + position, load_u32(out->data + position, big_endian) + 1, big_endian);
}

// A system whose formats were not added together is listed once for each run of them.
static void write_formats(const struct tracing_data *data, bool of_ftrace, bool big_endian,
			  struct buffer *out)
{
	const struct tracepoint *previous = NULL;
	size_t system_count = out->length, format_count = out->length;

	buffer_uint(out, 0, 4, big_endian);
	vector_each(each, &data->tracepoints) {
		const struct tracepoint *tracepoint = *each;

		if (is_ftrace(tracepoint) != of_ftrace)
			continue;
		if (!of_ftrace &&
		    (!previous || !text_equal(previous->system, tracepoint->system))) {
			increment(out, system_count, big_endian);
			write_string(out, tracepoint->system);
			format_count = out->length;
			buffer_uint(out, 0, 4, big_endian);
		}
		increment(out, format_count, big_endian);
		write_file(out, tracepoint->format, 8, big_endian);
		previous = tracepoint;
	}
}

void tracing_data_write(const struct tracing_data *data, const char *version, bool big_endian,
			struct buffer *out)
{
	buffer_string(out, TRACING_MAGIC);
	write_string(out, text_of(version));
	buffer_uint(out, big_endian, 1, big_endian);
	buffer_uint(out, data->word_size, 1, big_endian);
	buffer_uint(out, data->page_size, 4, big_endian);
	write_string(out, TEXT("header_page"));
	write_file(out, data->header_page, 8, big_endian);
	write_string(out, TEXT("header_event"));
	write_file(out, data->header_event, 8, big_endian);
	write_formats(data, true, big_endian, out);
	write_formats(data, false, big_endian, out);
	write_file(out, data->kallsyms, 4, big_endian);
	write_file(out, data->printk_formats, 4, big_endian);
	write_file(out, data->command_lines, 8, big_endian);
}

void tracing_data_describe(const struct tracing_data *data, struct trace *trace)
{
	trace->tracing_data = data;
	if (!trace->word_size)
		trace->word_size = data->word_size;
	if (!trace->page_size)
		trace->page_size = data->page_size;
	if (!trace->kallsyms.size)
		trace->kallsyms = bytes_of_text(data->kallsyms);
}

const char *tracing_data_bind(struct tracing_data *data, uint64_t id, struct event_class *cls)
{
	struct tracepoint *tracepoint = table_get(&data->by_id, id);

	if (!tracepoint)
		return NULL;
	if (!tracepoint->full_name) {
		tracepoint_load(tracepoint, &data->arena);
		tracepoint->plan = plan_compile(tracepoint);
	}
	cls->methods.print = tracepoint_print;
	cls->tracepoint = tracepoint;
	cls->fields = tracepoint->fields;
	cls->field_count = tracepoint->field_count;
	cls->big_endian = data->big_endian;
	return tracepoint->full_name;
}

void tracing_data_note_limit(const struct trace *trace, const struct event_class *cls)
{
	const struct tracepoint *tracepoint = cls->tracepoint;

	if (tracepoint && tracepoint->plan->passed_limit)
		trace_note(
			trace,
			"%s: the print format of %s is past a limit (%s), and is not followed in full; `script --json` shows every field",
			trace->path, tracepoint->full_name, tracepoint->plan->passed_limit);
}
