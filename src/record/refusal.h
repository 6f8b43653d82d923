// Turns the kernel's bare refusals into errors that give the cause and the cure.
#pragma once

#include "record/events.h"

// kernel.perf_event_paranoid
int paranoia_level(struct host *host);

// `cause` is errno, and `tid` is -1 for a whole CPU.
struct error *explain_open_refusal(struct host *host, const struct recorded_event *event, int tid,
				   int cause);
// The event's attribute has the highest level that was accepted.
struct error *explain_precision_refusal(const struct recorded_event *event, unsigned needed);
struct error *explain_filter_refusal(struct host *host, const struct recorded_event *event);
struct error *explain_map_refusal(struct host *host, size_t size, int cause);
