// The counts that `perf stat record` saved.
#pragma once

#include "event/sink.h"
#include "formats/perf/record_text.h"

// What one counter added during a round, scaled up if it ran for only part of it.
struct stat_count {
	const struct perf_event *event;
	int32_t cpu, tid; // -1 for any
	uint64_t value, time_enabled, time_running;
};

// All the counters, read at one time: at the end of the run, or of an interval.
struct stat_round {
	const struct perf_file *file;
	const struct stat_count *counts; // by event, then thread, then CPU
	size_t count;
	uint64_t time, duration; // since the start, and since the round before
	bool is_first, is_final;
	bool is_by_cpu; // recorded with -A
};

typedef void stat_printer(struct buffer *out, const struct stat_round *round);

// As `perf script` and as `perf stat report` print them.
stat_printer stat_print_table, stat_print_report;

struct sink *stat_sink_create(const struct perf_file *file, stat_printer *print,
			      struct output *output);
