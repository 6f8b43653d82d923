#include "formats/tracedat/writer.h"

#include <inttypes.h>

#include "formats/tracedat/container.h"
#include "formats/tracedat/page_spool.h"

// perf.data embeds no kallsyms, so the file gets a line for each address that its events print.
struct kallsyms_line {
	uint64_t address;
	struct text symbol; // empty if the address has no name, lest it take its neighbour's
};

struct thread_name {
	uint64_t pid;
	const struct name *name; // its last
};

struct written_class {
	bool is_known;
	const struct field *pid;
	bool has_code_addresses;
};

struct writer {
	struct sink sink;
	const struct trace *trace;
	struct output *output;
	struct page_spool spool;
	VECTOR(struct written_class) classes; // by index
	struct table threads;                 // by common_pid
	struct table seen_addresses;
	VECTOR(struct kallsyms_line) kallsyms;
	struct arena arena;
	uint64_t written_count, left_out_count, chain_count, unplaced_count;
};

static const struct written_class *written_class_of(struct writer *writer,
						    const struct event_class *cls)
{
	struct written_class *written = vector_slot(&writer->classes, cls->index);

	if (!written->is_known) {
		written->is_known = true;
		written->pid = tracepoint_field(cls->tracepoint, TEXT("common_pid"));
		for (size_t i = 0; i < cls->field_count; i++)
			written->has_code_addresses |= cls->fields[i].is_code_address;
	}
	return written;
}

static void note_thread(struct writer *writer, uint64_t pid, const struct name *name)
{
	struct thread_name *thread = table_get(&writer->threads, pid);

	if (!thread)
		table_put(&writer->threads, pid,
			  thread = ARENA_NEW(&writer->arena, struct thread_name));
	*thread = (struct thread_name){ pid, name };
}

static void note_code_addresses(struct writer *writer, const struct print_context *context,
				const struct event *event)
{
	const struct event_class *cls = event->cls;

	for (const struct field *field = cls->fields; field < cls->fields + cls->field_count;
	     field++) {
		uint64_t address = field_number(field, event->payload, cls->big_endian);
		struct address_name name = { TEXT(""), 0 };

		if (!field->is_code_address || !address ||
		    !table_add_key(&writer->seen_addresses, address))
			continue;
		context->name_address(context->namer, event, address, &name);
		vector_push(&writer->kallsyms,
			    (struct kallsyms_line){ address - name.offset,
						    arena_text(&writer->arena, name.symbol) });
	}
}

static struct error *add_event(struct writer *writer, struct worker *worker,
			       const struct event *event, uint32_t cpu)
{
	const struct event_class *cls = event->cls;
	uint8_t *copy;

	if (!cls->tracepoint || !(event->has & HAS_TIME) || event->payload.size < 4 ||
	    event->payload.size > MAX_SPOOLED_EVENT_SIZE) {
		writer->left_out_count++;
		return NULL;
	}
	const struct written_class *written = written_class_of(writer, cls);

	TRY(page_spool_add(&writer->spool, cpu, event->time, event->payload, &copy));
	if (cls->big_endian != writer->spool.ring.big_endian)
		tracepoint_swap_payload(cls->tracepoint, copy, event->payload.size);
	if (event->task->is_named)
		note_thread(writer, field_number(written->pid, event->payload, cls->big_endian),
			    event->task->comm);
	if (written->has_code_addresses && !writer->trace->kallsyms.size)
		note_code_addresses(writer, &worker->print, event);
	writer->written_count++;
	writer->unplaced_count += !(event->has & HAS_CPU);
	writer->chain_count += (event->has & HAS_CHAIN) && writer->trace->style != STYLE_FTRACE;
	return NULL;
}

static struct error *commit(struct sink *sink, struct worker *worker, const struct batch *batch)
{
	struct writer *writer = CONTAINER_OF(sink, struct writer, sink);

	batch_each(event, batch) {
		uint32_t cpu = event->has & HAS_CPU ? (uint32_t)event->cpu : 0;

		if (cpu >= MAX_CPU_STREAMS)
			writer->left_out_count++;
		else if (event->cls->kind == EVENT_SAMPLE)
			TRY(add_event(writer, worker, event, cpu));
		else
			TRY(page_spool_add_loss(&writer->spool, cpu, event->lost));
	}
	return NULL;
}

static int compare_lines(const void *a, const void *b)
{
	return COMPARE(((const struct kallsyms_line *)a)->address,
		       ((const struct kallsyms_line *)b)->address);
}

static struct text kallsyms_text(struct writer *writer, struct buffer *out)
{
	bool has_names = false;

	vector_each(line, &writer->kallsyms)
		has_names |= line->symbol.length;
	if (!has_names)
		return writer->trace->tracing_data->kallsyms;
	// trace-cmd takes the last symbol to have no extent.
	vector_push(&writer->kallsyms,
		    (struct kallsyms_line){ low_bits(UINT64_MAX, writer->spool.ring.word_size * 8U),
					    TEXT("") });
	vector_sort(&writer->kallsyms, compare_lines);
	vector_each(line, &writer->kallsyms) {
		if (line > writer->kallsyms.items && line->address == line[-1].address)
			continue;
		if (line->symbol.length)
			buffer_printf(out, "%016" PRIx64 " T %s\n", line->address,
				      line->symbol.data);
		else
			buffer_printf(out, "%016" PRIx64 " T 0x%" PRIx64 "\n", line->address,
				      line->address);
	}
	return buffer_as_text(out);
}

static void write_tracing_data(struct writer *writer, struct buffer *out)
{
	AUTO_BUFFER header_page = { 0 }, header_event = { 0 };
	AUTO_BUFFER kallsyms = { 0 }, command_lines = { 0 };
	struct tracing_data data = *writer->trace->tracing_data;

	page_spool_describe(&writer->spool, &header_page, &header_event);
	table_each(const struct thread_name, thread, &writer->threads)
		buffer_printf(&command_lines, "%" PRIu64 " %s\n", thread->pid,
			      thread->name->plain.data);
	data.page_size = SPOOL_PAGE_SIZE;
	data.header_page = buffer_as_text(&header_page);
	data.header_event = buffer_as_text(&header_event);
	data.kallsyms = kallsyms_text(writer, &kallsyms);
	data.command_lines = buffer_as_text(&command_lines);
	tracing_data_write(&data, "6", writer->spool.ring.big_endian, out);
}

static void write_text(struct buffer *out, const char *text, size_t size_width, bool big_endian)
{
	if (size_width)
		buffer_uint(out, strlen(text) + 1, size_width, big_endian);
	buffer_text(out, (struct text){ text, strlen(text) + 1 });
}

static void write_option(struct buffer *out, enum option_id id, const char *text, bool big_endian)
{
	buffer_uint(out, id, 2, big_endian);
	write_text(out, text, 4, big_endian);
}

static void write_header(struct writer *writer, struct buffer *out)
{
	const struct trace *trace = writer->trace;
	bool big_endian = writer->spool.ring.big_endian;
	const char *name = clock_tracefs_name(trace);
	const char *clock = name ? arena_printf(&writer->arena, "[%s]", name) : NULL;

	write_tracing_data(writer, out);
	buffer_uint(out, writer->spool.cpus.count, 4, big_endian);
	write_text(out, MARK_OPTIONS, 0, big_endian);
	if (clock)
		write_option(out, OPTION_TRACE_CLOCK, clock, big_endian);
	if (trace->hostname && trace->os_release && trace->machine)
		write_option(out, OPTION_UNAME,
			     arena_printf(&writer->arena, "Linux %s %s %s", trace->hostname,
					  trace->os_release, trace->machine),
			     big_endian);
	buffer_uint(out, OPTION_DONE, 2, big_endian);
	write_text(out, MARK_FLYRECORD, 0, big_endian);

	size_t table_end = out->length + 16 * writer->spool.cpus.count;
	uint64_t start = align_up(table_end + (clock ? 8 + strlen(clock) + 1 : 0), SPOOL_PAGE_SIZE),
		 offset = start;

	vector_each(cpu, &writer->spool.cpus) {
		uint64_t size = (uint64_t)cpu->page_offsets.count * SPOOL_PAGE_SIZE;

		buffer_uint(out, offset, 8, big_endian);
		buffer_uint(out, size, 8, big_endian);
		offset += size;
	}
	if (clock)
		write_text(out, clock, 8, big_endian);
	buffer_repeat(out, '\0', (ptrdiff_t)(start - out->length));
}

static void note_omissions(const struct writer *writer)
{
	const struct trace *trace = writer->trace;
	bool ends_with_loss = false;

	vector_each(cpu, &writer->spool.cpus)
		ends_with_loss |= cpu->follows_loss;
	if (ends_with_loss)
		trace_note(
			trace,
			"left out the losses after a CPU's last event; trace.dat marks a loss on the event that follows it");
	if (writer->left_out_count)
		trace_note(
			trace,
			"left out %" PRIu64
			" events: trace.dat holds only tracepoints that have a time, "
			"a payload of up to %u bytes (MAX_SPOOLED_EVENT_SIZE) and a CPU below %d (MAX_CPU_STREAMS)",
			writer->left_out_count, (unsigned)MAX_SPOOLED_EVENT_SIZE, MAX_CPU_STREAMS);
	if (writer->chain_count)
		trace_note(trace,
			   "left out the call chains of %" PRIu64
			   " events; `convert --to ctf` keeps them",
			   writer->chain_count);
	if (writer->unplaced_count)
		trace_note(trace,
			   "%" PRIu64
			   " events were recorded without their CPU, and trace.dat will show CPU 0",
			   writer->unplaced_count);
	if (trace->tracing_data->instances.count > 1)
		trace_note(trace, "merged the instances of %s into one", trace->path);
}

static struct error *no_tracepoints(const struct trace *trace)
{
	return error_failed(
		"%s has no kernel tracepoints, which are all that trace.dat holds; try `--to ctf`",
		trace->path);
}

static struct error *finish(struct sink *sink, struct worker *worker UNUSED)
{
	struct writer *writer = CONTAINER_OF(sink, struct writer, sink);
	uint32_t cpu_count = MIN(MAX(writer->trace->cpu_count, 1), MAX_CPU_STREAMS);
	AUTO_BUFFER header = { 0 };

	if (writer->left_out_count && !writer->written_count)
		return no_tracepoints(writer->trace);
	(void)vector_slot(&writer->spool.cpus, cpu_count - 1);
	TRY(page_spool_finish(&writer->spool));
	write_header(writer, &header);
	TRY(output_flush(writer->output, &header));
	note_omissions(writer);
	return page_spool_write(&writer->spool, writer->output);
}

static void destroy(struct sink *sink)
{
	struct writer *writer = CONTAINER_OF(sink, struct writer, sink);

	page_spool_deinit(&writer->spool);
	vector_deinit(&writer->classes);
	vector_deinit(&writer->kallsyms);
	table_deinit(&writer->threads);
	table_deinit(&writer->seen_addresses);
	arena_deinit(&writer->arena);
	free(writer);
}

struct error *tracedat_writer_create(const struct trace *trace, bool big_endian,
				     struct output *output, struct sink **ret)
{
	if (!trace->tracing_data)
		return no_tracepoints(trace);
	struct writer *writer = NEW(struct writer);
	struct error *error =
		page_spool_init(&writer->spool, big_endian, trace->tracing_data->word_size);

	writer->sink = (struct sink){ .kinds = KIND(EVENT_SAMPLE) | KIND(EVENT_LOST),
				      .merges_nameless = true,
				      .order = ORDER_ON_EACH_CPU,
				      .commit = commit,
				      .finish = finish,
				      .destroy = destroy };
	writer->trace = trace;
	writer->output = output;
	if (error)
		destroy(&writer->sink);
	else
		*ret = &writer->sink;
	return error;
}
