// What the commands share: the options that choose inputs, and running a view.
#pragma once

#include "cli/options.h"
#include "cli/terminal.h"
#include "pipeline/session.h"

enum exit_status {
	EXIT_DONE,
	EXIT_FAILED,
	EXIT_USAGE,
	EXIT_DAMAGED, // and all that was intact was delivered
};

extern const struct option_spec input_options[];  // -i, -f, --time-offset, --raw-fields, --jobs
extern const struct option_spec symbol_options[]; // --symfs, --kallsyms, -k, --buildid-dir, ...
extern const struct option_spec filter_options[]; // --time, -C, --pid, --tid, -c, --filter, ...

// What those tables have set. A command may adjust it before it opens a session.
extern struct session_options cli_session_options;
extern bool cli_force;

// Opens the inputs: by default perf.data, or else trace.dat. Damage that is found in them later
// makes the exit status 3.
struct error *cli_open(struct session **ret);
// A file or folder to write: never an input, and an existing one only with -f. A signal removes
// what there is of it. `hallmark` is NULL for a file; see output_open_folder. The result is
// given its final name when the command succeeds.
struct error *cli_create_output(const char *path, const char *hallmark, struct output **ret);
// Gives it that name now.
struct error *cli_finish_output(void);
// Runs the sink, with a progress bar if that takes long, and destroys it.
struct error *cli_run(struct session *session, struct sink *sink);
// The status to exit with if the command returns no error.
void cli_set_exit_status(int status);

// For main: around a command. The second reports the error and gives the exit status.
void cli_begin(void);
int cli_end(struct error *error);
