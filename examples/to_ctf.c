// Writes the events of any trace that match a filter as a CTF trace.
//
//   cc to_ctf.c $(pkg-config --cflags --libs crosstrace) -o to_ctf
//   ./to_ctf perf.data switches 'sched_switch: prev_pid != 0'
#include <crosstrace/crosstrace.h>
#include <stdio.h>

static void print_message(void *program, const char *message)
{
	fprintf(stderr, "%s: %s\n", (const char *)program, message);
}

int main(int argc, char **argv)
{
	struct xt_options options = XT_OPTIONS_INIT;
	struct xt_trace *trace = NULL;

	if (argc < 3) {
		fprintf(stderr, "usage: %s TRACE FOLDER [FILTER]\n", argv[0]);
		return 2;
	}
	options.filter = argv[3];
	options.on_message = print_message;
	options.context = argv[0];
	struct xt_error *error = xt_open(argv[1], &options, &trace);

	if (!error)
		error = xt_write_ctf(trace, argv[2], 0);
	int status = error ? 1 : xt_trace_is_damaged(trace) ? 3 : 0;

	if (error)
		print_message(argv[0], xt_error_message(error));
	xt_error_free(error);
	xt_close(trace);
	return status;
}
