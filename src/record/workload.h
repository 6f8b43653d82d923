// The command to record: forked first, so that events can be attached to it, and started later.
#pragma once

#include <signal.h>

#include "base/error.h"

// A zeroed workload has no process.
struct workload {
	pid_t pid;
	const char *program;
	int go;      // a byte written here starts it
	int failure; // gives exec's errno, or ends when exec succeeds
	bool has_ended;
	int status; // as a shell gives it: 128 and the signal's number if it was killed
};

// The command will run with `signal_mask`. With `spare_stdout`, its output goes to standard error.
struct error *workload_prepare(struct workload *workload, char *const *command,
			       const sigset_t *signal_mask, bool spare_stdout);
struct error *workload_start(struct workload *workload);
// Does not wait.
bool workload_has_ended(struct workload *workload);
// Sends SIGTERM if it is still running, and waits.
void workload_stop(struct workload *workload);
