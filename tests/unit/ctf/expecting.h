// Assertions on what a CTF trace reads as.
#pragma once

#include "ctf/reading.h"
#include "testing.h"

#define TSDL_START(order)                                       \
	"typealias integer { size = 8; } := u8;"                \
	"typealias integer { size = 16; } := u16;"              \
	"typealias integer { size = 32; } := u32;"              \
	"typealias integer { size = 64; } := u64;"              \
	"typealias integer { size = 8; signed = true; } := i8;" \
	"trace { major = 1; minor = 8; byte_order = " order "; };\n"

#define assert_reads(metadata, stream, expected)           \
	do {                                               \
		AUTO_READING reading = { 0 };              \
		read_trace(&reading, metadata, stream);    \
		assert_buffer_is(&reading.messages, "");   \
		assert_buffer_is(&reading.text, expected); \
	} while (0)

static inline void assert_says(struct reading *reading, const char *part)
{
	if (!strstr(buffer_terminate(&reading->messages), part))
		fail_msg("expected \"%s\" in \"%s\"", part, reading->messages.data);
}

static inline void assert_refused(const char *metadata, const char *part)
{
	AUTO_READING reading = { 0 };

	read_trace(&reading, metadata, DATA("\1"));
	assert_says(&reading, part);
	assert_int_equal(reading.text.length, 0);
}
