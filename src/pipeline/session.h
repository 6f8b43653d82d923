// A session opens inputs of any format and runs their events, in order and with their threads
// and mappings known, through a sink.
#pragma once

#include "event/sink.h"
#include "event/source.h"
#include "pipeline/filter.h"
#include "symbols/module.h"

struct session_input {
	const char *path;
	bool has_time_offset;
	int64_t time_offset; // nanoseconds added to its events' times
};

// What these point to must outlive the session.
struct session_options {
	const struct session_input *inputs;
	size_t input_count;
	struct symbol_options symbols;
	struct filter_options filter;
	bool raw_fields;
	bool no_aux_decoding;
	unsigned thread_count; // 0: one for each CPU

	// Each may be NULL.
	void (*on_message)(void *context, const char *message);
	void (*on_progress)(void *context, uint64_t done, uint64_t total);
	void (*on_close)(void *context, const struct catalog *catalog);
	void *context;
};

struct session;

struct error *session_open(const struct session_options *options, struct session **ret);
void session_close(struct session *session);

static inline void session_close_indirect(struct session **session)
{
	session_close(*session);
}

#define AUTO_SESSION CLEANUP(session_close_indirect) struct session

struct catalog *session_catalog(struct session *session);
// The reader of one input, for the commands that show a format's own structure.
struct source *session_source(struct session *session, size_t input);
struct modules *session_modules(struct session *session, size_t input);
// For a sink that needs every sample and filters its own results: the session stops applying
// the filter. NULL if there is none.
struct filter *session_take_filter(struct session *session);
// Reads to the end. A session runs once. The sink stays the caller's, who destroys it before
// closing the session.
struct error *session_run(struct session *session, struct sink *sink);

// In place of session_run, a caller may take the batches itself, in its own thread, with the
// session's one worker. Replaces the batch's events; leaves none at the end.
struct error *session_read(struct session *session, unsigned kinds, struct batch *batch);
struct worker *session_worker(struct session *session);
