// Writes a perf.data, as a file or in the form that goes through a pipe.
//
// A file can be read at every moment. Until it is finished, its data begins with a preamble of
// the records that describe a pipe; finishing moves the header's data offset past them:
//
//   header | ids | attributes | preamble | records ... | feature table | features
//                             ^ unfinished ^ finished
#pragma once

#include "base/output.h"
#include "event/trace.h"
#include "formats/perf/features.h"
#include "formats/perf/write_record.h"

struct perf_writer_options {
	struct output *output;
	bool big_endian;
	uint8_t word_size; // of the perf that is to read it
	bool is_pipe;
	bool is_durable;           // a power cut while finishing must not spoil the file
	int compression_level;     // of zstd; 0 for none
	uint32_t last_record_type; // the preamble uses none above it; 0 for no limit
};

struct perf_writer;

// Whether an output can take only the pipe form.
bool perf_output_is_pipe(const struct output *output);

struct error *perf_writer_create(const struct perf_writer_options *options,
				 struct perf_writer **ret);
void perf_writer_destroy(struct perf_writer *writer);

// The description. What is added after the start is in a finished file, but of that only events
// are in a pipe. The writer makes the features EVENT_DESC, AUXTRACE and COMPRESSED itself.

// Copies what it needs.
struct error *perf_writer_add_event(struct perf_writer *writer,
				    const struct event_description *event);
struct error *perf_writer_add_binary(struct perf_writer *writer,
				     const struct recorded_binary *binary);
// An empty buffer for the feature's content, in the file's byte order.
struct buffer *perf_writer_feature(struct perf_writer *writer, unsigned feature);
void perf_writer_set_sample_times(struct perf_writer *writer, uint64_t first, uint64_t last);
// Writes the description.
struct error *perf_writer_start(struct perf_writer *writer);

// The data. Each call has reached the output when it returns.

// Whole records in the file's byte order.
struct error *perf_writer_records(struct perf_writer *writer, struct bytes records);
// Tells readers that no later record is older than those before the previous round.
struct error *perf_writer_end_round(struct perf_writer *writer);
// A chunk of hardware trace. Its size is that of `data`.
struct error *perf_writer_aux(struct perf_writer *writer, struct auxtrace_record chunk,
			      struct bytes data);

struct error *perf_writer_finish(struct perf_writer *writer);
// Bytes written so far.
uint64_t perf_writer_size(const struct perf_writer *writer);
