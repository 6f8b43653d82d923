// A sink is a view or a writer: whatever consumes events.
//
//   worker 0:  read 0 | process 0     | commit 0 | read 2 | process 2 ...
//   worker 1:         | read 1 | process 1       | commit 1 | read 3 ...
//
// Each worker takes a batch from the source, processes it alongside the others, and commits it
// when its turn comes. The result must not depend on how many workers there are.
#pragma once

#include "base/output.h"
#include "event/batch.h"

#define MAX_WORKERS 16

struct resolver;

// Lives as long as the session, as do the frames that its resolver made.
struct worker {
	unsigned index;       // below MAX_WORKERS: see event/per_worker.h
	struct buffer out;    // written to the sink's output after each commit
	struct arena scratch; // emptied after each batch; a sink may empty it sooner
	struct print_context print;
	struct resolver *resolver; // names addresses: see symbols/resolver.h
	struct unwinder *unwinder; // walks stacks: see unwind/stack.h
};

// A view embeds this. Each function but `destroy` may be NULL.
struct sink {
	unsigned kinds;           // KIND() of each kind of event that it gets
	bool needs_earlier_times; // see struct batch
	bool keeps_aux_undecoded; // it wants the input's own samples, and none made from AUX data
	bool merges_nameless;     // see resolver_merge_nameless
	enum event_order order;   // the least that will do
	struct output *output;    // NULL if it writes nothing through `worker->out`

	// Before the first batch, with worker 0.
	struct error *(*start)(struct sink *sink, struct worker *worker);
	// On any batch, in any order, at the same time as other calls.
	void (*process)(struct sink *sink, struct worker *worker, const struct batch *batch);
	// After `process`, by the same worker, for one batch at a time and in sequence.
	struct error *(*commit)(struct sink *sink, struct worker *worker,
				const struct batch *batch);
	// Between a worker's batches, when no other waits for it: for slow work that a commit left.
	struct error *(*follow_up)(struct sink *sink, struct worker *worker);
	// After the last batch, with worker 0.
	struct error *(*finish)(struct sink *sink, struct worker *worker);
	void (*destroy)(struct sink *sink);
};
