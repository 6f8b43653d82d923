// The events of each record version. Adding one renumbers most others, so all else goes by role.
#pragma once

#include "base/arena.h"

#define RTEMS_NEWEST_VERSION 10
#define RTEMS_EVENT_BITS 10
#define RTEMS_EVENT_COUNT (1 << RTEMS_EVENT_BITS)
#define RTEMS_VERSION_EVENT 1 // the one number that all versions share

enum rtems_role {
	ROLE_PLAIN,
	ROLE_CODE_ADDRESS,
	ROLE_INTERRUPT_ENTRY,
	ROLE_INTERRUPT_EXIT,

	ROLE_FIRST_STATEFUL, // from here on, an item affects how others are read
	ROLE_SWITCH_OUT = ROLE_FIRST_STATEFUL,
	ROLE_SWITCH_IN,
	ROLE_THREAD_CREATE,
	ROLE_UPTIME_LOW,
	ROLE_UPTIME_HIGH,

	ROLE_FIRST_UNTIMED, // from here on, an item's stamp means nothing
	ROLE_IGNORED = ROLE_FIRST_UNTIMED,
	ROLE_THREAD_ID,
	ROLE_THREAD_NAME,
	ROLE_PROCESSOR_MAXIMUM,
	ROLE_RING_SIZE,
	ROLE_FREQUENCY,
	ROLE_ARCH,
	ROLE_MULTILIB,
	ROLE_BSP,
	ROLE_REVISION,
	ROLE_TOOLS,

	ROLE_FIRST_FRAMING, // from here on, items say which items follow
	ROLE_PROCESSOR = ROLE_FIRST_FRAMING,
	ROLE_RING_TAIL,
	ROLE_RING_HEAD,
	ROLE_OVERFLOW,

	// Of no event: a timeline puts these among the items.
	ROLE_LOSS,
	ROLE_END,
};

struct rtems_events {
	uint8_t roles[RTEMS_EVENT_COUNT];     // enum rtems_role
	const char *names[RTEMS_EVENT_COUNT]; // NULL for user events and unused numbers
};

// `version` is 1 to RTEMS_NEWEST_VERSION.
void rtems_events_init(struct rtems_events *events, unsigned version);
// The name of any number, such as "USER_7".
const char *rtems_event_name(const struct rtems_events *events, unsigned number,
			     struct arena *arena);
