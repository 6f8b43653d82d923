// What the public library's opaque handles are.
#pragma once

#include "crosstrace/crosstrace.h"
#include "pipeline/session.h"

struct xt_event {
	const struct event *event;
	struct worker *worker;
};

struct xt_trace {
	struct session_input input;
	struct session *session;
	const struct trace *trace;
	bool is_started;
	struct xt_event current;
	size_t next; // in the batch
	struct batch batch;
};
