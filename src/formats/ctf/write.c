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
	struct outbox outboxes[MAX_WORKERS];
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

	return stream_writer_add(writer->streams, batch, &writer->encoders[worker->index],
				 &writer->outboxes[worker->index]);
}

static struct error *writer_follow_up(struct sink *sink, struct worker *worker)
{
	struct writer *writer = CONTAINER_OF(sink, struct writer, sink);

	return outbox_write(&writer->outboxes[worker->index], writer->folder);
}

static struct error *writer_finish(struct sink *sink, struct worker *worker)
{
	struct writer *writer = CONTAINER_OF(sink, struct writer, sink);
	struct outbox *outbox = &writer->outboxes[worker->index];
	CLEANUP(written_metadata_deinit) struct written_metadata metadata = { 0 };
	AUTO_BUFFER text = { 0 };

	TRY(stream_writer_finish(writer->streams, outbox));
	stream_writer_declare(writer->streams, &metadata);
	written_metadata_describe(&metadata, writer->catalog->traces.items[0]);
	if (writer->options.major_version == 2)
		write_json_metadata(&text, &metadata);
	else
		write_tsdl_metadata(&text, &metadata);
	outbox_add(outbox, CTF_METADATA_NAME, 0, &text);
	return outbox_write(outbox, writer->folder);
}

static void writer_destroy(struct sink *sink)
{
	struct writer *writer = CONTAINER_OF(sink, struct writer, sink);

	stream_writer_destroy(writer->streams);
	for (size_t i = 0; i < MAX_WORKERS; i++) {
		ctf_encoder_deinit(&writer->encoders[i]);
		outbox_deinit(&writer->outboxes[i]);
	}
	free(writer);
}

struct sink *ctf_writer_create(const struct output *folder, const struct catalog *catalog,
			       struct ctf_write_options options)
{
	struct writer *writer = NEW(struct writer);

	writer->sink = (struct sink){ .kinds = KIND(EVENT_SAMPLE) | KIND(EVENT_LOST),
				      .merges_nameless = true,
				      .order = ORDER_ON_EACH_CPU,
				      .process = writer_process,
				      .commit = writer_commit,
				      .follow_up = writer_follow_up,
				      .finish = writer_finish,
				      .destroy = writer_destroy };
	writer->folder = folder;
	writer->catalog = catalog;
	writer->options = options;
	writer->streams = stream_writer_create(folder->path, options.big_endian);
	for (size_t i = 0; i < MAX_WORKERS; i++)
		writer->encoders[i].big_endian = options.big_endian;
	return &writer->sink;
}
