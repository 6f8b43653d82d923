// Finds the record streams in an input: a raw file, a zlib file, or base64 in a console log.
#pragma once

#include "base/error.h"
#include "event/trace.h"

#define RTEMS_MAX_DUMPS 4096                      // in one log
#define RTEMS_MAX_INFLATED_SIZE ((size_t)1 << 30) // of all dumps together

struct rtems_dump {
	struct bytes content; // starts with a signature
	struct buffer storage;
	size_t line;     // where it starts in a console log; 0 if the input is none
	uint64_t offset; // likewise
};

typedef VECTOR(struct rtems_dump) rtems_dumps;

bool rtems_input_has_dump(struct bytes input);
// Adds at least one dump, or fails. What a damaged dump has before the damage is kept.
struct error *rtems_find_dumps(struct trace *trace, struct bytes input, rtems_dumps *dumps);
void rtems_dumps_deinit(rtems_dumps *dumps);
// Reports damage at `offset` within the dump's content.
void rtems_dump_damage(struct trace *trace, const struct rtems_dump *dump, size_t offset,
		       const char *message);
