// Naming an address that comes without a CPU mode, such as a branch's target or a fault's.
#pragma once

#include "symbols/resolver.h"

// The event's own side is tried first, since on some targets the two address spaces overlap.
static inline const struct frame *resolve_anywhere(struct resolver *resolver, const struct event *event,
						   uint64_t address)
{
	const struct frame *frame = resolve(resolver, event->task, event->mode, address);

	if (frame->module)
		return frame;
	return resolve(resolver, event->task, event->mode == MODE_KERNEL ? MODE_USER : MODE_KERNEL, address);
}
