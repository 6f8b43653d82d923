#include "formats/ctf/write.h"

#include "formats/ctf/constants.h"
#include "formats/ctf/write_metadata.h"

struct writer {
	struct sink sink;
	const struct output *folder;
	const struct catalog *catalog;
	struct ctf_write_options options;
	struct stream_writer *streams;
	struct written_metadata metadata;
	struct table declared_layouts;
	struct ctf_encoder encoders[MAX_WORKERS];
};

static void writer_process(struct sink *sink, struct worker *worker, const struct batch *batch)
{
	struct writer *writer = CONTAINER_OF(sink, struct writer, sink);

	ctf_encode_batch(&writer->encoders[worker->index], worker, batch);
}

// Each worker has layouts of its own. Numbering them here, in the order of the events, makes the
// trace the same however many workers there are.
static void assign_id(struct writer *writer, struct event_layout *layout)
{
	uint64_t hash = layout_key_hash(&layout->key);
	const struct event_layout *twin =
		table_find(&writer->declared_layouts, hash, layout_has_key, &layout->key);

	layout->has_id = true;
	layout->id = twin ? twin->id : (uint32_t)writer->metadata.layouts.count;
	if (twin)
		return;
	table_add(&writer->declared_layouts, hash, layout);
	vector_push(&writer->metadata.layouts, layout);
}

static struct error *writer_commit(struct sink *sink, struct worker *worker,
				   const struct batch *batch)
{
	struct writer *writer = CONTAINER_OF(sink, struct writer, sink);
	struct ctf_encoder *encoder = &writer->encoders[worker->index];

	for (size_t i = 0; encoder->has_new_layouts && i < batch->count; i++) {
		struct event_layout *layout = encoder->events[i].layout;

		if (layout && !layout->has_id)
			assign_id(writer, layout);
	}
	encoder->has_new_layouts = false;
	return stream_writer_add(writer->streams, batch, encoder);
}

static struct error *writer_finish(struct sink *sink, struct worker *worker UNUSED)
{
	struct writer *writer = CONTAINER_OF(sink, struct writer, sink);
	AUTO_BUFFER text = { 0 };

	TRY(stream_writer_finish(writer->streams));
	writer->metadata.framing = stream_writer_framing(writer->streams, &writer->metadata.arena);
	written_metadata_describe(&writer->metadata, writer->catalog->traces.items[0]);
	if (writer->options.major_version == 2)
		write_json_metadata(&text, &writer->metadata);
	else
		write_tsdl_metadata(&text, &writer->metadata);
	return append_to_folder_file(writer->folder, CTF_METADATA_NAME, buffer_as_bytes(&text));
}

static void writer_destroy(struct sink *sink)
{
	struct writer *writer = CONTAINER_OF(sink, struct writer, sink);

	stream_writer_destroy(writer->streams);
	written_metadata_deinit(&writer->metadata);
	table_deinit(&writer->declared_layouts);
	for (size_t i = 0; i < MAX_WORKERS; i++)
		ctf_encoder_deinit(&writer->encoders[i]);
	free(writer);
}

struct sink *ctf_writer_create(const struct output *folder, const struct catalog *catalog,
			       struct ctf_write_options options)
{
	struct writer *writer = NEW(struct writer);

	writer->sink = (struct sink){ .kinds = KIND(EVENT_SAMPLE) | KIND(EVENT_LOST),
				      .process = writer_process,
				      .commit = writer_commit,
				      .finish = writer_finish,
				      .destroy = writer_destroy };
	writer->folder = folder;
	writer->catalog = catalog;
	writer->options = options;
	writer->streams = stream_writer_create(folder, options.big_endian);
	writer->metadata.big_endian = options.big_endian;
	for (size_t i = 0; i < MAX_WORKERS; i++)
		writer->encoders[i].big_endian = options.big_endian;
	return &writer->sink;
}
