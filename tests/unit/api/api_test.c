#include "testing.h"

#include "crosstrace/crosstrace.h"

#define SCHED TEST_DATA "/perf/ppc64-sched.data"

static size_t count_events(const char *path, const char *filter)
{
	struct xt_options options = XT_OPTIONS_INIT;
	const struct xt_event *event;
	struct xt_trace *trace;
	size_t count = 0;

	options.filter = filter;
	assert_null(xt_open(path, &options, &trace));
	while (!xt_next(trace, &event) && event)
		count++;
	assert_null(xt_next(trace, &event));
	assert_null(event);
	assert_false(xt_trace_is_damaged(trace));
	xt_close(trace);
	return count;
}

TEST(an_event_has_a_header_fields_and_a_place)
{
	const struct xt_event *event;
	struct xt_trace *trace;
	struct xt_frame frame;
	uint64_t time;
	size_t length;
	int32_t tid;

	assert_null(xt_open(SCHED, NULL, &trace));
	assert_string_equal(xt_trace_machine(trace), "ppc64");
	assert_true(xt_trace_is_big_endian(trace));
	assert_null(xt_next(trace, &event));
	assert_string_equal(xt_event_name(event), "sched:sched_wakeup");
	assert_string_equal(xt_event_comm(event), "perf");
	assert_true(xt_event_time(event, &time) && time == 3478042452);
	assert_true(xt_event_tid(event, &tid) && tid == 67);
	assert_string_equal(xt_event_text(event), "comm=migration/0 pid=19 prio=0 target_cpu=000");
	const struct xt_value *fields = xt_event_fields(event);

	assert_int_equal(xt_value_signed(xt_value_member(fields, "pid")), 19);
	assert_memory_equal(xt_value_string(xt_value_member(fields, "comm"), &length),
			    "migration/0", 11);
	assert_int_equal(length, 11);
	assert_int_equal(xt_value_kind(xt_value_member(fields, "missing")), XT_ABSENT);
	assert_int_equal(xt_event_stack(event, &frame, 1), 1);
	assert_true(frame.is_kernel && !frame.symbol);
	assert_string_equal(xt_event_name_address(event, frame.address).binary,
			    "[kernel.kallsyms]");
	xt_close(trace);
}

TEST(options_without_a_size_are_refused)
{
	struct xt_trace *trace = NULL;
	struct xt_error *error =
		xt_open(SCHED, &(struct xt_options){ .filter = "sched_switch" }, &trace);

	assert_non_null(strstr(xt_error_message(error), "XT_OPTIONS_INIT"));
	xt_error_free(error);
}

TEST(a_filter_selects_events)
{
	assert_int_equal(count_events(SCHED, NULL), 138);
	assert_int_equal(count_events(SCHED, "sched_switch"), 91);
}

TEST(a_missing_file_is_an_error)
{
	struct xt_trace *trace;
	struct xt_error *error = xt_open(TEST_DATA "/absent", NULL, &trace);

	assert_non_null(strstr(xt_error_message(error), "absent: cannot open"));
	xt_error_free(error);
}

TEST(a_message_is_safe_to_print)
{
	struct xt_trace *trace;
	struct xt_error *error = xt_open("absent\033[2J", NULL, &trace);

	assert_non_null(strstr(xt_error_message(error), "absent\\x1b[2J: cannot open"));
	xt_error_free(error);
}

TEST(a_trace_is_written_in_the_other_byte_order_once)
{
	char path[] = "/tmp/crosstrace-api-XXXXXX";
	struct xt_trace *trace;

	close(mkstemp(path));
	assert_null(xt_open(SCHED, NULL, &trace));
	assert_null(xt_write_perf(trace, path, XT_OVERWRITE | XT_LITTLE_ENDIAN));
	assert_error_says((struct error *)xt_write_perf(trace, path, XT_OVERWRITE),
			  "open it again");
	xt_close(trace);
	assert_int_equal(count_events(path, "sched_switch: prev_pid == 19"), 1);
	assert_null(xt_open(path, NULL, &trace));
	assert_false(xt_trace_is_big_endian(trace));
	assert_error_says((struct error *)xt_write_perf(trace, path, XT_OVERWRITE),
			  "never overwritten");
	xt_close(trace);
	unlink(path);
}

RUN_TESTS(cmocka_unit_test(an_event_has_a_header_fields_and_a_place),
	  cmocka_unit_test(options_without_a_size_are_refused),
	  cmocka_unit_test(a_filter_selects_events), cmocka_unit_test(a_missing_file_is_an_error),
	  cmocka_unit_test(a_message_is_safe_to_print),
	  cmocka_unit_test(a_trace_is_written_in_the_other_byte_order_once))
