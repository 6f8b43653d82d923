// Gathers encoded events into packets: one stream for each CPU of each input.
//
// Time must not step back within a stream. An event that would make it do so is set aside; such
// events are sorted and go into a further stream of the same CPU.
#pragma once

#include "formats/ctf/write_encode.h"
#include "formats/ctf/write_files.h"
#include "formats/ctf/write_metadata.h"

#define CTF_MAX_WRITTEN_STREAMS 16384 // Linux has at most 8,192 CPUs
#define CTF_MAX_WRITTEN_CLASSES 65536 // and under 3,000 tracepoints

struct stream_writer;

// `path` is for messages.
struct stream_writer *stream_writer_create(const char *path, bool big_endian);
void stream_writer_destroy(struct stream_writer *writer);
// Appends a batch's samples and losses. Packets that become full go to `outbox`.
struct error *stream_writer_add(struct stream_writer *writer, const struct batch *batch,
				const struct ctf_encoder *encoder, struct outbox *outbox);
struct error *stream_writer_finish(struct stream_writer *writer, struct outbox *outbox);
// After the last event: fills in the byte order, the framing and the layouts that were used.
void stream_writer_declare(const struct stream_writer *writer, struct written_metadata *metadata);
