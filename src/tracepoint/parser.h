// Parses the C expressions that a print format has for arguments.
//
// What cannot be parsed is term_unknown, and spoils only the terms that depend on it.
#pragma once

#include "tracepoint/term.h"
#include "tracepoint/tokens.h"
#include "tracepoint/tracepoint.h"

#define MAX_EXPRESSION_DEPTH 256

struct parser {
	struct term_builder builder;
	const struct tracepoint *tracepoint;
	const struct variable *variables; // of the statement expressions around this place
	unsigned depth;
};

// The tokens must make one expression, with none left over.
const struct term *parse_expression(struct parser *parser, struct tokens tokens);
// A call of one of the kernel's helpers, such as __print_flags, or of a compiler's.
const struct term *parse_call(struct parser *parser, struct text name, struct tokens arguments);
