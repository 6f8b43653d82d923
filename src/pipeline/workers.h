// What each thread has to itself while it works on a batch: see event/sink.h.
#pragma once

#include "event/sink.h"

struct worker *worker_create(unsigned index);
void worker_destroy(struct worker *worker);
