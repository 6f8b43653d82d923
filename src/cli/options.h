// Options are declared in tables, which give both the parser and --help.
#pragma once

#include "base/error.h"

// A table of these ends with a zeroed row. One of the four targets is set. Every flag also has a
// --no- form. An `argument` in brackets is optional.
struct option_spec {
	char letter; // 0 if it has none
	const char *name;
	const char *argument; // its name in the help; NULL for a flag
	const char *help;     // NULL hides it
	bool *flag;
	const char **string;
	uint32_t *number; // no more than INT32_MAX, however large the argument
	// Gets the argument, or NULL if there is none. For a flag's --no- form it gets "no".
	struct error *(*parse)(const char *argument);
};

// False at the end of a table, and for NULL.
static inline bool option_is_row(const struct option_spec *spec)
{
	return spec && (spec->letter || spec->name);
}

struct command {
	const char *name; // one word, or two: "sched latency"
	const char *summary;
	const char *operands;                 // for the usage line; NULL if it takes none
	const char *examples;                 // lines that start with "crosstrace", and comments
	const struct option_spec *options[6]; // up to five tables
	// Gives further tables by index, and NULL after the last. May be NULL.
	const struct option_spec *(*more_options)(size_t index);
	// perf's flags for this command that we lack, such as "-s --script", to say so clearly.
	const char *perf_only;
	bool runs_program; // options end at the first operand
	// `operands` ends with NULL.
	struct error *(*run)(char **operands);
};

// Sets the options' targets, and `*ret` to the operands, or to NULL if help was asked for.
struct error *options_parse(const struct command *command, int argc, char **argv, char ***ret);
bool options_was_given(const struct option_spec *spec);
void options_print_help(const struct command *command);
// For an argument that is one of `choices`, which ends with NULL. Letter case does not matter.
struct error *options_choose(const char *option, const char *argument, const char *const *choices,
			     unsigned *ret);
