// What an event means for the timeline, in the same terms for every format.
#pragma once

#include "views/timeline/timeline.h"

enum mark_kind {
	MARK_NONE,
	MARK_WAKING,     // a wake-up begins
	MARK_WAKEUP,     // it is done
	MARK_WAKEUP_NEW, // a thread's first
	MARK_MIGRATION,
	MARK_SWITCH, // this and the later ones are ends of runs and spans
	MARK_ENTRY,
	MARK_EXIT,
};

struct marked_thread {
	int32_t tid, priority;
	struct text comm; // may be empty
};

// Its texts last until the batch is committed.
struct mark {
	enum mark_kind kind;
	union {
		struct {
			struct marked_thread thread; // that leaves, is woken or moves
			struct marked_thread next;
			char state;
			int32_t from_cpu, to_cpu;
		};
		struct {
			enum span_kind span_kind;
			bool has_key;
			uint64_t key;      // pairs an exit with its entry: a number or address
			struct text label; // an interrupt's name; may be empty
			const struct name *name; // a function's; NULL if it has no symbol
		};
	};
};

// One for each worker. A zeroed one is ready.
struct marker {
	VECTOR(struct binding) bindings; // by class index
	struct mark *marks;              // one for each event of the latest batch
};

void marker_deinit(struct marker *marker);
void marker_read(struct marker *marker, struct worker *worker, const struct batch *batch,
		 bool with_spans);
bool class_is_wakeup(const struct event_class *cls);
