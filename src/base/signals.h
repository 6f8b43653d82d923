// The signals by which a user asks a program to stop.
#pragma once

#include <signal.h>

// A blocked signal arrives even if it is ignored, so the one that nohup ignores is left out.
static inline sigset_t stop_signals(void)
{
	struct sigaction hang_up;
	sigset_t signals;

	sigemptyset(&signals);
	sigaddset(&signals, SIGINT);
	sigaddset(&signals, SIGTERM);
	if (sigaction(SIGHUP, NULL, &hang_up) || hang_up.sa_handler != SIG_IGN)
		sigaddset(&signals, SIGHUP);
	return signals;
}
