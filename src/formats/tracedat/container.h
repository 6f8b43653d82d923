// What a trace.dat holds around its events: tracing data, options, and where each CPU's pages are.
//
// Version 6 has these in a fixed order. Version 7 has sections, which options point to.
#pragma once

#include "base/input.h"
#include "formats/tracedat/chunk.h"
#include "formats/tracedat/clock.h"
#include "formats/tracedat/ring_page.h"
#include "tracepoint/tracing_data.h"

#define MAX_SECTION_SIZE ((size_t)512 << 20) // once decompressed
#define MAX_RING_PAGE_SIZE ((uint32_t)16 << 20)
#define MAX_INSTANCES 1024
#define MAX_CPU_STREAMS 65536 // in all instances together

// The marks of version 6. Each takes ten bytes, with its terminator.
#define MARK_OPTIONS "options  "
#define MARK_LATENCY "latency  "
#define MARK_FLYRECORD "flyrecord"

// A section has the number of the option that points to it.
enum option_id {
	OPTION_DONE = 0,
	OPTION_DATE = 1,
	OPTION_CPU_STATISTICS = 2,
	OPTION_BUFFER = 3,
	OPTION_TRACE_CLOCK = 4,
	OPTION_UNAME = 5,
	OPTION_OFFSET = 7,
	OPTION_CPU_COUNT = 8,
	OPTION_VERSION = 9,
	OPTION_TIME_SHIFT = 12,
	OPTION_TSC_TO_NANOSECONDS = 14,
	OPTION_FIRST_TRACING_PART = 16,
	OPTION_BUFFER_TEXT = 22,
};

// The pages of one CPU in one instance.
struct cpu_pages {
	uint16_t instance;
	int32_t cpu; // -1 if damage has taken its number
	uint32_t page_size;
	bool is_compressed; // a count, and then chunks
	bool is_cut;        // by the end of the file, which has been reported
	struct bytes bytes;
};

// What the kernel said of one CPU's buffer when the recording ended.
struct cpu_statistics {
	size_t ordinal; // of its instance, among those that have statistics
	struct text instance;
	int32_t cpu;
	uint64_t event_count;
};

struct container {
	const struct input *input;
	struct trace *trace;
	struct tracing_data *data;
	struct ring_layout ring;
	struct clock clock;
	struct decompressor *decompressor; // NULL if nothing is compressed

	VECTOR(struct cpu_pages) cpus;
	struct text latency_text; // what a latency tracer saves in place of pages

	VECTOR(struct cpu_statistics) statistics;
	struct cpu_statistics next_statistics;
	VECTOR(struct buffer) decompressed; // sections, which `data` borrows
};

// Damage is reported, and is an error only if it leaves no way to read events.
struct error *container_init(struct container *container, const struct input *input,
			     struct trace *trace);
void container_deinit(struct container *container);

static inline uint64_t container_offset(const struct container *container, const void *place)
{
	return (uint64_t)((const uint8_t *)place - container->input->content.data);
}

// Reports the error as damage and destroys it. Returns whether there was one.
bool container_report(const struct container *container, const void *place, struct error *error);
// Over the file from `offset` on.
struct cursor container_cursor(const struct container *container, uint64_t offset);

// What the two versions share.
struct error *container_use_headers(struct container *container);
void container_read_option(struct container *container, uint16_t id, struct bytes content);
struct error *container_add_instance(struct container *container, struct text name, uint16_t *ret);
struct error *container_add_cpu(struct container *container, struct cpu_pages pages,
				uint64_t offset, uint64_t size);

// Each starts after the preamble.
struct error *read_version_6(struct container *container, struct cursor *cursor);
struct error *read_version_7(struct container *container, struct cursor *cursor);
// Finds the CPUs in the `ordinal`th section of pages, whose table is lost.
struct error *salvage_cpus(struct container *container, size_t ordinal, struct bytes section,
			   bool is_compressed);
