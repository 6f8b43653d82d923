// What depends on the host's byte order and word size. tests/cli/test_tracedat.py has the rest.
#include "formats/tracedat/stream.h"
#include "pipeline/session.h"
#include "testing.h"

TEST(a_recording_gives_named_and_timed_events)
{
	struct session_input input = { .path = TEST_DATA "/tracedat/armhf-marker.dat" };
	struct session_options options = { .inputs = &input,
					   .input_count = 1,
					   .filter.expression = "buf ~ '*one begins*'" };
	AUTO_SESSION *session = NULL;
	AUTO_BUFFER text = { 0 };
	AUTO_FREE struct batch *batch = NEW(struct batch);

	assert_ok(session_open(&options, &session));
	assert_ok(session_read(session, KIND(EVENT_SAMPLE), batch));
	assert_int_equal(batch->count, 1);
	assert_int_equal(batch->events->time, UINT64_C(136438603760));
	assert_string_equal(batch->events->task->comm->raw.data, "mark");
	event_print(batch->events, &session_worker(session)->print, &text);
	assert_buffer_is(&text, "tracing_mark_write: phase one begins");
	arena_deinit(&batch->arena);
}

TEST(a_big_endian_page_has_its_type_in_the_high_bits)
{
	struct text bytes = TEXT("\0\0\0\0\0\0\0\x64"
				 "\xc0\0\0\x10"
				 "\xf0\0\0\1"
				 "\0\0\0\2"
				 "\x08\0\0\3"
				 "abcd"
				 "\0\0\0\x55");
	struct ring_page page;
	struct bytes event = { 0 };

	assert_true(ring_page_open(&page, &(struct ring_layout){ true, 4, 12 },
				   bytes_of_text(bytes), 4096));
	assert_int_equal(page.lost_count, 0x55);
	assert_true(ring_page_next(&page, &event));
	assert_int_equal(page.time, 100 + 1 + (2 << 27) + 3);
	assert_true(text_is(text_of_bytes(event), "abcd"));
	assert_false(ring_page_next(&page, &event));
}

TEST(scaling_keeps_the_high_bits_of_the_product)
{
	struct clock clock = { .multiplier = 0xfffffff1, .shift = 33 };

	assert_int_equal(clock_correct(&clock, 0, UINT64_C(0xfedcba9876543210)),
			 UINT64_C(0x7f6e5d44c3b2a190));
}

TEST(pages_are_released_as_fast_as_they_are_read_with_many_cpus)
{
	size_t page_size = (size_t)64 << 10, size = 20 * page_size;
	AUTO_FREE uint8_t *pages = allocate(size, 1);
	struct input input = { .content = { pages, size } };
	struct container container = { .input = &input,
				       .ring = { false, 8, 16 },
				       .cpus.count = 256 };
	struct stream stream;

	stream_init(&stream, &container,
		    (struct cpu_pages){ .page_size = (uint32_t)page_size, .bytes = input.content });
	assert_false(stream_advance(&stream, &container));
	assert_in_range(stream.released - pages, size - 2 * page_size, size - page_size);
}

RUN_TESTS(cmocka_unit_test(pages_are_released_as_fast_as_they_are_read_with_many_cpus),
	  cmocka_unit_test(a_recording_gives_named_and_timed_events),
	  cmocka_unit_test(a_big_endian_page_has_its_type_in_the_high_bits),
	  cmocka_unit_test(scaling_keeps_the_high_bits_of_the_product))
