// The views that show a perf.data's own structure, in perf's layout. Every label comes from the
// file, never from the machine that reads it.
#pragma once

#include "event/sink.h"
#include "formats/perf/file.h"

// Each field of the attribute that is set, as ", name" `equals` "value".
void attr_print_fields(struct buffer *out, const struct perf_file *file,
		       const struct perf_event *event, const char *equals);
// "name{leader,member}"
void print_group(struct buffer *out, const struct perf_file *file, const struct perf_event *leader);

// --header. `in_full` adds the machine's topology.
void header_print(struct buffer *out, const struct perf_file *file, bool in_full);

struct evlist_options {
	bool verbose, frequency, groups, trace_fields;
};

void evlist_print(struct buffer *out, const struct perf_file *file,
		  const struct evlist_options *options);

// --stats, for any format. With `dumps`, -D: each record of a perf.data first.
struct sink *record_stats_sink_create(const struct catalog *catalog, bool dumps,
				      struct output *output);

struct dump_context {
	struct text path;
	uint64_t parts; // the sample parts that any event of the file has
};

// The parts of -D.
void dump_event(struct worker *worker, const struct dump_context *context,
		const struct event *event);
void dump_sample_parts(struct buffer *out, const struct perf_event *owner, const uint8_t *record,
		       const struct sample *sample);
