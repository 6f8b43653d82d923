#include "formats/rtems/events.h"

#define FIRST_USER_EVENT 512

// A version numbers the rows that it has from 0. Version 10 moved its untimed events to the front,
// which is why those have two rows.
static const struct {
	const char *name;
	uint8_t first_version, last_version;
} history[] = {
	// clang-format off
	{ "EMPTY", 1, 10 }, { "VERSION", 1, 10 }, { "ARCH", 10, 10 }, { "BSP", 10, 10 },
	{ "FREQUENCY", 10, 10 }, { "MULTILIB", 10, 10 }, { "PER_CPU_COUNT", 10, 10 },
	{ "PER_CPU_DISCARD", 10, 10 }, { "PER_CPU_OVERFLOW", 10, 10 }, { "PROCESSOR", 10, 10 },
	{ "PROCESSOR_MAXIMUM", 10, 10 }, { "THREAD_ID", 10, 10 }, { "THREAD_NAME", 10, 10 },
	{ "TIME_ADJUSTMENT", 10, 10 }, { "TOOLS", 10, 10 }, { "UNRELIABLE_TIME", 10, 10 },
	{ "VERSION_CONTROL_KEY", 10, 10 }, { "ACCEPT", 1, 2 }, { "ACCEPT_ENTRY", 3, 10 },
	{ "ACCEPT_EXIT", 3, 10 }, { "ADDRESS", 6, 10 }, { "ALIGNED_ALLOC_ENTRY", 8, 10 },
	{ "ALIGNED_ALLOC_EXIT", 8, 10 }, { "ARCH", 7, 9 }, { "ARG_0", 6, 10 }, { "ARG_1", 6, 10 },
	{ "ARG_2", 6, 10 }, { "ARG_3", 6, 10 }, { "ARG_4", 6, 10 }, { "ARG_5", 6, 10 },
	{ "ARG_6", 6, 10 }, { "ARG_7", 6, 10 }, { "ARG_8", 6, 10 }, { "ARG_9", 6, 10 },
	{ "BIND", 1, 2 }, { "BIND_ENTRY", 3, 10 }, { "BIND_EXIT", 3, 10 }, { "BSP", 7, 9 },
	{ "BUFFER", 1, 10 }, { "CALLER", 6, 10 }, { "CALLOC_ENTRY", 8, 10 },
	{ "CALLOC_EXIT", 8, 10 }, { "CHOWN", 1, 2 }, { "CHOWN_ENTRY", 3, 10 },
	{ "CHOWN_EXIT", 3, 10 }, { "CLOSE", 1, 2 }, { "CLOSE_ENTRY", 3, 10 },
	{ "CLOSE_EXIT", 3, 10 }, { "CONNECT", 1, 2 }, { "CONNECT_ENTRY", 3, 10 },
	{ "CONNECT_EXIT", 3, 10 }, { "COUNT", 1, 1 }, { "ETHER_INPUT", 1, 10 },
	{ "ETHER_OUTPUT", 1, 10 }, { "ERRNO", 9, 10 }, { "FATAL_CODE", 7, 10 },
	{ "FATAL_SOURCE", 7, 10 }, { "FCHMOD", 1, 2 }, { "FCHMOD_ENTRY", 3, 10 },
	{ "FCHMOD_EXIT", 3, 10 }, { "FCNTL", 1, 2 }, { "FCNTL_ENTRY", 3, 10 },
	{ "FCNTL_EXIT", 3, 10 }, { "FDATASYNC", 1, 2 }, { "FDATASYNC_ENTRY", 3, 10 },
	{ "FDATASYNC_EXIT", 3, 10 }, { "FREE_ENTRY", 8, 10 }, { "FREE_EXIT", 8, 10 },
	{ "FREQUENCY", 1, 9 }, { "FSTAT", 1, 2 }, { "FSTAT_ENTRY", 3, 10 },
	{ "FSTAT_EXIT", 3, 10 }, { "FSYNC", 1, 2 }, { "FSYNC_ENTRY", 3, 10 },
	{ "FSYNC_EXIT", 3, 10 }, { "FTRUNCATE", 1, 2 }, { "FTRUNCATE_ENTRY", 3, 10 },
	{ "FTRUNCATE_EXIT", 3, 10 }, { "FUNCTION_ENTRY", 9, 10 }, { "FUNCTION_EXIT", 9, 10 },
	{ "GETSOCKOPT_ENTRY", 4, 10 }, { "GETSOCKOPT_EXIT", 4, 10 }, { "GIT_HASH", 1, 6 },
	{ "HEAD", 1, 1 }, { "HEAP_ALLOC", 1, 10 }, { "HEAP_FREE", 1, 10 }, { "HEAP_SIZE", 1, 10 },
	{ "HEAP_USAGE", 1, 10 }, { "INTERRUPT_ENTRY", 3, 10 }, { "INTERRUPT_EXIT", 3, 10 },
	{ "INTERRUPT_INSTALL", 3, 10 }, { "INTERRUPT_REMOVE", 3, 10 },
	{ "INTERRUPT_SERVER_ENTRY", 4, 10 }, { "INTERRUPT_SERVER_EXIT", 4, 10 },
	{ "INTERRUPT_SERVER_INSTALL", 4, 10 }, { "INTERRUPT_SERVER_MOVE", 4, 10 },
	{ "INTERRUPT_SERVER_REMOVE", 4, 10 }, { "INTERRUPT_SERVER_TRIGGER", 4, 10 },
	{ "INTERUPT_BEGIN", 1, 2 }, { "INTERUPT_END", 1, 2 }, { "INTERUPT_INSTALL", 1, 2 },
	{ "INTERUPT_REMOVE", 1, 2 }, { "IOCTL", 1, 2 }, { "IOCTL_ENTRY", 3, 10 },
	{ "IOCTL_EXIT", 3, 10 }, { "IP6_INPUT", 1, 10 }, { "IP6_OUTPUT", 1, 10 },
	{ "IP_INPUT", 1, 10 }, { "IP_OUTPUT", 1, 10 }, { "ISR_DISABLE", 6, 10 },
	{ "ISR_ENABLE", 6, 10 }, { "ISR_LOCK_ACQUIRE_ENTRY", 6, 10 },
	{ "ISR_LOCK_ACQUIRE_EXIT", 6, 10 }, { "ISR_LOCK_ADDRESS", 6, 10 },
	{ "ISR_LOCK_DESTROY", 6, 10 }, { "ISR_LOCK_INITIALIZE", 6, 10 },
	{ "ISR_LOCK_NAME", 6, 10 }, { "ISR_LOCK_RELEASE", 6, 10 }, { "KEVENT", 1, 2 },
	{ "KEVENT_ENTRY", 3, 10 }, { "KEVENT_EXIT", 3, 10 }, { "KQUEUE", 1, 2 },
	{ "KQUEUE_ENTRY", 3, 10 }, { "KQUEUE_EXIT", 3, 10 }, { "LENGTH", 1, 10 },
	{ "LINE", 6, 10 }, { "LINK", 1, 2 }, { "LINK_ENTRY", 3, 10 }, { "LINK_EXIT", 3, 10 },
	{ "LISTEN_ENTRY", 4, 10 }, { "LISTEN_EXIT", 4, 10 }, { "LSEEK", 1, 2 },
	{ "LSEEK_ENTRY", 3, 10 }, { "LSEEK_EXIT", 3, 10 }, { "MALLOC_ENTRY", 8, 10 },
	{ "MALLOC_EXIT", 8, 10 }, { "MEMORY", 7, 10 }, { "MKNOD", 1, 2 }, { "MKNOD_ENTRY", 3, 10 },
	{ "MKNOD_EXIT", 3, 10 }, { "MMAP", 1, 2 }, { "MMAP_ENTRY", 3, 10 }, { "MMAP_EXIT", 3, 10 },
	{ "MOUNT", 1, 2 }, { "MOUNT_ENTRY", 3, 10 }, { "MOUNT_EXIT", 3, 10 }, { "MULTILIB", 7, 9 },
	{ "OPEN", 1, 2 }, { "OPEN_ENTRY", 3, 10 }, { "OPEN_EXIT", 3, 10 }, { "OVERFLOW", 1, 1 },
	{ "PAGE_ALLOC", 1, 10 }, { "PAGE_FREE", 1, 10 }, { "PER_CPU_COUNT", 2, 9 },
	{ "PER_CPU_HEAD", 2, 9 }, { "PER_CPU_OVERFLOW", 2, 9 }, { "PER_CPU_TAIL", 2, 9 },
	{ "POLL", 1, 2 }, { "POLL_ENTRY", 3, 10 }, { "POLL_EXIT", 3, 10 },
	{ "POSIX_MEMALIGN_ENTRY", 8, 10 }, { "POSIX_MEMALIGN_EXIT", 8, 10 }, { "PROCESSOR", 1, 9 },
	{ "PROCESSOR_MAXIMUM", 1, 9 }, { "READ", 1, 2 }, { "READLINK", 1, 2 }, { "READV", 1, 2 },
	{ "READ_ENTRY", 3, 10 }, { "READ_EXIT", 3, 10 }, { "READLINK_ENTRY", 3, 10 },
	{ "READLINK_EXIT", 3, 10 }, { "READV_ENTRY", 3, 10 }, { "READV_EXIT", 3, 10 },
	{ "REALLOC_ENTRY", 8, 10 }, { "REALLOC_EXIT", 8, 10 }, { "RECV", 1, 2 },
	{ "RECVFROM", 1, 2 }, { "RECVMSG", 1, 2 }, { "RECV_ENTRY", 3, 10 }, { "RECV_EXIT", 3, 10 },
	{ "RECVFROM_ENTRY", 3, 10 }, { "RECVFROM_EXIT", 3, 10 }, { "RECVMSG_ENTRY", 3, 10 },
	{ "RECVMSG_EXIT", 3, 10 }, { "REGISTERS", 7, 10 }, { "RENAME", 1, 2 },
	{ "RENAME_ENTRY", 3, 10 }, { "RENAME_EXIT", 3, 10 }, { "RETURN_0", 8, 10 },
	{ "RETURN_1", 8, 10 }, { "RETURN_2", 8, 10 }, { "RETURN_3", 8, 10 }, { "RETURN_4", 8, 10 },
	{ "RETURN_5", 8, 10 }, { "RETURN_6", 8, 10 }, { "RETURN_7", 8, 10 }, { "RETURN_8", 8, 10 },
	{ "RETURN_9", 8, 10 }, { "RTEMS_BARRIER_CREATE", 1, 10 },
	{ "RTEMS_BARRIER_DELETE", 1, 10 }, { "RTEMS_BARRIER_RELEASE", 1, 10 },
	{ "RTEMS_BARRIER_WAIT", 1, 10 }, { "RTEMS_CALLOC_ENTRY", 8, 10 },
	{ "RTEMS_CALLOC_EXIT", 8, 10 }, { "RTEMS_EVENT_RECEIVE", 1, 10 },
	{ "RTEMS_EVENT_SEND", 1, 10 }, { "RTEMS_EVENT_SYSTEM_RECEIVE", 1, 10 },
	{ "RTEMS_EVENT_SYSTEM_SEND", 1, 10 }, { "RTEMS_MALLOC_ENTRY", 8, 10 },
	{ "RTEMS_MALLOC_EXIT", 8, 10 }, { "RTEMS_MESSAGE_QUEUE_BROADCAST", 1, 10 },
	{ "RTEMS_MESSAGE_QUEUE_CREATE", 1, 10 }, { "RTEMS_MESSAGE_QUEUE_DELETE", 1, 10 },
	{ "RTEMS_MESSAGE_QUEUE_FLUSH", 1, 10 }, { "RTEMS_MESSAGE_QUEUE_RECEIVE", 1, 10 },
	{ "RTEMS_MESSAGE_QUEUE_SEND", 1, 10 }, { "RTEMS_MESSAGE_QUEUE_URGENT", 1, 10 },
	{ "RTEMS_PARTITION_CREATE", 1, 10 }, { "RTEMS_PARTITION_DELETE", 1, 10 },
	{ "RTEMS_PARTITION_GET_BUFFER", 1, 10 }, { "RTEMS_PARTITION_RETURN_BUFFER", 1, 10 },
	{ "RTEMS_RATE_MONOTONIC_CANCEL", 1, 10 }, { "RTEMS_RATE_MONOTONIC_CREATE", 1, 10 },
	{ "RTEMS_RATE_MONOTONIC_DELETE", 1, 10 }, { "RTEMS_RATE_MONOTONIC_PERIOD", 1, 10 },
	{ "RTEMS_SEMAPHORE_CREATE", 1, 10 }, { "RTEMS_SEMAPHORE_DELETE", 1, 10 },
	{ "RTEMS_SEMAPHORE_FLUSH", 1, 10 }, { "RTEMS_SEMAPHORE_OBTAIN", 1, 10 },
	{ "RTEMS_SEMAPHORE_RELEASE", 1, 10 }, { "RTEMS_TIMER_CANCEL", 1, 10 },
	{ "RTEMS_TIMER_CREATE", 1, 10 }, { "RTEMS_TIMER_DELETE", 1, 10 },
	{ "RTEMS_TIMER_FIRE_AFTER", 1, 10 }, { "RTEMS_TIMER_FIRE_WHEN", 1, 10 },
	{ "RTEMS_TIMER_RESET", 1, 10 }, { "RTEMS_TIMER_SERVER_FIRE_AFTER", 1, 10 },
	{ "RTEMS_TIMER_SERVER_FIRE_WHEN", 1, 10 }, { "SBWAIT_ENTRY", 4, 10 },
	{ "SBWAIT_EXIT", 4, 10 }, { "SBWAKEUP_ENTRY", 4, 10 }, { "SBWAKEUP_EXIT", 4, 10 },
	{ "SCHEDULER_ADD_PROCESSOR", 6, 10 }, { "SCHEDULER_ASK_FOR_HELP", 6, 10 },
	{ "SCHEDULER_BLOCK", 6, 10 }, { "SCHEDULER_CANCEL_JOB", 6, 10 }, { "SCHEDULER_ID", 6, 10 },
	{ "SCHEDULER_MAP_PRIORITY", 6, 10 }, { "SCHEDULER_NAME", 6, 10 },
	{ "SCHEDULER_PIN", 6, 10 }, { "SCHEDULER_RECONSIDER_HELP_REQUEST", 6, 10 },
	{ "SCHEDULER_RELEASE_JOB", 6, 10 }, { "SCHEDULER_REMOVE_PROCESSOR", 6, 10 },
	{ "SCHEDULER_SCHEDULE", 6, 10 }, { "SCHEDULER_SET_AFFINITY", 6, 10 },
	{ "SCHEDULER_TICK", 6, 10 }, { "SCHEDULER_UNBLOCK", 6, 10 },
	{ "SCHEDULER_UNMAP_PRIORITY", 6, 10 }, { "SCHEDULER_UNPIN", 6, 10 },
	{ "SCHEDULER_UPDATE_PRIORITY", 6, 10 }, { "SCHEDULER_WITHDRAW_NODE", 6, 10 },
	{ "SCHEDULER_YIELD", 6, 10 }, { "SELECT", 1, 2 }, { "SELECT_ENTRY", 3, 10 },
	{ "SELECT_EXIT", 3, 10 }, { "SEND", 1, 2 }, { "SENDMSG", 1, 2 }, { "SENDTO", 1, 2 },
	{ "SEND_ENTRY", 3, 10 }, { "SEND_EXIT", 3, 10 }, { "SENDMSG_ENTRY", 3, 10 },
	{ "SENDMSG_EXIT", 3, 10 }, { "SENDTO_ENTRY", 3, 10 }, { "SENDTO_EXIT", 3, 10 },
	{ "SETSOCKOPT_ENTRY", 4, 10 }, { "SETSOCKOPT_EXIT", 4, 10 }, { "SHUTDOWN_ENTRY", 4, 10 },
	{ "SHUTDOWN_EXIT", 4, 10 }, { "SOABORT_ENTRY", 4, 10 }, { "SOABORT_EXIT", 4, 10 },
	{ "SOACCEPT_ENTRY", 4, 10 }, { "SOACCEPT_EXIT", 4, 10 }, { "SOALLOC_ENTRY", 4, 10 },
	{ "SOALLOC_EXIT", 4, 10 }, { "SOBINDAT_ENTRY", 4, 10 }, { "SOBINDAT_EXIT", 4, 10 },
	{ "SOBIND_ENTRY", 4, 10 }, { "SOBIND_EXIT", 4, 10 }, { "SOCKET", 1, 2 },
	{ "SOCKET_ENTRY", 3, 10 }, { "SOCKET_EXIT", 3, 10 }, { "SOCLOSE_ENTRY", 4, 10 },
	{ "SOCLOSE_EXIT", 4, 10 }, { "SOCONNECT2_ENTRY", 4, 10 }, { "SOCONNECT2_EXIT", 4, 10 },
	{ "SOCONNECTAT_ENTRY", 4, 10 }, { "SOCONNECTAT_EXIT", 4, 10 }, { "SOCREATE_ENTRY", 4, 10 },
	{ "SOCREATE_EXIT", 4, 10 }, { "SODEALLOC_ENTRY", 4, 10 }, { "SODEALLOC_EXIT", 4, 10 },
	{ "SODISCONNECT_ENTRY", 4, 10 }, { "SODISCONNECT_EXIT", 4, 10 }, { "SOFREE_ENTRY", 4, 10 },
	{ "SOFREE_EXIT", 4, 10 }, { "SOLISTEN_ENTRY", 4, 10 }, { "SOLISTEN_EXIT", 4, 10 },
	{ "SONEWCONN_ENTRY", 4, 10 }, { "SONEWCONN_EXIT", 4, 10 }, { "SORECEIVE_ENTRY", 4, 10 },
	{ "SORECEIVE_EXIT", 4, 10 }, { "SORFLUSH_ENTRY", 4, 10 }, { "SORFLUSH_EXIT", 4, 10 },
	{ "SOSEND_ENTRY", 4, 10 }, { "SOSEND_EXIT", 4, 10 }, { "SOSHUTDOWN_ENTRY", 4, 10 },
	{ "SOSHUTDOWN_EXIT", 4, 10 }, { "STATVFS", 1, 2 }, { "STATVFS_ENTRY", 3, 10 },
	{ "STATVFS_EXIT", 3, 10 }, { "SYMLINK", 1, 2 }, { "SYMLINK_ENTRY", 3, 10 },
	{ "SYMLINK_EXIT", 3, 10 }, { "TAIL", 1, 1 }, { "TCP_CLOSE", 4, 10 },
	{ "TCP_INPUT", 1, 10 }, { "TCP_OUTPUT", 1, 10 }, { "THREAD_BEGIN", 1, 10 },
	{ "THREAD_CONTINUE_ENTRY", 6, 10 }, { "THREAD_CONTINUE_EXIT", 6, 10 },
	{ "THREAD_CREATE", 1, 10 }, { "THREAD_DELETE", 1, 10 },
	{ "THREAD_DISPATCH_DISABLE", 6, 10 }, { "THREAD_DISPATCH_ENABLE", 6, 10 },
	{ "THREAD_EXIT", 1, 10 }, { "THREAD_EXITTED", 1, 10 }, { "THREAD_ID", 1, 9 },
	{ "THREAD_NAME", 5, 9 }, { "THREAD_PRIO_CURRENT_HIGH", 1, 10 },
	{ "THREAD_PRIO_CURRENT_LOW", 1, 10 }, { "THREAD_PRIO_REAL_HIGH", 1, 10 },
	{ "THREAD_PRIO_REAL_LOW", 1, 10 }, { "THREAD_QUEUE_ADDRESS", 6, 10 },
	{ "THREAD_QUEUE_DESTROY", 6, 10 }, { "THREAD_QUEUE_ENQUEUE", 1, 10 },
	{ "THREAD_QUEUE_ENQUEUE_STICKY", 1, 10 }, { "THREAD_QUEUE_EXTRACT", 1, 10 },
	{ "THREAD_QUEUE_ID", 6, 10 }, { "THREAD_QUEUE_INITIALIZE", 6, 10 },
	{ "THREAD_QUEUE_NAME", 6, 10 }, { "THREAD_QUEUE_SURRENDER", 1, 10 },
	{ "THREAD_QUEUE_SURRENDER_STICKY", 1, 10 }, { "THREAD_RESOURCE_OBTAIN", 4, 10 },
	{ "THREAD_RESOURCE_RELEASE", 4, 10 }, { "THREAD_RESTART", 1, 10 },
	{ "THREAD_STACK_CURRENT", 1, 10 }, { "THREAD_STACK_SIZE", 1, 10 },
	{ "THREAD_STACK_USAGE", 1, 10 }, { "THREAD_START", 1, 10 },
	{ "THREAD_STATE_CLEAR", 1, 10 }, { "THREAD_STATE_SET", 1, 10 },
	{ "THREAD_SWITCH_IN", 1, 10 }, { "THREAD_SWITCH_OUT", 1, 10 },
	{ "THREAD_TERMINATE", 1, 10 }, { "THREAD_TIMER_INSERT_MONOTONIC", 6, 10 },
	{ "THREAD_TIMER_INSERT_REALTIME", 6, 10 }, { "THREAD_TIMER_INSERT_TICKS", 6, 10 },
	{ "THREAD_TIMER_REMOVE", 6, 10 }, { "TOOLS", 7, 9 }, { "UDP_INPUT", 1, 10 },
	{ "UDP_OUTPUT", 1, 10 }, { "UMA_ALLOC_PTR", 1, 10 }, { "UMA_ALLOC_ZONE", 1, 10 },
	{ "UMA_FREE_PTR", 1, 10 }, { "UMA_FREE_ZONE", 1, 10 }, { "UNLINK", 1, 2 },
	{ "UNLINK_ENTRY", 3, 10 }, { "UNLINK_EXIT", 3, 10 }, { "UNMOUNT", 1, 2 },
	{ "UNMOUNT_ENTRY", 3, 10 }, { "UNMOUNT_EXIT", 3, 10 }, { "UPTIME_HIGH", 1, 10 },
	{ "UPTIME_LOW", 1, 10 }, { "VERSION_CONTROL_KEY", 7, 9 }, { "WATCHDOG_ADDRESS", 6, 10 },
	{ "WATCHDOG_CPU", 6, 10 }, { "WATCHDOG_INITIALIZE", 6, 10 }, { "WATCHDOG_INSERT", 6, 10 },
	{ "WATCHDOG_PREINITIALIZE", 6, 10 }, { "WATCHDOG_REMOVE", 6, 10 },
	{ "WATCHDOG_ROUTINE", 6, 10 }, { "WATCHDOG_STATE", 6, 10 }, { "WORKSPACE_ALLOC", 1, 7 },
	{ "WORKSPACE_ALLOC_ENTRY", 8, 10 }, { "WORKSPACE_ALLOC_EXIT", 8, 10 },
	{ "WORKSPACE_FREE", 1, 7 }, { "WORKSPACE_FREE_ENTY", 8, 10 },
	{ "WORKSPACE_FREE_EXIT", 8, 10 }, { "WORKSPACE_SIZE", 1, 10 },
	{ "WORKSPACE_USAGE", 1, 10 }, { "WRITE", 1, 2 }, { "WRITEV", 1, 2 },
	{ "WRITE_ENTRY", 3, 10 }, { "WRITE_EXIT", 3, 10 }, { "WRITEV_ENTRY", 3, 10 },
	{ "WRITEV_EXIT", 3, 10 },
	// clang-format on
};

static const struct {
	const char *name;
	enum rtems_role role;
} roles[] = {
	{ "CALLER", ROLE_CODE_ADDRESS },
	{ "FUNCTION_ENTRY", ROLE_CODE_ADDRESS },
	{ "FUNCTION_EXIT", ROLE_CODE_ADDRESS },
	{ "ISR_DISABLE", ROLE_CODE_ADDRESS },
	{ "ISR_ENABLE", ROLE_CODE_ADDRESS },
	{ "LINE", ROLE_CODE_ADDRESS },
	{ "THREAD_DISPATCH_DISABLE", ROLE_CODE_ADDRESS },
	{ "THREAD_DISPATCH_ENABLE", ROLE_CODE_ADDRESS },
	{ "THREAD_SWITCH_OUT", ROLE_SWITCH_OUT },
	{ "THREAD_SWITCH_IN", ROLE_SWITCH_IN },
	{ "INTERRUPT_ENTRY", ROLE_INTERRUPT_ENTRY },
	{ "INTERRUPT_EXIT", ROLE_INTERRUPT_EXIT },
	{ "THREAD_CREATE", ROLE_THREAD_CREATE },
	{ "UPTIME_LOW", ROLE_UPTIME_LOW },
	{ "UPTIME_HIGH", ROLE_UPTIME_HIGH },
	{ "EMPTY", ROLE_IGNORED },
	{ "VERSION", ROLE_IGNORED },
	{ "PER_CPU_DISCARD", ROLE_IGNORED },
	{ "TIME_ADJUSTMENT", ROLE_IGNORED },
	{ "UNRELIABLE_TIME", ROLE_IGNORED },
	{ "THREAD_ID", ROLE_THREAD_ID },
	{ "THREAD_NAME", ROLE_THREAD_NAME },
	{ "PROCESSOR_MAXIMUM", ROLE_PROCESSOR_MAXIMUM },
	{ "PER_CPU_COUNT", ROLE_RING_SIZE },
	{ "FREQUENCY", ROLE_FREQUENCY },
	{ "ARCH", ROLE_ARCH },
	{ "MULTILIB", ROLE_MULTILIB },
	{ "BSP", ROLE_BSP },
	{ "VERSION_CONTROL_KEY", ROLE_REVISION },
	{ "TOOLS", ROLE_TOOLS },
	{ "PROCESSOR", ROLE_PROCESSOR },
	{ "PER_CPU_TAIL", ROLE_RING_TAIL },
	{ "PER_CPU_HEAD", ROLE_RING_HEAD },
	{ "PER_CPU_OVERFLOW", ROLE_OVERFLOW },
	// As the first versions spelled them.
	{ "INTERUPT_BEGIN", ROLE_INTERRUPT_ENTRY },
	{ "INTERUPT_END", ROLE_INTERRUPT_EXIT },
	{ "COUNT", ROLE_RING_SIZE },
	{ "TAIL", ROLE_RING_TAIL },
	{ "HEAD", ROLE_RING_HEAD },
	{ "OVERFLOW", ROLE_OVERFLOW },
};

static enum rtems_role role_of(const char *name)
{
	for (size_t i = 0; i < ARRAY_LENGTH(roles); i++)
		if (!strcmp(roles[i].name, name))
			return roles[i].role;
	return ROLE_PLAIN;
}

void rtems_events_init(struct rtems_events *events, unsigned version)
{
	size_t number = 0;

	*events = (struct rtems_events){ 0 };
	for (size_t i = 0; i < ARRAY_LENGTH(history); i++) {
		if (version < history[i].first_version || version > history[i].last_version)
			continue;
		events->names[number] = history[i].name;
		events->roles[number++] = (uint8_t)role_of(history[i].name);
	}
}

const char *rtems_event_name(const struct rtems_events *events, unsigned number,
			     struct arena *arena)
{
	if (events->names[number])
		return events->names[number];
	return number < FIRST_USER_EVENT
		       ? arena_printf(arena, "SYSTEM_%u", number)
		       : arena_printf(arena, "USER_%u", number - FIRST_USER_EVENT);
}
