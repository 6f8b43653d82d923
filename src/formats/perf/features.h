// Header features: what the recorder noted about the machine and the run.
//
// Most are a sequence of numbers and strings. One table in features.c gives the layout of each,
// and here they are that sequence, a list's length coming before its items.
#pragma once

#include "base/arena.h"
#include "formats/perf/attr.h"

enum feature {
	FEATURE_TRACING_DATA = 1, // see tracepoint/tracing_data.h
	FEATURE_BUILD_ID,         // BUILD_ID records
	FEATURE_HOSTNAME,
	FEATURE_OSRELEASE,
	FEATURE_VERSION,
	FEATURE_ARCH,
	FEATURE_NRCPUS, // available, online
	FEATURE_CPUDESC,
	FEATURE_CPUID,
	FEATURE_TOTAL_MEM, // kB
	FEATURE_CMDLINE,
	FEATURE_EVENT_DESC,    // see event_descriptions_layout
	FEATURE_CPU_TOPOLOGY,  // sockets; cores; core and socket of each CPU; dies; die of each CPU
	FEATURE_NUMA_TOPOLOGY, // list of node, total kB, free kB, CPUs
	FEATURE_BRANCH_STACK,
	FEATURE_PMU_MAPPINGS, // list of type, name
	FEATURE_GROUP_DESC,   // list of name, leader's index, member count
	FEATURE_AUXTRACE,     // list of offset, size
	FEATURE_STAT,
	FEATURE_CACHE,        // version; list of level, line size, sets, ways, type, size, CPUs
	FEATURE_SAMPLE_TIME,  // first, last
	FEATURE_MEM_TOPOLOGY, // version, block size; list of node, size, bit count, bitmap words
	FEATURE_CLOCKID,      // resolution in ns
	FEATURE_DIR_FORMAT,   // version
	FEATURE_BPF_PROG_INFO,
	FEATURE_BPF_BTF,
	FEATURE_COMPRESSED,      // version, type, level, ratio, buffer size
	FEATURE_CPU_PMU_CAPS,    // list of name, value
	FEATURE_CLOCK_DATA,      // version, clock id, time of day in ns, that clock's reading in ns
	FEATURE_HYBRID_TOPOLOGY, // list of PMU, CPUs
	FEATURE_PMU_CAPS,        // list of: a list of name, value; then the PMU
	FEATURE_CPU_DOMAIN_INFO,
	FEATURE_E_MACHINE, // ELF machine, ELF flags
	FEATURE_CLN_SIZE,  // bytes in a cache line
	FEATURE_MEMORY_RANGES,
	FEATURE_KNOWN_COUNT,
};

struct feature_value {
	uint64_t number;
	struct text text;
};

struct feature_values {
	const struct feature_value *items;
	size_t count;
};

// These take the next value off the front; zero or empty when there is none.
uint64_t feature_number(struct feature_values *values);
struct text feature_text(struct feature_values *values);

// "HOSTNAME"; NULL if unknown.
const char *feature_name(unsigned feature);
// False for those that are not such a sequence.
bool feature_has_values(unsigned feature);
// Whether it has no content, and says something only by being there.
bool feature_is_flag(unsigned feature);
// `cpu_count` is the number of CPUs available. False, with no values, if `content` is malformed.
bool feature_decode(unsigned feature, struct bytes content, bool big_endian, uint32_t cpu_count,
		    struct arena *arena, struct feature_values *ret);
void feature_encode(unsigned feature, struct feature_values values, bool big_endian,
		    uint32_t cpu_count, struct buffer *out);

struct event_description {
	struct perf_attr attr;
	struct text name;
	struct words ids;
};

struct event_descriptions {
	struct event_description *items;
	uint32_t count;
};

// Reading puts the items in `arena`. Writing takes attributes of one size.
void event_descriptions_layout(struct codec *codec, struct event_descriptions *descriptions,
			       struct arena *arena);
