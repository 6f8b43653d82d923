// What the recorder sleeps on: filling rings, signals, and threads that end.
#pragma once

#include <poll.h>
#include <signal.h>

#include "record/events.h"

struct waiter {
	VECTOR(struct pollfd) descriptors; // the first is for signals
	size_t live_count;                 // of the others: those whose threads have not all ended
	sigset_t earlier_mask;
	bool was_told_to_stop;
};

// Takes over the signals that would end the process, until waiter_deinit.
struct error *waiter_init(struct waiter *waiter);
// A zeroed waiter may be deinitialised, and so may one that has been.
void waiter_deinit(struct waiter *waiter);
void waiter_watch(struct waiter *waiter, const struct recorded_event *event);
// Returns once a ring has reached its watermark, a signal has come, a thread has ended or the time
// has passed.
void waiter_wait(struct waiter *waiter, int milliseconds);
