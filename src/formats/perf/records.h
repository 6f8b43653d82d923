// The layouts of every record but the sample.
#pragma once

#include "formats/perf/attr.h"

#define RECORD_HEADER_SIZE 8

enum record_type {
	RECORD_MMAP = 1,
	RECORD_LOST,
	RECORD_COMM,
	RECORD_EXIT,
	RECORD_THROTTLE,
	RECORD_UNTHROTTLE,
	RECORD_FORK,
	RECORD_READ,
	RECORD_SAMPLE,
	RECORD_MMAP2,
	RECORD_AUX,
	RECORD_ITRACE_START,
	RECORD_LOST_SAMPLES,
	RECORD_SWITCH,
	RECORD_SWITCH_CPU_WIDE,
	RECORD_NAMESPACES,
	RECORD_KSYMBOL,
	RECORD_BPF_EVENT,
	RECORD_CGROUP,
	RECORD_TEXT_POKE,
	RECORD_AUX_OUTPUT_HW_ID,
	RECORD_CALLCHAIN_DEFERRED,

	// From here on the recorder wrote them, not the kernel, and they have no trailer.
	RECORD_FIRST_USER_TYPE = 64,
	RECORD_ATTR = RECORD_FIRST_USER_TYPE,
	RECORD_EVENT_TYPE,
	RECORD_TRACING_DATA,
	RECORD_BUILD_ID,
	RECORD_FINISHED_ROUND,
	RECORD_ID_INDEX,
	RECORD_AUXTRACE_INFO,
	RECORD_AUXTRACE,
	RECORD_AUXTRACE_ERROR,
	RECORD_THREAD_MAP,
	RECORD_CPU_MAP,
	RECORD_STAT_CONFIG,
	RECORD_STAT,
	RECORD_STAT_ROUND,
	RECORD_EVENT_UPDATE,
	RECORD_TIME_CONV,
	RECORD_FEATURE,
	RECORD_COMPRESSED,
	RECORD_FINISHED_INIT,
	RECORD_COMPRESSED2,
	RECORD_BPF_METADATA,
	RECORD_SCHEDSTAT_CPU,
	RECORD_SCHEDSTAT_DOMAIN,
	RECORD_TYPE_COUNT,

	// simpleperf's own, which keep the upper half of their size in `misc`
	RECORD_FIRST_SIMPLEPERF_TYPE = 32768,
	RECORD_SIMPLEPERF_SPLIT = 32772,
	RECORD_SIMPLEPERF_SPLIT_END,
	RECORD_SIMPLEPERF_EVENT_ID,
	RECORD_SIMPLEPERF_TRACING_DATA = 32777,
	RECORD_LAST_SIMPLEPERF_TYPE = 32799,
};

// "MMAP2"; NULL if unknown.
const char *record_type_name(uint32_t type);

// The meaning of the upper bits depends on the type.
enum record_misc {
	MISC_CPU_MODE = 7,
	MISC_MMAP_DATA = 1 << 13,
	MISC_COMM_EXEC = 1 << 13,
	MISC_FORK_SYNTHESIZED = 1 << 13,
	MISC_SWITCH_OUT = 1 << 13,
	MISC_EXACT_IP = 1 << 14,
	MISC_SWITCH_PREEMPTED = 1 << 14,
	MISC_MMAP_BUILD_ID = 1 << 14,
	MISC_BUILD_ID_SIZE = 1 << 15,
	MISC_LOST_TO_FILTER = 1 << 15,
};

struct record_header {
	uint32_t type;
	uint16_t misc;
	uint16_t size; // with this header
};

ALWAYS_INLINE void record_header_layout(struct codec *codec, struct record_header *header)
{
	codec_u32(codec, &header->type);
	codec_u16(codec, &header->misc);
	codec_u16(codec, &header->size);
}

// `record` has at least a header's worth of bytes.
ALWAYS_INLINE struct record_header record_header_at(const void *record, bool big_endian)
{
	struct codec codec = codec_reader((struct bytes){ record, RECORD_HEADER_SIZE }, big_endian);
	struct record_header header = { 0 };

	record_header_layout(&codec, &header);
	return header;
}

ALWAYS_INLINE bool record_is_simpleperf(uint32_t type)
{
	return type >= RECORD_FIRST_SIMPLEPERF_TYPE && type <= RECORD_LAST_SIMPLEPERF_TYPE;
}

ALWAYS_INLINE size_t record_size(struct record_header header)
{
	return record_is_simpleperf(header.type) ? (size_t)header.misc << 16 | header.size
						 : header.size;
}

enum mmap_protection {
	MMAP_READ = 1,
	MMAP_WRITE = 2,
	MMAP_EXECUTE = 4,
};

#define MMAP_SHARED 1
#define MMAP_HUGE_PAGES 0x40000
#define KSYMBOL_UNREGISTER 1

struct mmap_record {
	int32_t pid, tid;
	uint64_t start, size, file_offset;
	uint32_t major, minor; // these four, or the build id
	uint64_t inode, generation;
	struct bytes build_id;
	uint32_t protection, flags;
	struct text path;
};

struct task_record {
	int32_t pid, parent_pid, tid, parent_tid;
	uint64_t time;
};

struct auxtrace_record {
	uint64_t size, offset, reference;
	uint32_t index;
	int32_t tid, cpu;
};

struct auxtrace_error_record {
	uint32_t type, code;
	int32_t cpu, pid, tid;
	uint32_t version;
	uint64_t ip, time;
	struct text message;
};

enum cpu_map_type {
	CPU_MAP_LIST,
	CPU_MAP_MASK,
	CPU_MAP_RANGE,
};

struct cpu_map {
	uint16_t type;
	struct words words;  // CPU numbers, or the mask
	uint8_t has_any_cpu; // with a range: -1 comes first
	uint16_t first, last;
};

struct cpu_list {
	int32_t *items; // -1 for "any CPU"
	size_t count, capacity;
};

// Appends to a vector.
void cpu_map_expand(const struct cpu_map *map, struct cpu_list *cpus);

#define THREAD_MAP_ENTRY_SIZE 24

// `entries` is as the file has it; see thread_map_entry.
struct thread_map {
	struct bytes entries;
	bool big_endian;
};

struct thread_map_entry {
	uint64_t tid;
	struct text comm;
};

struct thread_map_entry thread_map_entry(const struct thread_map *map, size_t index);

enum event_update_type {
	UPDATE_UNIT,
	UPDATE_SCALE,
	UPDATE_NAME,
	UPDATE_CPUS,
};

struct event_update_record {
	uint64_t type, id;
	struct text text; // a unit or a name
	union {
		uint64_t scale_bits;
		double scale;
	};
	struct cpu_map cpus;
};

struct stat_record {
	uint64_t id;
	int32_t cpu, thread; // positions in the CPU and thread maps
	uint64_t value, time_enabled, time_running;
};

struct time_conv_record {
	uint64_t shift, multiplier, zero;
	bool is_long; // has the rest
	uint64_t cycles, mask;
	uint8_t has_zero, is_short_counter;
};

// A body without its trailer. Each member's comment names its types where its name does not.
union record_body {
	struct mmap_record mmap; // and MMAP2
	struct {
		uint64_t id, count;
	} lost; // LOST_SAMPLES has only the count
	struct {
		int32_t pid, tid;
		struct text comm;
		struct words words; // READ: the counters. NAMESPACES: device and inode of each
	} thread;                   // COMM, READ, ITRACE_START, SWITCH_CPU_WIDE, NAMESPACES
	struct task_record task;    // FORK, EXIT
	struct {
		uint64_t time, id, stream_id;
	} throttle;
	struct {
		uint64_t offset, size, flags;
	} aux;
	struct {
		uint64_t address;
		uint32_t size;
		uint16_t type, flags;
		struct text name;
	} ksymbol;
	struct {
		uint16_t type, flags;
		uint32_t id;
		struct bytes tag;
	} bpf_event;
	struct {
		uint64_t id;
		struct text name;
	} named; // CGROUP, EVENT_TYPE
	struct {
		uint64_t address;
		uint16_t old_size, new_size;
		struct bytes code; // the old, then the new
	} text_poke;
	uint64_t hardware_id;
	struct {
		uint64_t cookie;
		struct words chain;
	} deferred;
	struct {
		struct perf_attr attr;
		struct words ids;
	} attr;
	uint32_t tracing_data_size;
	struct {
		int32_t pid;
		struct bytes id;
		struct text path;
	} build_id;
	struct {
		uint64_t count;
		// ID_INDEX: id, index, CPU and tid of each. STAT_CONFIG: tag and value.
		struct words words;
	} list;
	struct {
		uint32_t type;
		struct words words;
	} auxtrace_info;
	struct auxtrace_record auxtrace;
	struct auxtrace_error_record auxtrace_error;
	struct thread_map thread_map;
	struct cpu_map cpu_map;
	struct stat_record stat;
	struct {
		uint64_t type, time;
	} stat_round;
	struct event_update_record event_update;
	struct time_conv_record time_conv;
	struct {
		uint64_t id;
		struct bytes content; // see features.h
	} feature;
	struct {
		struct text program;
		uint64_t count;
		struct bytes entries; // a key of 64 bytes and a value of 256 each
	} bpf_metadata;
	struct {
		uint64_t time;
		uint32_t cpu;
		uint16_t version, domain;
		struct bytes counters; // by version, in the file's order
	} schedstat;
	struct bytes bytes; // COMPRESSED, COMPRESSED2, and types that are not known
};

// Reading takes a zeroed body and a codec over exactly the body's bytes. Writing pads to 8.
void record_body_layout(struct codec *codec, const struct record_header *header,
			union record_body *body);
// How many bytes follow the record without being counted in its size.
uint64_t record_payload_size(const struct record_header *header, const union record_body *body);

enum stat_config_term {
	STAT_AGGREGATION,
	STAT_INTERVAL, // ms
	STAT_SCALE,
};

#define STAT_ROUND_FINAL 1

// 0 if a STAT_CONFIG record lacks the term.
uint64_t stat_config_term(const union record_body *body, enum stat_config_term term);
