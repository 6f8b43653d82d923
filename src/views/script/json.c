// `script --json`: one object a line, the same for every input format.
#include "base/escape.h"
#include "base/text.h"
#include "event/per_worker.h"
#include "views/json_value.h"
#include "views/script/script.h"

#define LONGEST_HEADER 160 // the numbers and their keys

// The JSON of names and frames, rendered once by each worker.
struct renderings {
	VECTOR(struct text) classes; // "event":"name"
	VECTOR(struct text) frames;  // from "symbol" to the closing brace
	struct table comms;          // of struct text
	struct arena arena;
	struct buffer spare;
};

struct json {
	struct sink sink;
	const struct script_options *options;
	bool names_source;
	PER_WORKER(struct renderings) renderings;
};

static struct text keep_spare(struct renderings *renderings)
{
	struct text kept = arena_text(&renderings->arena, buffer_as_text(&renderings->spare));

	renderings->spare.length = 0;
	return kept;
}

static struct text class_text(const struct json *view, struct renderings *renderings,
			      const struct event_class *cls)
{
	struct text *text = vector_slot(&renderings->classes, cls->index);

	if (likely(text->data))
		return *text;
	if (view->names_source) {
		buffer_string(&renderings->spare, "\"source\":");
		buffer_json_string(&renderings->spare, text_of(cls->trace->path));
		buffer_char(&renderings->spare, ',');
	}
	buffer_string(&renderings->spare, "\"event\":");
	buffer_json_string(&renderings->spare, cls->name.raw);
	return *text = keep_spare(renderings);
}

static struct text comm_text(struct renderings *renderings, const struct name *comm)
{
	struct text *text = table_get(&renderings->comms, (uintptr_t)comm);

	if (unlikely(!text)) {
		buffer_string(&renderings->spare, "\"comm\":");
		buffer_json_string(&renderings->spare, comm->raw);
		buffer_char(&renderings->spare, ',');
		text = ARENA_NEW(&renderings->arena, struct text);
		*text = keep_spare(renderings);
		table_put(&renderings->comms, (uintptr_t)comm, text);
	}
	return *text;
}

static struct text frame_text(struct renderings *renderings, const struct frame *frame)
{
	struct text *text = vector_slot(&renderings->frames, frame->id);
	struct buffer *spare = &renderings->spare;

	if (likely(text->data))
		return *text;
	if (frame->symbol) {
		buffer_string(spare, ",\"symbol\":");
		buffer_json_string(spare, frame->symbol->name.raw);
		buffer_string(spare, ",\"offset\":");
		buffer_unsigned(spare, frame->symbol_offset);
	}
	if (frame->module) {
		buffer_string(spare, ",\"dso\":");
		buffer_json_string(spare, frame->module->path.raw);
	}
	buffer_string(spare, frame->is_inlined ? ",\"inlined\":true}" : "}");
	return *text = keep_spare(renderings);
}

static void print_header(const struct json *view, struct renderings *renderings, struct buffer *out,
			 const struct event *event)
{
	bool has_comm = event->has & HAS_TID && event->task->is_named;
	struct text comm = has_comm ? comm_text(renderings, event->task->comm) : TEXT("");
	struct text name = class_text(view, renderings, event->cls);
	char *to = put_text(buffer_reserve(out, LONGEST_HEADER + comm.length + name.length),
			    TEXT("{"));

	if (event->has & HAS_TIME)
		to = put_text(put_unsigned(put_text(to, TEXT("\"time\":")), event->time),
			      TEXT(","));
	if (event->has & HAS_CPU)
		to = put_text(put_signed(put_text(to, TEXT("\"cpu\":")), event->cpu), TEXT(","));
	if (event->has & HAS_PID)
		to = put_text(put_signed(put_text(to, TEXT("\"pid\":")), event->pid), TEXT(","));
	if (event->has & HAS_TID)
		to = put_text(put_signed(put_text(to, TEXT("\"tid\":")), event->tid), TEXT(","));
	to = put_text(put_text(to, comm), name);
	if (event->has & HAS_PERIOD)
		to = put_unsigned(put_text(to, TEXT(",\"period\":")), event->period);
	buffer_commit(out, to);
}

// An address is a string, since many readers of JSON round numbers above 2^53.
static void print_frame(struct renderings *renderings, struct buffer *out,
			const struct stack_entry *entry)
{
	struct text text = frame_text(renderings, entry->frame);
	char *to = put_text(buffer_reserve(out, 32 + text.length), TEXT("{\"ip\":\"0x"));

	to = put_text(put_hex(to, entry->address), TEXT("\""));
	buffer_commit(out, put_text(put_text(to, text), TEXT(",")));
}

static void print_stack(const struct json *view, struct renderings *renderings,
			struct worker *worker, const struct event *event)
{
	struct stack_entry alone = { event->ip, NULL };
	struct stack stack = { &alone, 0 };

	if (event->has & HAS_CHAIN && !view->options->hide_stacks)
		stack = unwind(worker->unwinder, event, &view->options->stack);
	if (!stack.depth && event->has & HAS_IP) {
		alone.frame = resolve(worker->resolver, event->task, event->mode, event->ip);
		stack = (struct stack){ &alone, 1 };
	}
	if (!stack.depth)
		return;
	buffer_string(&worker->out, ",\"stack\":[");
	for (size_t i = 0; i < stack.depth; i++)
		print_frame(renderings, &worker->out, &stack.entries[i]);
	worker->out.data[worker->out.length - 1] = ']';
}

static void print_bookkeeping(struct renderings *renderings, struct worker *worker,
			      const struct event *event)
{
	struct buffer *out = &worker->out;
	size_t start = out->length;

	if (event->cls->kind == EVENT_LOST && event->lost) {
		buffer_string(out, ",\"fields\":{\"lost\":");
		buffer_unsigned(out, event->lost);
	} else {
		script_print_bookkeeping(event, worker);
		buffer_text(&renderings->spare, text_after(buffer_as_text(out), start));
		out->length = start;
		buffer_string(out, ",\"fields\":{\"text\":");
		buffer_json_string(out, buffer_as_text(&renderings->spare));
		renderings->spare.length = 0;
	}
	buffer_char(out, '}');
}

static void process(struct sink *sink, struct worker *worker, const struct batch *batch)
{
	struct json *view = CONTAINER_OF(sink, struct json, sink);
	struct renderings *renderings = per_worker_get(&view->renderings, worker);

	batch_each(event, batch) {
		const struct event_class *cls = event->cls;

		if (unlikely(cls->kind != EVENT_SAMPLE) && !script_shows_class(view->options, cls))
			continue;
		print_header(view, renderings, &worker->out, event);
		if (unlikely(cls->kind != EVENT_SAMPLE))
			print_bookkeeping(renderings, worker, event);
		else
			print_stack(view, renderings, worker, event);
		if (cls->kind == EVENT_SAMPLE && cls->field_count) {
			buffer_string(&worker->out, ",\"fields\":");
			json_print_members(&worker->out, event_values(event, &worker->scratch),
					   cls->field_count);
			arena_reset(&worker->scratch);
		}
		buffer_string(&worker->out, "}\n");
	}
}

static void renderings_deinit(struct renderings *renderings)
{
	vector_deinit(&renderings->classes);
	vector_deinit(&renderings->frames);
	table_deinit(&renderings->comms);
	arena_deinit(&renderings->arena);
	buffer_deinit(&renderings->spare);
}

static void destroy(struct sink *sink)
{
	struct json *view = CONTAINER_OF(sink, struct json, sink);

	per_worker_deinit(&view->renderings, renderings_deinit);
	free(view);
}

struct sink *json_sink_create(const struct script_options *options, const struct catalog *catalog,
			      struct output *output)
{
	struct json *view = NEW(struct json);

	view->sink =
		(struct sink){ .kinds = options->shown_records ? ALL_KINDS : KIND(EVENT_SAMPLE),
			       .merges_nameless = true,
			       .output = output,
			       .process = process,
			       .destroy = destroy };
	view->options = options;
	view->names_source = catalog->traces.count > 1;
	return &view->sink;
}
