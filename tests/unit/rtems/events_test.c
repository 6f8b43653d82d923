#include "formats/rtems/events.h"

#include "base/input.h"
#include "base/text.h"
#include "testing.h"

TEST(versions_number_their_events_differently)
{
	static const struct {
		unsigned version, number;
		enum rtems_role role;
	} cases[] = {
		{ 1, 19, ROLE_RING_HEAD }, { 1, 24, ROLE_INTERRUPT_ENTRY },
		{ 4, 21, ROLE_FREQUENCY }, { 4, 229, ROLE_UPTIME_LOW },
		{ 9, 44, ROLE_FREQUENCY }, { 9, 303, ROLE_SWITCH_OUT },
		{ 10, 4, ROLE_FREQUENCY }, { 10, 306, ROLE_SWITCH_OUT },
		{ 10, 512, ROLE_PLAIN },
	};
	struct rtems_events events;

	for (size_t i = 0; i < ARRAY_LENGTH(cases); i++) {
		rtems_events_init(&events, cases[i].version);
		assert_int_equal(events.roles[cases[i].number], cases[i].role);
	}
}

TEST(every_name_is_that_of_the_rtems_headers)
{
	skip_without_shared_data();
	AUTO_INPUT input = { 0 };
	AUTO_ARENA arena = { 0 };
	struct rtems_events events;
	struct text line, cell;
	size_t count = 0;

	assert_ok(input_open(&input, SHARED_DATA "/formats/rtems-events.tsv"));
	for (struct text rest = text_of_bytes(input.content); text_next_line(&rest, &line);) {
		uint64_t version, number;

		if (!text_split(&line, '\t', &cell) || !text_to_unsigned(cell, 10, &version) ||
		    !text_split(&line, '\t', &cell) || !text_to_unsigned(cell, 10, &number))
			continue;
		if (!number)
			rtems_events_init(&events, (unsigned)version);
		// Version 5 labels its unused numbers one too low.
		if (version == 5 && text_starts_with(line, TEXT("SYSTEM_")))
			assert_null(events.names[number]);
		else
			assert_string_equal(rtems_event_name(&events, (unsigned)number, &arena),
					    arena_string(&arena, line));
		count++;
	}
	assert_int_equal(count, RTEMS_NEWEST_VERSION * RTEMS_EVENT_COUNT);
}

RUN_TESTS(cmocka_unit_test(versions_number_their_events_differently),
	  cmocka_unit_test(every_name_is_that_of_the_rtems_headers))
