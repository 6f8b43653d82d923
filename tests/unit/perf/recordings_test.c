// Real big-endian recordings, through the threaded pipeline, against their own machine's perf.
#include "testing.h"

#include "base/text.h"
#include "pipeline/session.h"
#include "views/script/columns.h"
#include "views/script/script.h"

#define COMM_WIDTH 16

struct collector {
	struct sink sink;
	struct sink *inner;
	struct buffer text;
};

static void process(struct sink *sink, struct worker *worker, const struct batch *batch)
{
	struct sink *inner = CONTAINER_OF(sink, struct collector, sink)->inner;

	inner->process(inner, worker, batch);
}

static struct error *commit(struct sink *sink, struct worker *worker,
			    const struct batch *batch UNUSED)
{
	buffer_text(&CONTAINER_OF(sink, struct collector, sink)->text,
		    buffer_as_text(&worker->out));
	worker->out.length = 0;
	return NULL;
}

// After a thread's exit record, perf 6.12 shows ":TID" where we keep the name.
static void assert_same_lines(struct text ours, struct text perfs)
{
	struct text our_line = { 0 }, line;

	while (text_next_line(&perfs, &line)) {
		struct text comm = text_trim((struct text){ line.data, COMM_WIDTH });
		size_t skipped = comm.data[0] == ':' && !text_is(comm, ":-1") ? COMM_WIDTH : 0;

		assert_true(text_next_line(&ours, &our_line));
		if (!text_equal(text_after(our_line, skipped), text_after(line, skipped)))
			fail_msg("\n%.*s\n%.*s", TEXT_ARGUMENTS(our_line), TEXT_ARGUMENTS(line));
	}
	assert_int_equal(ours.length, 0);
}

static void assert_script_is(const char *recording, const char *fields, unsigned shown,
			     const char *expected_path)
{
	struct session_options options = { .inputs = &(struct session_input){ .path = recording },
					   .input_count = 1,
					   .thread_count = 3 };
	struct field_choice choice = { 0 };
	struct script_options script = { .nanoseconds = true,
					 .fields = &choice,
					 .shown_records = shown };
	AUTO_SESSION *session = NULL;
	AUTO_INPUT expected = { 0 };

	if (fields)
		assert_ok(field_choice_parse(&choice, fields));
	assert_ok(session_open(&options, &session));
	struct collector collector = { .inner = perf_text_sink_create(
					       &script, session_catalog(session), NULL) };

	collector.sink = (struct sink){ .kinds = collector.inner->kinds,
					.process = process,
					.commit = commit };
	assert_ok(session_run(session, &collector.sink));
	assert_ok(input_open_file(&expected, expected_path));
	assert_same_lines(buffer_as_text(&collector.text), text_of_bytes(expected.content));
	collector.inner->destroy(collector.inner);
	buffer_deinit(&collector.text);
}

#define FIXTURE(name) TEST_DATA "/perf/" name

TEST(tracepoints)
{
	assert_script_is(FIXTURE("ppc64-sched.data"), NULL, 0, FIXTURE("ppc64-sched.script.txt"));
}

TEST(piped_tracepoints)
{
	assert_script_is(FIXTURE("ppc64-pipe-sched.data"), NULL, 0,
			 FIXTURE("ppc64-pipe-sched.script.txt"));
}

TEST(threads_mappings_and_switches)
{
	assert_script_is(FIXTURE("ppc64-switch.data"), "comm,pid,tid,time,event",
			 SHOW_TASK | SHOW_MMAP | SHOW_SWITCH, FIXTURE("ppc64-switch.sideband.txt"));
	assert_script_is(FIXTURE("ppc32-switch.data"), "comm,pid,tid,time,event",
			 SHOW_TASK | SHOW_MMAP | SHOW_SWITCH, FIXTURE("ppc32-switch.sideband.txt"));
}

TEST(data_addresses)
{
	assert_script_is(FIXTURE("ppc64-switch.data"), "comm,tid,cpu,time,event,addr,ip", 0,
			 FIXTURE("ppc64-switch.addr.txt"));
}

TEST(a_32_bit_big_endian_feature_map)
{
	struct session_options options = {
		.inputs = &(struct session_input){ .path = FIXTURE("ppc32-switch.data") },
		.input_count = 1
	};
	AUTO_SESSION *session = NULL;

	assert_ok(session_open(&options, &session));
	const struct trace *trace = session_source(session, 0)->trace;

	assert_string_equal(trace->hostname, "ppc32");
	assert_int_equal(trace->word_size, 4);
	assert_true(trace->big_endian);
}

RUN_TESTS(cmocka_unit_test(tracepoints), cmocka_unit_test(piped_tracepoints),
	  cmocka_unit_test(threads_mappings_and_switches), cmocka_unit_test(data_addresses),
	  cmocka_unit_test(a_32_bit_big_endian_feature_map))
