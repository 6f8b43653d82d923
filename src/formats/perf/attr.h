// perf_event_attr: how an event was set up, and so how its records are laid out.
#pragma once

#include "base/buffer.h"
#include "base/codec.h"

#define ATTR_SIZE_FIRST 64
#define ATTR_SIZE_KNOWN 144

enum attr_type {
	ATTR_HARDWARE,
	ATTR_SOFTWARE,
	ATTR_TRACEPOINT,
	ATTR_HARDWARE_CACHE,
	ATTR_RAW,
	ATTR_BREAKPOINT,
};

enum software_event {
	SOFTWARE_CPU_CLOCK = 0,
	SOFTWARE_TASK_CLOCK = 1,
	SOFTWARE_PAGE_FAULTS = 2,
	SOFTWARE_MINOR_FAULTS = 5,
	SOFTWARE_MAJOR_FAULTS = 6,
	SOFTWARE_DUMMY = 9,
};

// Bit numbers in `flags`.
enum attr_flag {
	ATTR_DISABLED,
	ATTR_INHERIT,
	ATTR_PINNED,
	ATTR_EXCLUSIVE,
	ATTR_EXCLUDE_USER,
	ATTR_EXCLUDE_KERNEL,
	ATTR_EXCLUDE_HV,
	ATTR_EXCLUDE_IDLE,
	ATTR_MMAP,
	ATTR_COMM,
	ATTR_FREQ,
	ATTR_INHERIT_STAT,
	ATTR_ENABLE_ON_EXEC,
	ATTR_TASK,
	ATTR_WATERMARK,
	ATTR_PRECISE_IP, // two bits
	ATTR_MMAP_DATA = 17,
	ATTR_SAMPLE_ID_ALL,
	ATTR_EXCLUDE_HOST,
	ATTR_EXCLUDE_GUEST,
	ATTR_EXCLUDE_CALLCHAIN_KERNEL,
	ATTR_EXCLUDE_CALLCHAIN_USER,
	ATTR_MMAP2,
	ATTR_COMM_EXEC,
	ATTR_USE_CLOCKID,
	ATTR_CONTEXT_SWITCH,
	ATTR_WRITE_BACKWARD,
	ATTR_NAMESPACES,
	ATTR_KSYMBOL,
	ATTR_BPF_EVENT,
	ATTR_AUX_OUTPUT,
	ATTR_CGROUP,
	ATTR_TEXT_POKE,
	ATTR_BUILD_ID,
	ATTR_INHERIT_THREAD,
	ATTR_REMOVE_ON_EXEC,
	ATTR_SIGTRAP,
	ATTR_DEFER_CALLCHAIN,
	ATTR_DEFER_OUTPUT,
};

#define ATTR_EXCLUDE_LEVELS \
	(BIT(ATTR_EXCLUDE_USER) | BIT(ATTR_EXCLUDE_KERNEL) | BIT(ATTR_EXCLUDE_HV))

enum read_format {
	READ_TIME_ENABLED = 1 << 0,
	READ_TIME_RUNNING = 1 << 1,
	READ_ID = 1 << 2,
	READ_GROUP = 1 << 3,
	READ_LOST = 1 << 4,
	READ_KNOWN_PARTS = (1 << 5) - 1,
};

// Those bits of branch_sample_type that change a sample's layout or meaning.
enum branch_sample_type {
	BRANCH_CALL_STACK = 1 << 11,
	BRANCH_HARDWARE_INDEX = 1 << 17,
	BRANCH_COUNTERS = 1 << 19,
};

// Bit-fields are held as a little-endian target has them, whatever the file and the host.
struct perf_attr {
	uint32_t type, size;
	uint64_t config;
	uint64_t sample_period; // or a frequency, with ATTR_FREQ
	uint64_t sample_type, read_format, flags;
	uint32_t wakeup, breakpoint_type;
	uint64_t config1, config2, branch_sample_type, sample_regs_user;
	uint32_t sample_stack_user;
	int32_t clockid;
	uint64_t sample_regs_intr;
	uint32_t aux_watermark;
	uint16_t sample_max_stack, reserved;
	uint32_t aux_sample_size, aux_action;
	uint64_t sig_data, config3, config4;
	struct bytes tail; // what a newer kernel has after ATTR_SIZE_KNOWN, in the file's order
};

static inline bool attr_flag(const struct perf_attr *attr, enum attr_flag flag)
{
	return attr->flags & BIT(flag);
}

static inline unsigned attr_precise_level(const struct perf_attr *attr)
{
	return (unsigned)bits_at(attr->flags, ATTR_PRECISE_IP, 2);
}

static inline bool attr_is_timer(const struct perf_attr *attr)
{
	return attr->type == ATTR_SOFTWARE && attr->config <= SOFTWARE_TASK_CLOCK;
}

// Covers `attr->size` bytes. Reading leaves the fields past that size zero. Written in the host's
// byte order, the result is what perf_event_open takes.
void attr_layout(struct codec *codec, struct perf_attr *attr);

// perf's name for an event that the file does not name: "cycles:ppp", "raw 0x1a8".
void attr_print_name(struct buffer *out, const struct perf_attr *attr);

// The generic events by config, as perf spells them, each list ending with NULL.
extern const char *const hardware_event_names[], *const software_event_names[];
// "L1-dcache-load-misses"; false if `config` is no cache event.
bool attr_print_cache_name(struct buffer *out, uint64_t config);
