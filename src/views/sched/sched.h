// `sched latency` and `sched timehist`: perf's two views of the scheduler, made from the timeline.
// What the recording does not show is a "-", where perf prints a zero.
#pragma once

#include "views/timeline/timeline.h"

// What both views work on. See timeline_create for the filter.
struct sched_setting {
	struct catalog *catalog;
	struct filter *filter;
	struct output *output;
};

enum latency_key {
	LATENCY_BY_AVERAGE,
	LATENCY_BY_LONGEST,
	LATENCY_BY_COUNT,
	LATENCY_BY_RUN_TIME,
	LATENCY_BY_TID,
	LATENCY_KEY_COUNT,
};

struct latency_options {
	enum latency_key keys[LATENCY_KEY_COUNT];
	size_t key_count;
	bool per_thread; // and not per name
	bool shows_percentiles, shows_histogram;
};

struct timehist_options {
	bool shows_runs, shows_summary;
	bool shows_wakeups, shows_migrations;
	bool shows_next, shows_cpus, shows_state, shows_priority, shows_stacks;
	uint32_t max_stack;
};

// What these point to must outlive the sink.
struct sink *latency_sink_create(const struct sched_setting *setting,
				 const struct latency_options *options);
struct sink *timehist_sink_create(const struct sched_setting *setting,
				  const struct timehist_options *options);
