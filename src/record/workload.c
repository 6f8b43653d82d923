#include "record/workload.h"

#include <errno.h>
#include <fcntl.h>
#include <string.h>
#include <sys/wait.h>
#include <unistd.h>

// A shell's exit statuses.
enum {
	CANNOT_RUN = 126,
	NOT_FOUND = 127,
	KILLED_BY_SIGNAL = 128
};

enum {
	READ_END,
	WRITE_END
};

static _Noreturn void run_child(int go, int failure, char *const *command)
{
	char byte;

	if (TEMP_FAILURE_RETRY(read(go, &byte, 1)) != 1)
		_exit(CANNOT_RUN);
	execvp(command[0], command);
	int cause = errno;

	_exit(write(failure, &cause, sizeof(cause)) > 0 && cause == ENOENT ? NOT_FOUND
									   : CANNOT_RUN);
}

// Pipes, not a socket pair: a small kernel may have no networking.
struct error *workload_prepare(struct workload *workload, char *const *command,
			       const sigset_t *signal_mask, bool spare_stdout)
{
	int go[2] = { -1, -1 }, failure[2] = { -1, -1 };
	pid_t pid = pipe2(go, O_CLOEXEC) || pipe2(failure, O_CLOEXEC) ? -1 : fork();
	struct error *error = pid < 0 ? error_from_errno("%s: cannot start", command[0]) : NULL;

	if (pid <= 0) {
		close(go[WRITE_END]);
		close(failure[READ_END]);
	}
	if (!pid) {
		if (spare_stdout)
			dup2(STDERR_FILENO, STDOUT_FILENO);
		sigprocmask(SIG_SETMASK, signal_mask, NULL);
		run_child(go[READ_END], failure[WRITE_END], command);
	}
	close(go[READ_END]);
	close(failure[WRITE_END]);
	if (!error)
		*workload = (struct workload){ .pid = pid,
					       .program = command[0],
					       .go = go[WRITE_END],
					       .failure = failure[READ_END] };
	return error;
}

struct error *workload_start(struct workload *workload)
{
	int cause = 0;

	if (write(workload->go, "", 1) < 0 ||
	    TEMP_FAILURE_RETRY(read(workload->failure, &cause, sizeof(cause))) < 0)
		cause = errno;
	return cause ? error_failed("%s: cannot run: %s", workload->program, strerror(cause))
		     : NULL;
}

static bool reap(struct workload *workload, int flags)
{
	int status;

	if (!workload->has_ended &&
	    TEMP_FAILURE_RETRY(waitpid(workload->pid, &status, flags)) > 0) {
		workload->has_ended = true;
		workload->status = WIFEXITED(status) ? WEXITSTATUS(status)
						     : KILLED_BY_SIGNAL + WTERMSIG(status);
	}
	return workload->has_ended;
}

bool workload_has_ended(struct workload *workload)
{
	return workload->pid && reap(workload, WNOHANG);
}

void workload_stop(struct workload *workload)
{
	if (!workload->pid)
		return;
	close(workload->go);
	close(workload->failure);
	if (!workload_has_ended(workload))
		kill(workload->pid, SIGTERM);
	reap(workload, 0);
	workload->pid = 0;
}
