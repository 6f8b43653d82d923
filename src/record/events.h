// The events of a recording. Parsing names them, planning completes their attributes, and opening
// gives them descriptors.
#pragma once

#include "base/vector.h"
#include "formats/perf/attr.h"
#include "record/pmu.h"

#define MAX_PRECISE_LEVEL 3
#define MAX_STACK_DUMP_SIZE 65528

enum call_graph_mode {
	CALL_GRAPH_UNSET,
	CALL_GRAPH_NONE,
	CALL_GRAPH_FRAME_POINTERS,
	CALL_GRAPH_DWARF,
	CALL_GRAPH_LBR,
};

struct call_graph {
	enum call_graph_mode mode;
	uint32_t stack_size; // bytes of user stack to copy; 0 for the default
	uint16_t max_depth;  // 0 for the kernel's limit
};

// An event on one CPU, for one thread or for all.
struct event_instance {
	int descriptor; // -1 if the thread has gone
	int cpu;
	uint64_t id;
};

struct recorded_event {
	const char *name;
	struct perf_attr attr;
	const struct pmu *pmu;  // NULL if any CPU has the event
	const char *tracepoint; // "system:name", or NULL
	const char *filter;     // may be NULL
	const char *group_name; // on a group's leader; otherwise NULL
	bool is_member;         // of the group whose leader is the last event before it that is not

	bool chooses_levels;     // has one of the modifiers u, k and h
	bool chooses_guest;      // G or H
	bool wants_most_precise; // P
	bool has_own_rate;       // the term period or freq
	bool never_inherits;     // the term no-inherit
	struct call_graph call_graph;

	bool replaces_cycles, has_lost_kernel; // what opening had to change
	struct cpu_set cpus;
	VECTOR(struct event_instance) instances; // by CPU and then by thread
	uint64_t sample_count, exact_count;
};

// A zeroed list is empty. The strings are in the host's arena.
struct event_list {
	struct recorded_event *items;
	size_t count, capacity;
};

// Closes the descriptors.
void event_list_deinit(struct event_list *events);
// How many events from `leader` on form its group; 1 if it is alone.
size_t group_size(const struct event_list *events, const struct recorded_event *leader);

static inline void attr_set_flag(struct perf_attr *attr, enum attr_flag flag, bool value)
{
	attr->flags = (attr->flags & ~BIT(flag)) | (uint64_t)value << flag;
}

static inline void attr_set_precise_level(struct perf_attr *attr, unsigned level)
{
	attr_set_flag(attr, ATTR_PRECISE_IP, level & 1);
	attr_set_flag(attr, ATTR_PRECISE_IP + 1, level & 2);
}

// "fp[,DEPTH]", "dwarf[,SIZE]", "lbr" or "no". A size or depth that is left out stays as it was.
struct error *call_graph_parse(struct text text, struct call_graph *graph);
// perf's branch filters, such as "any_call,u", as a branch_sample_type.
struct error *branch_filter_parse(struct text text, uint64_t *ret);
