// Gathers encoded events into packets and files: one stream for each CPU of each input.
//
// Time must not step back within a stream. An event that would make it do so is set aside; such
// events are sorted and go into a further stream of the same CPU.
#pragma once

#include "base/output.h"
#include "formats/ctf/write_encode.h"
#include "formats/ctf/write_metadata.h"

#define CTF_MAX_WRITTEN_STREAMS 16384 // Linux has at most 8,192 CPUs
#define CTF_MAX_WRITTEN_CLASSES 65536 // and under 3,000 tracepoints

struct stream_writer;

struct stream_writer *stream_writer_create(const struct output *folder, bool big_endian);
void stream_writer_destroy(struct stream_writer *writer);
// Appends a batch's samples and losses.
struct error *stream_writer_add(struct stream_writer *writer, const struct batch *batch,
				const struct ctf_encoder *encoder);
struct error *stream_writer_finish(struct stream_writer *writer);
// After the last event: fills in the byte order, the framing and the layouts that were used.
void stream_writer_declare(const struct stream_writer *writer, struct written_metadata *metadata);

// Appends to a file in the folder, which it creates if need be.
struct error *append_to_folder_file(const struct output *folder, const char *name,
				    struct bytes bytes);
