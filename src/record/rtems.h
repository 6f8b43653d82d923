// Stores what an RTEMS target's record server sends, byte for byte and as it arrives.
#pragma once

#include "base/diagnostics.h"
#include "base/error.h"

// `address` is HOST or HOST:PORT. Runs until the server closes the link, a signal asks it to stop,
// or the link is lost, which sets `*was_cut`.
struct error *record_rtems(const char *address, const char *output_path,
			   struct diagnostics *diagnostics, bool *was_cut);
