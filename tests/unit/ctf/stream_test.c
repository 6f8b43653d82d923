// Packets, clocks, merging, losses and damage.
#include "ctf/expecting.h"
#include "formats/ctf/metadata.h"

// One byte for each field but the magic number.
#define PACKETS                                                                     \
	TSDL_START("be")                                                            \
	"trace { packet.header := struct { u32 magic; u8 stream_instance_id; }; };" \
	"stream { packet.context := struct { u8 timestamp_begin; u8 content_size;"  \
	"    u8 packet_size; u8 packet_seq_num; u8 events_discarded; u8 cpu_id; };" \
	"  event.header := struct { u8 id; u8 timestamp; }; };"                     \
	"event { name = a; id = 0; fields := struct { u8 v; }; };"                  \
	"event { name = b; id = 1; fields := struct { u8 n; u8 list[n]; }; };"

#define PACKET_HEADER_SIZE 11

struct packet {
	uint8_t stream, time, number, discarded;
};

static void add_packet(struct buffer *file, struct packet packet, struct bytes events)
{
	uint8_t bits = (uint8_t)((PACKET_HEADER_SIZE + events.size) * 8);
	uint8_t header[PACKET_HEADER_SIZE] = {
		0xc1,         0xfc, 0x1f, 0xc1,          packet.stream,
		packet.time,  bits, bits, packet.number, packet.discarded,
		packet.stream
	};

	buffer_bytes(file, (struct bytes){ header, sizeof(header) });
	buffer_bytes(file, events);
}

// "name@time/cpu"
static void print_briefly(struct buffer *out, const struct event *event)
{
	buffer_printf(out, "%s@%d/%d", event->cls->name.raw.data, (int)event->time, event->cpu);
	if (event->cls->kind == EVENT_LOST)
		buffer_printf(out, "=%d", (int)event->lost);
	buffer_char(out, ' ');
}

static void read_files(struct reading *reading, const struct buffer *first,
		       const struct buffer *second)
{
	struct bytes streams[] = { buffer_as_bytes(first), buffer_as_bytes(second) };

	reading->on_event = print_briefly;
	read_streams(reading, DATA(PACKETS), streams, ARRAY_LENGTH(streams));
}

#define WITH_TWO_FILES                \
	AUTO_READING reading = { 0 }; \
	AUTO_BUFFER first = { 0 };    \
	AUTO_BUFFER second = { 0 }

TEST(streams_merge_by_time_then_by_id)
{
	WITH_TWO_FILES;

	add_packet(&first, (struct packet){ .stream = 1 }, DATA("\0\1v\0\5v\0\11v"));
	add_packet(&second, (struct packet){ .stream = 0 }, DATA("\0\2v\0\5v"));
	read_files(&reading, &first, &second);
	assert_buffer_is(&reading.text, "a@1/1 a@2/0 a@5/0 a@5/1 a@9/1 ");
	assert_buffer_is(&reading.messages, "");
}

TEST(rotated_files_share_their_count_of_losses)
{
	WITH_TWO_FILES;

	add_packet(&first, (struct packet){ 0, 20, .number = 2, .discarded = 4 }, DATA("\0\25v"));
	add_packet(&first, (struct packet){ 0, 30, .number = 5, .discarded = 4 }, DATA("\0\37v"));
	add_packet(&second, (struct packet){ 0, 0, .number = 0 }, DATA("\0\1v"));
	add_packet(&second, (struct packet){ 0, 10, .number = 1, .discarded = 250 }, DATA(""));
	read_files(&reading, &first, &second);
	assert_buffer_is(&reading.text,
			 "a@1/0 lost@10/0=250 lost@20/0=10 a@21/0 lost@30/0=0 a@31/0 ");
}

TEST(overlapping_snapshots_give_each_packet_once)
{
	WITH_TWO_FILES;

	add_packet(&first, (struct packet){ 0, 0, .number = 0 }, DATA("\0\1v"));
	add_packet(&first, (struct packet){ 0, 10, .number = 1 }, DATA("\0\13v"));
	add_packet(&second, (struct packet){ 0, 10, .number = 1 }, DATA("\0\13v"));
	add_packet(&second, (struct packet){ 0, 20, .number = 2 }, DATA("\0\25v"));
	read_files(&reading, &first, &second);
	assert_buffer_is(&reading.text, "a@1/0 a@11/0 a@21/0 ");
}

TEST(a_cut_anywhere_keeps_the_whole_events)
{
	WITH_TWO_FILES;
	static const char *const kept[] = { "", "a@1/0 ", "a@1/0 a@2/0 " };

	add_packet(&first, (struct packet){ 0 }, DATA("\0\1v\0\2v\0\3v"));
	while (--first.length) {
		read_files(&reading, &first, &second);
		assert_buffer_is(
			&reading.text,
			kept[(MAX(first.length, PACKET_HEADER_SIZE) - PACKET_HEADER_SIZE) / 3]);
		assert_int_equal(reading.damage_count, 1);
	}
}

TEST(reading_resumes_at_the_next_magic_number)
{
	WITH_TWO_FILES;

	add_packet(&first, (struct packet){ 0 }, DATA("\0\1v"));
	buffer_string(&first, "garbage");
	add_packet(&first, (struct packet){ 0, 1, .number = 1 }, DATA("\0\2v"));
	buffer_repeat(&first, 0, 100);
	read_files(&reading, &first, &second);
	assert_buffer_is(&reading.text, "a@1/0 a@2/0 ");
	assert_says(&reading, "s0: offset 0xe: packet header: the magic number is 0x67617262");
	assert_says(&reading,
		    "s0: offset 0x23: there are zeros where a packet should be; 100 bytes");
}

TEST(a_disagreement_names_the_stream_offset_event_and_field)
{
	WITH_TWO_FILES;

	add_packet(&first, (struct packet){ 0 }, DATA("\0\1v\1\2\5xy"));
	add_packet(&first, (struct packet){ 0, 2, .number = 1 }, DATA("\11\3v\0\4v"));
	add_packet(&first, (struct packet){ 0, 4, .number = 2 }, DATA("\0\5v"));
	read_files(&reading, &first, &second);
	assert_buffer_is(&reading.text, "a@1/0 a@5/0 ");
	assert_says(&reading,
		    "s0: offset 0xe: event 'b': field 'list' runs past the end of the packet");
	assert_says(&reading, "s0: offset 0x1e: event header: field 'id' is 9");
}

#define TIMED(clock, stamp)                                                         \
	TSDL_START("le")                                                            \
	clock "stream { event.header := struct { u8 id; " stamp " timestamp; }; };" \
	      "event { name = a; fields := struct { u8 v; }; };"

TEST(zeros_after_a_dumped_buffer_are_no_events)
{
	static const char *const metadata[] = {
		TIMED("", "u8"),
		TSDL_START("le") "stream { event.header := struct { u8 id; }; };"
				 "event { name = a; fields := struct { u16 v; }; };",
	};
	static const uint8_t dump[200] = { 0, 1, 7, 0, 2, 0 };

	for (size_t i = 0; i < ARRAY_LENGTH(metadata); i++) {
		AUTO_READING reading = { .on_event = print_briefly };

		read_trace(&reading, metadata[i], (struct bytes){ dump, sizeof(dump) });
		assert_buffer_is(&reading.text, i ? "a@0/-1 a@0/-1 " : "a@1/-1 a@2/-1 ");
		assert_says(&reading, "offset 0x6: there are zeros where an event should be");
	}
}

TEST(zeros_amid_a_stream_without_a_clock_are_events)
{
	AUTO_READING reading = { 0 };
	AUTO_BUFFER stream = { 0 };

	buffer_repeat(&stream, 0, 2 * 50000 + 1);
	buffer_char(&stream, 1);
	read_trace(&reading,
		   TSDL_START("le") "stream { event.header := struct { u8 id; }; };"
				    "event { name = a; fields := struct { u8 v; }; };",
		   buffer_as_bytes(&stream));
	assert_buffer_is(&reading.messages, "");
	assert_int_equal(reading.text.length, 50001 * strlen("a: { v = 0 }\n"));
}

TEST(a_narrow_stamp_wraps)
{
	AUTO_READING reading = { .on_event = print_briefly };

	read_trace(&reading, TIMED("", "u8"), DATA("\0\xf0v\0\x10v\0\0\0\0\1v"));
	assert_buffer_is(&reading.text, "a@240/-1 a@272/-1 a@512/-1 a@513/-1 ");
}

TEST(long_times_lose_no_nanoseconds)
{
	assert_int_equal(ctf_cycles_to_nanoseconds(1700000000123457, 1000000), 1700000000123457000);
	assert_int_equal(ctf_cycles_to_nanoseconds(5100000000000000003, 3000000000),
			 1700000000000000001);
	assert_int_equal(ctf_cycles_to_nanoseconds(32769, 32768), 1000030517);
}

TEST(time_that_steps_back_is_kept_and_noted)
{
	AUTO_READING reading = { .options.clock_seconds = true };

	read_trace(&reading, TIMED("", "u64"), DATA("\0\5\0\0\0\0\0\0\0\1\0\3\0\0\0\0\0\0\0\2"));
	assert_buffer_is(&reading.text, "[0.000000005] (+?.????????\?) a: { v = 1 }\n"
					"[0.000000003] (-0.000000002) a: { v = 2 }\n");
	assert_says(&reading, "s0: offset 0xa: time steps back by 2 ns");
	assert_int_equal(reading.damage_count, 0);
}

TEST(each_way_to_show_a_clock)
{
	static const struct {
		struct script_options options;
		const char *text;
	} cases[] = {
		{ { .clock_gmt = true, .no_delta = true },
		  "[01:00:00.999999999] a: { v = 1 }\n[01:00:01.666666666] a: { v = 2 }\n" },
		{ { .clock_seconds = true },
		  "[3600.999999999] (+?.????????\?) a: { v = 1 }\n"
		  "[3601.666666666] (+0.666666667) a: { v = 2 }\n" },
		{ { .clock_cycles = true },
		  "[00000000000000000001] (+???????????\?) a: { v = 1 }\n"
		  "[00000000000000000003] (+000000000002) a: { v = 2 }\n" },
	};

	for (size_t i = 0; i < ARRAY_LENGTH(cases); i++) {
		AUTO_READING reading = { .options = cases[i].options };

		read_trace(
			&reading,
			TIMED("clock { name = c; freq = 3; offset_s = 3601; offset = -1; };", "u8"),
			DATA("\0\1\1\0\3\2"));
		assert_buffer_is(&reading.text, cases[i].text);
	}
}

TEST(deltas_carry_across_batches)
{
	AUTO_READING reading = { .options.clock_seconds = true };
	AUTO_BUFFER stream = { 0 };
	AUTO_BUFFER expected = { 0 };

	for (int i = 1; i <= 3 * BATCH_CAPACITY; i++) {
		buffer_bytes(&stream, (struct bytes){ (uint8_t[]){ 0, (uint8_t)(100 * i), 1 }, 3 });
		buffer_printf(&expected, "[%d.000000000] (+%s) a: { v = 1 }\n", 100 * i,
			      i > 1 ? "100.000000000" : "?.?????????");
	}
	read_trace(&reading, TIMED("clock { name = c; freq = 1; };", "u8"),
		   buffer_as_bytes(&stream));
	assert_buffer_is(&reading.text, buffer_terminate(&expected));
}

static void print_header(struct buffer *out, const struct event *event)
{
	if (event->cls->kind == EVENT_MAPPING) {
		buffer_printf(out, "%.*s is mapped; ", TEXT_ARGUMENTS(event->mapping->path));
		return;
	}
	if (event->cls->kind == EVENT_COMM) {
		buffer_printf(out, "%d/%d is %.*s; ", event->task_change->pid,
			      event->task_change->tid, TEXT_ARGUMENTS(event->task_change->comm));
		return;
	}
	buffer_printf(out, "%d/%d at %d for %d", event->pid, event->tid, (int)event->ip,
		      (int)event->period);
	for (size_t i = 0; i < event->chain.count; i++)
		buffer_printf(out, " < %d", (int)words_at(event->chain, i));
	buffer_string(out, "; ");
}

TEST(contexts_give_the_thread_and_each_new_name)
{
	AUTO_READING reading = { .on_event = print_header };

	read_trace(
		&reading,
		TSDL_START(
			"le") "stream { event.context := struct { u8 _vpid; u8 _vtid;"
			      "  string _procname; }; }; event { fields := struct { u8 tid; }; };",
		DATA("\1\2sh\0\7"
		     "\1\2sh\0\7"
		     "\1\2ls\0\7"));
	assert_buffer_is(&reading.text,
			 "1/2 is sh; 1/2 at 0 for 1; 1/2 at 0 for 1; 1/2 is ls; 1/2 at 0 for 1; ");
}

TEST(a_switch_names_both_threads_and_the_idle_one_loses_its_cpu)
{
	AUTO_READING reading = { .on_event = print_header };

	read_trace(
		&reading,
		TSDL_START(
			"le") "event { name = sched_switch; fields := struct {"
			      "  string prev_comm; u8 prev_tid; string next_comm; u8 next_tid; }; };",
		DATA("swapper/3\0\0kworker/3\0\7"));
	assert_buffer_is(&reading.text, "-1/0 is swapper; -1/7 is kworker/3; -1/-1 at 0 for 1; ");
}

TEST(the_fields_of_converted_samples_give_the_header)
{
	AUTO_READING reading = { .on_event = print_header };

	read_trace(&reading,
		   TSDL_START("be") "event { fields := struct { u8 perf_ip, perf_tid, perf_pid,"
				    "  perf_period, size; u32 perf_callchain[size]; }; };",
		   DATA("\11\2\1\5\2\0\0\0\11\0\0\1\0"));
	assert_buffer_is(&reading.text, "[kernel.kallsyms] is mapped; 1/2 at 9 for 5 < 9 < 256; ");
}

TEST(events_without_bounds_are_refused)
{
	AUTO_READING reading = { 0 };

	read_trace(&reading, TSDL_START("le") "event { name = e; };", DATA("\1"));
	assert_says(&reading, "event 'e': it takes no room");
	read_trace(&reading,
		   TSDL_START("le") "event { fields := struct { u32 n; struct { } a[n]; }; };",
		   DATA("\xff\xff\xff\0"));
	assert_says(&reading, "field 'a' takes it past 16777216 elements");
}

TEST(changed_bytes_never_cost_an_intact_stream)
{
	WITH_TWO_FILES;
	uint64_t seed = 5;

	add_packet(&second, (struct packet){ .stream = 200 }, DATA("\0\7v"));
	for (int round = 0; round < 500; round++) {
		first.length = 0;
		for (uint8_t i = 0; i < 3; i++)
			add_packet(&first, (struct packet){ .number = i }, DATA("\0\1v\1\2\2xy"));
		first.data[random_below(&seed, first.length)] = (char)random_below(&seed, 200);
		read_files(&reading, &first, &second);
		assert_non_null(strstr(buffer_terminate(&reading.text), "a@7/200"));
	}
}

RUN_TESTS(cmocka_unit_test(streams_merge_by_time_then_by_id),
	  cmocka_unit_test(rotated_files_share_their_count_of_losses),
	  cmocka_unit_test(overlapping_snapshots_give_each_packet_once),
	  cmocka_unit_test(a_cut_anywhere_keeps_the_whole_events),
	  cmocka_unit_test(reading_resumes_at_the_next_magic_number),
	  cmocka_unit_test(a_disagreement_names_the_stream_offset_event_and_field),
	  cmocka_unit_test(zeros_after_a_dumped_buffer_are_no_events),
	  cmocka_unit_test(zeros_amid_a_stream_without_a_clock_are_events),
	  cmocka_unit_test(a_narrow_stamp_wraps), cmocka_unit_test(long_times_lose_no_nanoseconds),
	  cmocka_unit_test(time_that_steps_back_is_kept_and_noted),
	  cmocka_unit_test(each_way_to_show_a_clock), cmocka_unit_test(deltas_carry_across_batches),
	  cmocka_unit_test(contexts_give_the_thread_and_each_new_name),
	  cmocka_unit_test(a_switch_names_both_threads_and_the_idle_one_loses_its_cpu),
	  cmocka_unit_test(the_fields_of_converted_samples_give_the_header),
	  cmocka_unit_test(events_without_bounds_are_refused),
	  cmocka_unit_test(changed_bytes_never_cost_an_intact_stream))
