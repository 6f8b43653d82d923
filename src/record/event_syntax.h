// Parses the argument of -e. Nothing here knows which events exist.
//
//   list   = item {"," item}
//   item   = event | [NAME] "{" event {"," event} "}" [":" MODIFIERS]
//   event  = source ["/" [term {"," term}] "/"] [[":"] MODIFIERS]
//   source = NAME | SYSTEM ":" NAME | "mem:" ADDRESS ["/" LENGTH] [":" ACCESS]
//   term   = NAME ["=" VALUE]
#pragma once

#include "base/arena.h"
#include "base/error.h"

// Every text points into what was parsed, so that a later error can show its place.
struct term_syntax {
	struct text name;
	struct text value; // `data` is NULL if it has none
	const struct term_syntax *next;
};

struct event_syntax {
	struct text whole;
	struct text name;   // an event, a PMU, a tracepoint's system, or "mem"
	struct text suffix; // after a colon: a tracepoint's name, or modifiers; the name decides
	struct text address, length, access; // of a breakpoint
	bool has_terms;
	const struct term_syntax *terms;
	struct text modifiers;
	const struct event_syntax *next;
};

struct item_syntax {
	bool is_group;
	struct text group_name, group_modifiers;
	const struct event_syntax *events;
	const struct item_syntax *next;
};

struct error *event_syntax_parse(const char *list, struct arena *arena,
				 const struct item_syntax **ret);
// For the terms that a named event stands for in sysfs.
struct error *term_syntax_parse(const char *terms, struct arena *arena,
				const struct term_syntax **ret);
