// Streams are described as "NAME data@ticks ...", and each is read in all four encodings.
#include <inttypes.h>

#include "base/text.h"
#include "formats/rtems/item.h"
#include "formats/rtems/reader.h"
#include "testing.h"

// A tick is a microsecond, give or take rounding, and a stamp wraps after 4.19 s.
#define HEADER "PROCESSOR_MAXIMUM 1 PER_CPU_COUNT 4 FREQUENCY 1000000 "
#define SHORT_HEADER "PROCESSOR_MAXIMUM 0 FREQUENCY 1000000 "

static unsigned number_of(const struct rtems_events *events, struct text name)
{
	AUTO_ARENA arena = { 0 };
	unsigned number = 0;

	while (number < RTEMS_EVENT_COUNT &&
	       !text_is(name, rtems_event_name(events, number, &arena)))
		number++;
	assert_in_range(number, 0, RTEMS_EVENT_COUNT - 1);
	return number;
}

static void build(struct buffer *out, unsigned form, unsigned version, const char *description)
{
	bool big_endian = form > 2;
	size_t data_size = form % 2 ? 4 : 8;
	struct rtems_events events;
	struct text name, value;

	rtems_events_init(&events, version);
	buffer_uint(out, form * 0x11111111, 4, big_endian);
	buffer_uint(out, RTEMS_MAGIC, 4, big_endian);
	buffer_uint(out, RTEMS_VERSION_EVENT, 4, big_endian);
	buffer_uint(out, version, data_size, big_endian);
	for (struct text rest = text_of(description);
	     text_split(&rest, ' ', &name) && text_split(&rest, ' ', &value);) {
		uint64_t data, ticks = 0;

		assert_true(text_consume_unsigned(&value, 0, &data));
		if (text_consume(&value, TEXT("@")))
			assert_true(text_to_unsigned(value, 10, &ticks));
		buffer_uint(out, ticks << RTEMS_EVENT_BITS | number_of(&events, name), 4,
			    big_endian);
		buffer_uint(out, data, data_size, big_endian);
	}
}

// "cpu:microseconds what"
static void print_event(struct buffer *out, const struct event *event, struct arena *scratch)
{
	const struct event_class *cls = event->cls;

	if (cls->kind == EVENT_MAPPING)
		return;
	buffer_printf(out, "%d:%" PRIu64 " ", event->cpu, (event->time + 500) / 1000);
	if (cls->kind == EVENT_LOST) {
		buffer_printf(out, "lost %" PRIu64, event->lost);
	} else if (cls->kind == EVENT_COMM) {
		buffer_printf(out, "%x is %.*s", event->task_change->tid,
			      TEXT_ARGUMENTS(event->task_change->comm));
	} else if (cls->kind == EVENT_SWITCH) {
		buffer_printf(out, "%x %s", event->tid, event->task_change->is_out ? "out" : "in");
	} else {
		values_print(out, event_values(event, scratch), cls->field_count);
	}
	buffer_char(out, '\n');
}

static void note_message(void *out, const char *message)
{
	buffer_printf(out, "%s\n", message);
}

static struct error *read_all(struct bytes stream, struct buffer *events, struct buffer *messages)
{
	CLEANUP(catalog_deinit)
	struct catalog catalog = { .diagnostics = { .listener = note_message,
						    .context = messages } };
	AUTO_INPUT input = { 0 };
	struct source *source;

	input_init_bytes(&input, "made", stream);
	TRY(rtems_format.open(&input, &(struct source_options){ .catalog = &catalog }, &source));
	AUTO_FREE struct batch *batch = NEW(struct batch);

	do {
		batch_clear(batch);
		assert_ok(source->read(source, batch));
		batch_each(event, batch)
			print_event(events, event, &batch->arena);
	} while (batch->count);
	arena_deinit(&batch->arena);
	source->destroy(source);
	return NULL;
}

static void expect(unsigned version, const char *description, const char *expected,
		   const char *message)
{
	for (unsigned form = 1; form <= 4; form++) {
		AUTO_BUFFER stream = { 0 }, events = { 0 }, messages = { 0 };

		build(&stream, form, version, description);
		assert_ok(read_all(buffer_as_bytes(&stream), &events, &messages));
		assert_buffer_is(&events, expected);
		if (message)
			assert_non_null(strstr(buffer_terminate(&messages), message));
		else
			assert_buffer_is(&messages, "");
	}
}

TEST(every_version_is_read)
{
	for (unsigned version = 1; version <= RTEMS_NEWEST_VERSION; version++)
		expect(version,
		       SHORT_HEADER
		       "PROCESSOR 0 UPTIME_LOW 0x80000000@7 UPTIME_HIGH 2@7 USER_3 9@17",
		       "0:2500010 data=0x9\n", NULL);
}

TEST(time_runs_on_across_wraps_far_from_an_anchor)
{
	expect(10,
	       HEADER "PROCESSOR 0 UPTIME_LOW 0@194304 UPTIME_HIGH 1@194304 "
		      "USER_0 1@4194304 USER_0 2@8194304 USER_0 3@12194304",
	       "0:5000000 data=0x1\n0:9000000 data=0x2\n0:13000000 data=0x3\n", NULL);
}

TEST(time_is_exact_after_more_than_32_bits_of_ticks)
{
	AUTO_BUFFER description = { 0 };

	buffer_string(&description, HEADER "UPTIME_LOW 0 UPTIME_HIGH 0 ");
	for (uint64_t i = 1; i < 1100; i++)
		buffer_printf(&description, "UPTIME_HIGH 0@%" PRIu64 " ", i * 4000000);
	buffer_string(&description, "USER_0 1@4400000000");
	expect(9, buffer_terminate(&description), "0:4400000000 data=0x1\n", NULL);
}

TEST(processors_are_merged_and_count_back_from_a_later_chunk)
{
	expect(10,
	       HEADER "PROCESSOR 1 USER_0 1@4194300 USER_0 3@4194500 UPTIME_LOW 0@4195300 "
		      "PROCESSOR 0 UPTIME_LOW 0@0 UPTIME_HIGH 1@0 USER_0 2@999100 "
		      "PROCESSOR 1 UPTIME_HIGH 2@4195300",
	       "1:1999000 data=0x1\n0:1999100 data=0x2\n1:1999200 data=0x3\n", NULL);
}

TEST(a_loss_needs_a_new_anchor)
{
	expect(10,
	       HEADER
	       "PROCESSOR 0 UPTIME_LOW 0 UPTIME_HIGH 1 USER_0 1@5 PROCESSOR 0 "
	       "PER_CPU_OVERFLOW 70 UPTIME_HIGH 8@6 USER_0 2@10 UPTIME_LOW 0@16 UPTIME_HIGH 60@16",
	       "0:1000005 data=0x1\n0:59999990 lost 70\n0:59999994 data=0x2\n", NULL);
}

TEST(items_without_an_anchor_come_with_a_warning)
{
	expect(10, HEADER "PROCESSOR 0 USER_0 1@5 USER_0 2@8", "0:5 data=0x1\n0:8 data=0x2\n",
	       "2 items have no uptime");
}

TEST(head_and_tail_show_a_loss_and_what_may_be_torn)
{
	const char *stream = HEADER "PROCESSOR 0 PER_CPU_TAIL 0xfffffffe PER_CPU_HEAD 8 "
				    "USER_0 1@1 USER_0 2@2 USER_0 3@3 PROCESSOR 0 PER_CPU_TAIL 8 "
				    "PER_CPU_HEAD 10 UPTIME_LOW 0@10 UPTIME_HIGH 1@10";

	expect(9, stream, "0:999993 lost 9\n0:999993 data=0x3\n", NULL);
	expect(4, stream,
	       "0:999991 lost 7\n0:999991 data=0x1\n0:999992 data=0x2\n0:999993 data=0x3\n", NULL);
}

TEST(switches_have_the_names_of_their_time)
{
	expect(10,
	       HEADER
	       "THREAD_ID 0xa010001 THREAD_NAME 0x41 PROCESSOR 1 UPTIME_LOW 0 UPTIME_HIGH 0 "
	       "THREAD_SWITCH_IN 0xa010001@1 THREAD_SWITCH_OUT 0xa010001@2 PROCESSOR 1 "
	       "THREAD_SWITCH_IN 0x9010002@2 THREAD_CREATE 0xa010001@3 THREAD_NAME 0x64636261 "
	       "THREAD_NAME 0x65 THREAD_SWITCH_OUT 0x9010002@4 THREAD_SWITCH_IN 0xa010001@4 "
	       "THREAD_SWITCH_OUT 0xa010001@5",
	       "-1:0 a010001 is A\n"
	       "1:1 a010001 in\n"
	       "1:2 prev_comm=A prev_tid=167837697 prev_prio=0 prev_state=0 "
	       "next_comm=IDLE/1 next_tid=0 next_prio=0\n"
	       "1:3 data=0xa010001\n"
	       "1:3 a010001 is abcde\n"
	       "1:4 prev_comm=IDLE/1 prev_tid=0 prev_prio=0 prev_state=1026 "
	       "next_comm=abcde next_tid=167837697 next_prio=0\n"
	       "1:5 a010001 out\n",
	       NULL);
}

TEST(a_chunk_of_an_unknown_processor_is_left_out)
{
	expect(10, HEADER "PROCESSOR 2 USER_0 1 PROCESSOR 1 UPTIME_LOW 0 UPTIME_HIGH 1 USER_0 2",
	       "1:1000000 data=0x2\n", "a processor that the header does not have");
}

TEST(a_cut_stream_gives_the_start_of_the_whole)
{
	AUTO_BUFFER stream = { 0 }, whole = { 0 }, part = { 0 }, messages = { 0 };

	build(&stream, 4, 9,
	      HEADER "PROCESSOR 0 UPTIME_LOW 0 UPTIME_HIGH 1 LINE 4@1 INTERRUPT_ENTRY 5@2");
	assert_ok(read_all(buffer_as_bytes(&stream), &whole, &messages));
	for (size_t size = RTEMS_SIGNATURE_SIZE + 1; size < stream.length; size++) {
		part.length = messages.length = 0;
		assert_ok(
			read_all(bytes_slice(buffer_as_bytes(&stream), 0, size), &part, &messages));
		assert_true(text_starts_with(buffer_as_text(&whole), buffer_as_text(&part)));
		if ((size - RTEMS_SIGNATURE_SIZE) % 12)
			assert_non_null(
				strstr(buffer_terminate(&messages), "the stream ends within"));
	}
	assert_buffer_is(&part, "0:1000001 code=0x4\n");
}

RUN_TESTS(cmocka_unit_test(every_version_is_read),
	  cmocka_unit_test(time_runs_on_across_wraps_far_from_an_anchor),
	  cmocka_unit_test(time_is_exact_after_more_than_32_bits_of_ticks),
	  cmocka_unit_test(processors_are_merged_and_count_back_from_a_later_chunk),
	  cmocka_unit_test(a_loss_needs_a_new_anchor),
	  cmocka_unit_test(items_without_an_anchor_come_with_a_warning),
	  cmocka_unit_test(head_and_tail_show_a_loss_and_what_may_be_torn),
	  cmocka_unit_test(switches_have_the_names_of_their_time),
	  cmocka_unit_test(a_chunk_of_an_unknown_processor_is_left_out),
	  cmocka_unit_test(a_cut_stream_gives_the_start_of_the_whole))
