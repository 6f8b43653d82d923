// Fetches files by build id from the servers that $DEBUGINFOD_URLS names.
#pragma once

#include "base/error.h"
#include "event/event.h"

enum debuginfod_file {
	DEBUGINFOD_EXECUTABLE,
	DEBUGINFOD_DEBUG_FILE,
};

// Fails if this build or this machine lacks the library, or no server is named.
struct error *debuginfod_check(void);
// The path of the local copy, for the caller to free. NULL if no server has the file.
char *debuginfod_fetch(const struct build_id *id, enum debuginfod_file which);
