// What the commands share: the options that choose inputs, and running a view.
#pragma once

#include "cli/options.h"
#include "pipeline/session.h"

extern const struct option_spec input_options[];  // -i, -f, --time-offset, --raw-fields, --jobs
extern const struct option_spec symbol_options[]; // --symfs, --kallsyms, -k, --buildid-dir, ...
extern const struct option_spec filter_options[]; // --time, -C, --pid, --tid, -c, --filter, ...

// What those tables have set. A command may adjust it before it opens a session.
extern struct session_options cli_session_options;
extern bool cli_force;

// Opens the inputs: by default perf.data, or else trace.dat. Damage that is found in them later
// makes the exit status 3.
struct error *cli_open(struct session **ret);
// Standard output, through a pager if it is a terminal.
struct output *cli_stdout(void);
// Whether standard output shows colours.
bool cli_use_colour(void);
// A file or folder to write: never an input, and an existing one only with -f. A signal removes
// what there is of it. `hallmark` is NULL for a file; see output_open_folder. The result is
// given its final name when the command succeeds.
struct error *cli_create_output(const char *path, const char *hallmark, struct output **ret);
// Runs the sink, with a progress bar if that takes long, and destroys it.
struct error *cli_run(struct session *session, struct sink *sink);
// One line on standard error.
void cli_message(const char *format, ...) PRINTF_LIKE(1);
// The status to exit with if the command returns no error.
void cli_set_exit_status(int status);
