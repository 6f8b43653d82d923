// Reads a CTF trace that is in memory and prints it, for the unit tests and the fuzzers.
#pragma once

#include "formats/ctf/reader.h"
#include "views/script/script.h"

// A string literal, with any zeros that it holds.
#define DATA(literal) bytes_of_text(TEXT(literal))

struct reading {
	struct script_options options;
	void (*on_event)(struct buffer *out, const struct event *event); // in place of the text
	struct buffer text;
	struct buffer messages; // or the error; a line each
	unsigned damage_count;
};

static inline void reading_deinit(struct reading *reading)
{
	buffer_deinit(&reading->text);
	buffer_deinit(&reading->messages);
}

#define AUTO_READING CLEANUP(reading_deinit) struct reading

static inline void keep_message(void *context, const char *message)
{
	buffer_printf(context, "%s\n", message);
}

static inline void print_batch(struct reading *reading, struct sink *sink, struct worker *worker,
			       struct batch *batch)
{
	size_t count = batch->count;

	batch->count = 0;
	for (size_t i = 0; i < count; i++) {
		if (reading->on_event)
			reading->on_event(&worker->out, &batch->events[i]);
		else if (batch->events[i].cls->kind == EVENT_SAMPLE)
			batch->events[batch->count++] = batch->events[i];
	}
	sink->process(sink, worker, batch);
	error_destroy(sink->commit(sink, worker, batch));
	buffer_text(&reading->text, buffer_as_text(&worker->out));
	worker->out.length = batch->count = 0;
	arena_reset(&batch->arena);
}

static inline void print_source(struct reading *reading, struct source *source)
{
	struct sink *sink =
		babeltrace_text_sink_create(&reading->options, source->trace->catalog, NULL);
	AUTO_FREE struct batch *batch = NEW(struct batch);
	struct worker worker = { 0 };

	while (!source->read(source, batch) && batch->count)
		print_batch(reading, sink, &worker, batch);
	sink->destroy(sink);
	arena_deinit(&batch->arena);
	arena_deinit(&worker.scratch);
	buffer_deinit(&worker.out);
}

// The streams are named "s0", "s1" and so on.
static inline void read_streams(struct reading *reading, struct bytes metadata,
				const struct bytes *streams, size_t count)
{
	struct catalog catalog = { .diagnostics = { keep_message, .context = &reading->messages } };
	struct ctf_folders folders = { 0 };
	struct ctf_folder *folder = vector_slot(&folders, 0);
	struct source *source;

	reading->text.length = reading->messages.length = 0;
	input_init_bytes(&folder->metadata, "metadata", metadata);
	for (size_t i = 0; i < count; i++) {
		AUTO_FREE char *name = format_string("s%zu", i);

		input_init_bytes(vector_slot(&folder->streams, i), name, streams[i]);
	}
	struct error *error = ctf_source_open("trace", &folders, &catalog, &source);

	if (error) {
		keep_message(&reading->messages, error->message);
		error_destroy(error);
	} else {
		print_source(reading, source);
		source->destroy(source);
	}
	reading->damage_count = catalog.diagnostics.damage_count;
	catalog_deinit(&catalog);
}

static inline void read_trace(struct reading *reading, const char *metadata, struct bytes stream)
{
	read_streams(reading, bytes_of_text(text_of(metadata)), &stream, 1);
}
