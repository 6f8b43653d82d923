// One record stream: its header, and an index of where each processor's items lie.
//
// The target sends its processors' rings in turns, so a processor's items are scattered over the
// stream. With the index each processor is read as one sequence, and nothing has to be held back.
#pragma once

#include "base/input.h"
#include "formats/rtems/dump.h"
#include "formats/rtems/item.h"

#define RTEMS_MAX_PROCESSORS 1024 // RTEMS itself stops at 32
#define RTEMS_STRING_COUNT (ROLE_TOOLS - ROLE_ARCH + 1)
#define RTEMS_STRING_SIZE 256
#define RTEMS_RESIDENT_SIZE ((size_t)8 << 20) // how much of the input to touch between releases

// Consecutive items of one processor.
struct rtems_run {
	const uint8_t *begin, *end;
	uint64_t lost; // how many are missing before them
};

typedef VECTOR(struct rtems_run) rtems_runs;

struct rtems_stream {
	const struct rtems_dump *dump;
	struct rtems_encoding encoding;
	unsigned version;
	uint32_t processor_count, ring_size, frequency;
	char strings[RTEMS_STRING_COUNT][RTEMS_STRING_SIZE]; // by role, from ROLE_ARCH
	struct rtems_events events;
	bool occurs[RTEMS_EVENT_COUNT];

	struct rtems_run header;
	rtems_runs *runs; // of each processor
};

// Framing items are in the runs only `with_framing`. A stream that is cut within its header has
// no processors. Deinitialise the stream even after an error.
struct error *rtems_stream_init(struct rtems_stream *stream, const struct rtems_dump *dump,
				bool with_framing, const struct input *input, struct trace *trace);
void rtems_stream_deinit(struct rtems_stream *stream);
