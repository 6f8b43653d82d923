// What every unit test includes. TEST_DATA and SHARED_DATA are folders that the build names.
#pragma once

#include <setjmp.h>
#include <stdarg.h>
#include <stddef.h>
#include <stdint.h>

#include <cmocka.h>
#include <unistd.h>

#include "base/buffer.h"
#include "base/error.h"
#include "base/table.h"

#define TEST(name) static void name(void **state UNUSED)

#define RUN_TESTS(...)                                             \
	int main(void)                                             \
	{                                                          \
		const struct CMUnitTest tests[] = { __VA_ARGS__ }; \
		return cmocka_run_group_tests(tests, NULL, NULL);  \
	}

// The shared corpus is other people's data, and a clone does not have it.
#define skip_without_shared_data()                       \
	do {                                             \
		if (access(SHARED_DATA "/corpus", F_OK)) \
			skip();                          \
	} while (0)

#define assert_ok(call) assert_string_equal(message_or_none(call), "no error")

static inline const char *message_or_none(const struct error *error)
{
	return error ? error->message : "no error";
}

// Also destroys the error.
static inline void assert_error_says(struct error *error, const char *part)
{
	if (!error || !strstr(error->message, part))
		fail_msg("expected \"%s\" in \"%s\"", part, message_or_none(error));
	error_destroy(error);
}

// Also empties the buffer.
#define assert_buffer_is(buffer, expected)                               \
	do {                                                             \
		assert_string_equal(buffer_terminate(buffer), expected); \
		(buffer)->length = 0;                                    \
	} while (0)

// The same sequence on every host.
static inline uint64_t random_next(uint64_t *seed)
{
	return hash_integer(hash_integer(++*seed));
}

static inline uint64_t random_below(uint64_t *seed, uint64_t bound)
{
	return random_next(seed) % bound;
}
