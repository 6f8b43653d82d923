#include "cli/outcome.h"

#include <malloc.h>
#include <pthread.h>
#include <stdio.h>
#include <unistd.h>

#include "base/signals.h"
#include "cli/inputs.h"
#include "cli/terminal.h"

static struct output output;
static pthread_mutex_t output_lock = PTHREAD_MUTEX_INITIALIZER;
static sigset_t ending_signals;
static int exit_status;

void cli_set_exit_status(int status)
{
	exit_status = status;
}

static void *discard_output_on_signal(void *argument UNUSED)
{
	int number;

	sigwait(&ending_signals, &number);
	pthread_mutex_lock(&output_lock);
	output_discard(&output);
	signal(number, SIG_DFL);
	pthread_sigmask(SIG_UNBLOCK, &ending_signals, NULL);
	raise(number);
	return NULL;
}

// A thread waits for them, since removing a folder is more than a signal handler may do.
static void watch_for_signals(void)
{
	pthread_t thread;

	ending_signals = stop_signals();
	pthread_sigmask(SIG_BLOCK, &ending_signals, NULL);
	if (pthread_create(&thread, NULL, discard_output_on_signal, NULL))
		pthread_sigmask(SIG_UNBLOCK, &ending_signals, NULL);
	else
		pthread_detach(thread);
}

struct error *cli_create_output(const char *path, const char *hallmark, struct output **ret)
{
	if (!strcmp(path, "-") && !hallmark) {
		*ret = cli_stdout();
		return NULL;
	}
	for (size_t i = 0; i < cli_session_options.input_count; i++)
		TRY(output_refuse_input(path, cli_session_options.inputs[i].path));
	watch_for_signals();
	*ret = &output;
	pthread_mutex_lock(&output_lock);
	struct error *error = hallmark ? output_open_folder(&output, path, cli_force, hallmark)
				       : output_open(&output, path, cli_force);
	pthread_mutex_unlock(&output_lock);
	return error;
}

struct error *cli_finish_output(void)
{
	pthread_mutex_lock(&output_lock);
	struct error *error = output_finish(&output);
	pthread_mutex_unlock(&output_lock);
	return error;
}

// Reading a page of a mapped file that is no longer there.
static void on_bus_error(int number UNUSED)
{
	static const char message[] =
		"crosstrace: an input shrank or failed while it was being read; "
		"wait for whatever writes it, and run this again\n";

	(void)!write(STDERR_FILENO, message, sizeof(message) - 1);
	output_discard(&output);
	_exit(EXIT_FAILED);
}

// Unlike an ignored signal, a handled one is not inherited by a program that we run.
static void leave_to_errno(int number UNUSED)
{
}

void cli_begin(void)
{
	sigaction(SIGBUS, &(struct sigaction){ .sa_handler = on_bus_error }, NULL);
	sigaction(SIGPIPE, &(struct sigaction){ .sa_handler = leave_to_errno }, NULL);
	sigaction(SIGXFSZ, &(struct sigaction){ .sa_handler = leave_to_errno }, NULL);
	// Buffers of a few megabytes come and go; fresh pages for each cost more than the work.
	mallopt(M_MMAP_THRESHOLD, 8 << 20);
	mallopt(M_TRIM_THRESHOLD, 16 << 20);
}

int cli_end(struct error *error)
{
	if (!error && (fflush(stdout) || ferror(stdout))) // --help and --version
		error = error_of_write("-");
	if (!error)
		error = cli_finish_output();
	pthread_mutex_lock(&output_lock);
	output_deinit(&output);
	pthread_mutex_unlock(&output_lock);
	if (error && error->kind != ERROR_OUTPUT_CLOSED) {
		cli_message("%s", error->message);
		exit_status = error->kind == ERROR_USAGE ? EXIT_USAGE : EXIT_FAILED;
	}
	error_destroy(error);
	terminal_close();
	return exit_status;
}
