// Turns sample records into events: one for most, one for each counter of a group that was read,
// and none until later for those whose call chain is deferred.
#pragma once

#include "formats/perf/translate.h"

// Adds the samples that come next in order, starting with `*record`, while the batch has room.
// Returns whether `*record` then holds one that is still to be dealt with.
bool translate_samples(struct translator *translator, struct order *order, struct record *record,
		       struct batch *batch);

// Adds samples that were waiting for this CALLCHAIN_DEFERRED record, or with NULL those that
// still wait at the end. False if the batch filled up first.
bool release_deferred_samples(struct translator *translator, const struct record *record,
			      struct batch *batch);
void discard_deferred_samples(struct translator *translator);
