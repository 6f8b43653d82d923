// Telling records from damage. A perf.data has no markers to search for, so after damage the
// reader looks for a place where several records in a row make sense.
#pragma once

#include "formats/perf/file.h"

// Whether the record, which lies wholly in memory, is of a known type and fits its layout.
bool record_is_sound(const struct perf_file *file, const uint8_t *record);
// Whether a record of an unknown type leads on to sound ones, as one from a newer perf would.
bool record_leads_on(const struct perf_file *file, struct bytes from);
// How far into `from` sound records start again; its size if they do not.
size_t distance_to_records(const struct perf_file *file, struct bytes from);
