#include "record/waiting.h"

#include <sys/signalfd.h>
#include <unistd.h>

#include "base/signals.h"

struct error *waiter_init(struct waiter *waiter)
{
	sigset_t signals = stop_signals();

	signal(SIGCHLD, SIG_DFL); // if it were ignored, the command's status would be lost
	sigaddset(&signals, SIGCHLD);
	int descriptor = signalfd(-1, &signals, SFD_CLOEXEC | SFD_NONBLOCK);

	if (descriptor < 0)
		return error_from_errno("cannot wait for signals");
	sigprocmask(SIG_BLOCK, &signals, &waiter->earlier_mask);
	vector_push(&waiter->descriptors, (struct pollfd){ .fd = descriptor, .events = POLLIN });
	return NULL;
}

static void take_signals(struct waiter *waiter)
{
	for (struct signalfd_siginfo info;
	     read(waiter->descriptors.items[0].fd, &info, sizeof(info)) > 0;)
		waiter->was_told_to_stop |= info.ssi_signo != SIGCHLD;
}

void waiter_deinit(struct waiter *waiter)
{
	if (!waiter->descriptors.count)
		return;
	take_signals(waiter);
	close(waiter->descriptors.items[0].fd);
	sigprocmask(SIG_SETMASK, &waiter->earlier_mask, NULL);
	vector_deinit(&waiter->descriptors);
	*waiter = (struct waiter){ 0 };
}

void waiter_watch(struct waiter *waiter, const struct recorded_event *event)
{
	vector_each(instance, &event->instances) {
		vector_push(&waiter->descriptors,
			    (struct pollfd){ .fd = instance->descriptor, .events = POLLIN });
		waiter->live_count += instance->descriptor >= 0;
	}
}

void waiter_wait(struct waiter *waiter, int milliseconds)
{
	if (poll(waiter->descriptors.items, waiter->descriptors.count, milliseconds) <= 0)
		return;
	if (waiter->descriptors.items[0].revents)
		take_signals(waiter);
	vector_each(entry, &waiter->descriptors) {
		if (entry->revents & (POLLHUP | POLLERR)) {
			entry->fd = -1; // which poll passes over
			waiter->live_count--;
		}
	}
}
