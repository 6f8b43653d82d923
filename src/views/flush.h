// For a view that prints much in one go, and not batch by batch.
#pragma once

#include "base/output.h"

#define FLUSH_SIZE ((size_t)128 << 10)

// Writes the buffer and empties it, once it holds enough to be worth a system call.
static inline struct error *flush_if_full(struct output *output, struct buffer *buffer)
{
	return buffer->length < FLUSH_SIZE ? NULL : output_flush(output, buffer);
}
