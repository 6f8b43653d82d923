// Follows one machine's threads and mappings through its events, and stamps each event with its
// thread as it then was.
#pragma once

#include "event/batch.h"
#include "symbols/module.h"

struct tracker;

struct tracker *tracker_create(const struct trace *trace, struct modules *modules);
void tracker_destroy(struct tracker *tracker);
// Takes batches in sequence. An event that changes a thread gets that thread, as changed.
void tracker_stamp(struct tracker *tracker, struct batch *batch);
