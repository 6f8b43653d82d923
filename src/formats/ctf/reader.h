// Reads CTF traces as one source, with the events of all their streams in order of time.
#pragma once

#include "event/source.h"
#include "formats/ctf/folder.h"

// Recognises any folder, and says what is missing when it opens one.
extern const struct format ctf_format;

// For traces that are open already; there must be one at least. Empties `folders`.
struct error *ctf_source_open(const char *path, struct ctf_folders *folders,
			      struct catalog *catalog, struct source **ret);
