// How a command ends: its output gets its name or is removed, and its error becomes an exit status.
#pragma once

#include "base/output.h"

enum exit_status {
	EXIT_DONE,
	EXIT_FAILED,
	EXIT_USAGE,
	EXIT_DAMAGED, // and all that was intact was delivered
};

// A file or folder to write: never an input, and an existing one only with -f. A signal removes
// what there is of it. `hallmark` is NULL for a file; see output_open_folder. The result is
// given its final name when the command succeeds.
struct error *cli_create_output(const char *path, const char *hallmark, struct output **ret);
// Gives it that name now.
struct error *cli_finish_output(void);

// The status to exit with if the command returns no error.
void cli_set_exit_status(int status);

// For main: around a command. The second reports the error and gives the exit status.
void cli_begin(void);
int cli_end(struct error *error);
