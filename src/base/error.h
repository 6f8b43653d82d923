// A function that can fail returns NULL, or an error that its caller owns. Results go last.
// A message names the file, the place, the cause and, where there is one, the next step.
#pragma once

#include "base/memory.h"

enum error_kind {
	ERROR_FAILED,
	ERROR_USAGE,         // the request itself is wrong
	ERROR_OUTPUT_CLOSED, // whoever read our output has gone
};

struct error {
	enum error_kind kind;
	char *message;
};

struct error *error_create(enum error_kind kind, const char *format, ...) PRINTF_LIKE(2) NEVER_NULL;
void error_destroy(struct error *error);

#define error_failed(...) error_create(ERROR_FAILED, __VA_ARGS__)
#define error_usage(...) error_create(ERROR_USAGE, __VA_ARGS__)

// The message, then a colon and errno's text.
struct error *error_from_errno(const char *format, ...) PRINTF_LIKE(1) NEVER_NULL;
// Puts "context: " before the message. Passes NULL through.
struct error *error_within(struct error *error, const char *format, ...) PRINTF_LIKE(2);
// Keeps the earlier of two errors, either of which may be NULL.
struct error *error_first(struct error *earlier, struct error *later);

// Returns the error, if there is one, from the enclosing function.
#define TRY(call)                             \
	do {                                  \
		struct error *tried = (call); \
		if (unlikely(tried))          \
			return tried;         \
	} while (0)
