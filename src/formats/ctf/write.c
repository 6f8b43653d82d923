#include "formats/ctf/write.h"

#include "formats/ctf/constants.h"
#include "formats/ctf/write_streams.h"

struct writer {
	struct sink sink;
	const struct output *folder;
	const struct catalog *catalog;
	struct ctf_write_options options;
	struct stream_writer *streams;
	struct ctf_encoder encoders[MAX_WORKERS];
};

static void writer_process(struct sink *sink, struct worker *worker, const struct batch *batch)
{
	struct writer *writer = CONTAINER_OF(sink, struct writer, sink);

	ctf_encode_batch(&writer->encoders[worker->index], worker, batch);
}

static struct error *writer_commit(struct sink *sink, struct worker *worker,
				   const struct batch *batch)
{
	struct writer *writer = CONTAINER_OF(sink, struct writer, sink);

	return stream_writer_add(writer->streams, batch, &writer->encoders[worker->index]);
}

static struct error *writer_finish(struct sink *sink, struct worker *worker UNUSED)
{
	struct writer *writer = CONTAINER_OF(sink, struct writer, sink);
	CLEANUP(written_metadata_deinit) struct written_metadata metadata = { 0 };
	AUTO_BUFFER text = { 0 };

	TRY(stream_writer_finish(writer->streams));
	stream_writer_declare(writer->streams, &metadata);
	written_metadata_describe(&metadata, writer->catalog->traces.items[0]);
	if (writer->options.major_version == 2)
		write_json_metadata(&text, &metadata);
	else
		write_tsdl_metadata(&text, &metadata);
	return append_to_folder_file(writer->folder, CTF_METADATA_NAME, buffer_as_bytes(&text));
}

static void writer_destroy(struct sink *sink)
{
	struct writer *writer = CONTAINER_OF(sink, struct writer, sink);

	stream_writer_destroy(writer->streams);
	for (size_t i = 0; i < MAX_WORKERS; i++)
		ctf_encoder_deinit(&writer->encoders[i]);
	free(writer);
}

struct sink *ctf_writer_create(const struct output *folder, const struct catalog *catalog,
			       struct ctf_write_options options)
{
	struct writer *writer = NEW(struct writer);

	writer->sink = (struct sink){ .kinds = KIND(EVENT_SAMPLE) | KIND(EVENT_LOST),
				      .merges_unmapped = true,
				      .process = writer_process,
				      .commit = writer_commit,
				      .finish = writer_finish,
				      .destroy = writer_destroy };
	writer->folder = folder;
	writer->catalog = catalog;
	writer->options = options;
	writer->streams = stream_writer_create(folder, options.big_endian);
	for (size_t i = 0; i < MAX_WORKERS; i++)
		writer->encoders[i].big_endian = options.big_endian;
	return &writer->sink;
}
