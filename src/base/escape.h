// Text from a trace stays text wherever it goes. In every form, a byte that is not valid UTF-8
// is spelled \xNN.
#pragma once

#include "base/buffer.h"

// Whether buffer_plain would leave it as it is.
bool text_is_plain(struct text text);
// For a terminal or one line of a file: control characters become \n, \t, \r or \xNN.
void buffer_plain(struct buffer *buffer, struct text text);
// Likewise, but line breaks stay: a message has some, to point into what was typed.
void buffer_plain_lines(struct buffer *buffer, struct text text);
// A JSON string with its quotes. '<' is escaped too, so it is safe within a <script> element.
void buffer_json_string(struct buffer *buffer, struct text text);
// Character data or an attribute value in HTML or XML.
void buffer_markup(struct buffer *buffer, struct text text);
// A CSV cell. One that a spreadsheet would run as a formula gets an apostrophe before it.
void buffer_csv_cell(struct buffer *buffer, struct text text);
// Valid UTF-8 with control characters kept, for formats that store strings by length.
void buffer_utf8(struct buffer *buffer, struct text text);
