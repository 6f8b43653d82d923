#include "record/workload.h"

#include <errno.h>
#include <sys/socket.h>
#include <sys/wait.h>
#include <unistd.h>

// A shell's exit statuses.
enum {
	CANNOT_RUN = 126,
	NOT_FOUND = 127,
	KILLED_BY_SIGNAL = 128
};

static _Noreturn void run_child(int channel, char *const *command, const sigset_t *signal_mask,
				bool spare_stdout)
{
	char go;

	if (spare_stdout)
		dup2(STDERR_FILENO, STDOUT_FILENO);
	sigprocmask(SIG_SETMASK, signal_mask, NULL);
	if (TEMP_FAILURE_RETRY(read(channel, &go, 1)) != 1)
		_exit(CANNOT_RUN);
	execvp(command[0], command);
	int cause = errno;

	send(channel, &cause, sizeof(cause), MSG_NOSIGNAL);
	_exit(cause == ENOENT ? NOT_FOUND : CANNOT_RUN);
}

struct error *workload_prepare(struct workload *workload, char *const *command,
			       const sigset_t *signal_mask, bool spare_stdout)
{
	int ends[2];

	if (socketpair(AF_UNIX, SOCK_STREAM | SOCK_CLOEXEC, 0, ends))
		return error_from_errno("%s: cannot start", command[0]);
	pid_t pid = fork();
	struct error *error = pid < 0 ? error_from_errno("%s: cannot start", command[0]) : NULL;

	if (pid <= 0)
		close(ends[0]);
	if (!pid)
		run_child(ends[1], command, signal_mask, spare_stdout);
	close(ends[1]);
	if (!error)
		*workload =
			(struct workload){ .pid = pid, .program = command[0], .channel = ends[0] };
	return error;
}

struct error *workload_start(struct workload *workload)
{
	int cause = 0;

	// A successful exec closes the other end.
	if (send(workload->channel, "", 1, MSG_NOSIGNAL) < 0 ||
	    TEMP_FAILURE_RETRY(read(workload->channel, &cause, sizeof(cause))) < 0)
		cause = errno;
	errno = cause;
	return cause ? error_from_errno("%s: cannot run", workload->program) : NULL;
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
	close(workload->channel);
	if (!workload_has_ended(workload))
		kill(workload->pid, SIGTERM);
	reap(workload, 0);
	workload->pid = 0;
}
