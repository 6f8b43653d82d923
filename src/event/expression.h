// Selects events by name and field, in the kernel's filter syntax, for any input format.
#pragma once

#include "event/sink.h"
#include "event/trace.h"

struct expression;

// A syntax error points at the place. A name that no class in the catalog has is an error too.
struct error *expression_parse(const char *text, const struct catalog *catalog,
			       struct expression **ret);
void expression_destroy(struct expression *expression);
// Workers may call this at the same time.
bool expression_matches(struct expression *expression, struct worker *worker,
			const struct event *event);
