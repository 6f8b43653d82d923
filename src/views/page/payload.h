// The page's data, which web/payload.js reads: named parts, compressed and in base64, so that no
// text from a trace is ever part of the page's markup. A part is a line of JSON:
//
//   {"name":"threads","value":...}
//   {"name":"samples.time","count":N,"width":W}    followed by N * W bytes
//
// The bytes are a column of numbers: the lowest byte of each, then the next byte of each, and so
// on, which compresses far better than whole numbers do.
#pragma once

#include "base/output.h"
#include "base/vector.h"

typedef VECTOR(uint64_t) column;

// The caller appends the JSON value between these two.
void payload_begin_value(struct buffer *payload, const char *name);
void payload_end_value(struct buffer *payload);
// Likewise for the items of an array.
void payload_begin_list(struct buffer *payload, const char *name);
void payload_end_list(struct buffer *payload);
// Begins the next item of an array.
void payload_next_item(struct buffer *payload);
// Frees the column and leaves it empty.
void payload_add_column(struct buffer *payload, const char *name, column *numbers);
// Appends the whole page to `out`.
struct error *payload_embed(const struct buffer *payload, struct buffer *out);
