// Prints where each sample of a trace was taken, and the next thread of each context switch.
//
//   cc print_events.c $(pkg-config --cflags --libs crosstrace) -o print_events
#include <crosstrace/crosstrace.h>
#include <ctype.h>
#include <inttypes.h>
#include <stdio.h>

// A name from a trace may hold bytes that a terminal would act on.
static void print_name(const char *name)
{
	for (; *name; name++)
		putchar(isprint((unsigned char)*name) ? *name : '?');
}

static void print_event(const struct xt_event *event)
{
	const struct xt_value *next = xt_value_member(xt_event_fields(event), "next_pid");
	struct xt_frame leaf;
	uint64_t time;

	if (xt_event_time(event, &time))
		printf("%" PRIu64 " ", time);
	print_name(xt_event_name(event));
	if (next) {
		printf(" to thread %" PRId64, xt_value_signed(next));
	} else if (xt_event_stack(event, &leaf, 1) && leaf.symbol) {
		printf(" in ");
		print_name(leaf.symbol);
		printf("+0x%" PRIx64, leaf.offset);
	}
	printf("\n");
}

int main(int argc, char **argv)
{
	struct xt_options options = XT_OPTIONS_INIT;
	struct xt_trace *trace = NULL;
	const struct xt_event *event;

	if (argc < 2) {
		fprintf(stderr, "usage: %s TRACE [SYMFS]\n", argv[0]);
		return 2;
	}
	options.symfs = argv[2];
	struct xt_error *error = xt_open(argv[1], &options, &trace);

	while (!error && !(error = xt_next(trace, &event)) && event)
		print_event(event);
	int status = error ? 1 : xt_trace_is_damaged(trace) ? 3 : 0;

	if (error)
		fprintf(stderr, "%s\n", xt_error_message(error));
	xt_error_free(error);
	xt_close(trace);
	return status;
}
