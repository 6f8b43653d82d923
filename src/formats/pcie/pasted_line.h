// Lines of text as a terminal, a serial console or a web page leaves them.
#pragma once

#include "base/buffer.h"

// Takes a line that ends with LF, CRLF or CR off `rest`. The result has no colour codes, has spaces
// for NULs and no-break spaces, and lasts until `storage` is used again.
struct text take_pasted_line(struct text *rest, struct buffer *storage);
