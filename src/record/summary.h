// What the recorder says when it has finished.
#pragma once

#include "record/ledger.h"

// Warns of whatever was lost and, unless quiet, gives the precise levels and the totals.
void summarise(const struct record_options *options, const struct ledger *ledger,
	       uint64_t file_size);
