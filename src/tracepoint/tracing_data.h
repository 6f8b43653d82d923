// The kernel's description of its tracepoints, as perf.data and trace.dat embed it.
#pragma once

#include "base/cursor.h"
#include "base/error.h"
#include "event/trace.h"
#include "tracepoint/tracepoint.h"

#define TRACING_MAGIC "\x17\x08\x44tracing"

// What follows the preamble, in this order. Version 7 of trace.dat gives each a section.
enum tracing_part {
	TRACING_HEADERS,
	TRACING_FTRACE_FORMATS,
	TRACING_EVENT_FORMATS,
	TRACING_KALLSYMS,
	TRACING_PRINTK_FORMATS,
	TRACING_COMMAND_LINES,
	TRACING_PART_COUNT,
};

// To build one, create it, point the texts at what tracefs holds, and add format files.
struct tracing_data {
	struct bytes block; // as tracing_data_parse got it
	struct text version;
	bool big_endian;
	uint8_t word_size; // of the kernel, which the recording tool need not share
	uint32_t page_size;
	uint32_t page_header_size; // as `header_page` gives it
	struct text header_page, header_event;
	struct text kallsyms, printk_formats, command_lines;

	VECTOR(struct tracepoint *) tracepoints;
	struct table by_id;
	struct table strings; // `printk_formats` by address, once a tracepoint is bound
	// Of a trace.dat with several ring buffers: their names, by an event's `format_flags`.
	VECTOR(struct name) instances;
	struct arena arena;
};

struct tracing_data *tracing_data_create(bool big_endian, uint8_t word_size, uint32_t page_size);
void tracing_data_destroy(struct tracing_data *data);
// Borrows both texts. NULL if the format file has no name or id, or an id that is taken.
struct tracepoint *tracing_data_add_format(struct tracing_data *data, struct text system,
					   struct text format);

// Parses the block that starts with TRACING_MAGIC, and copies what it keeps. On damage it
// returns an error and still sets `*ret`, to all that was intact.
struct error *tracing_data_parse(struct bytes block, struct tracing_data **ret);
// The steps of that, which borrow the bytes. The preamble sets the cursor's byte order.
struct error *tracing_data_read_preamble(struct tracing_data *data, struct cursor *cursor);
struct error *tracing_data_read_part(struct tracing_data *data, enum tracing_part part,
				     struct cursor *cursor);
// Appends a block in either byte order. `version` is "0.6" for perf.data and "6" for trace.dat.
void tracing_data_write(const struct tracing_data *data, const char *version, bool big_endian,
			struct buffer *out);

// Fills in what the trace lacks and the block knows: word size, page size and kallsyms.
void tracing_data_describe(const struct tracing_data *data, struct trace *trace);
// Gives a class the fields and the printer of tracepoint `id`, whose payloads its events carry.
// Returns "system:name", or NULL if there is no such tracepoint.
const char *tracing_data_bind(struct tracing_data *data, uint64_t id, struct event_class *cls);
// Says so if the class is bound to a print format that is past a limit.
void tracing_data_note_limit(const struct trace *trace, const struct event_class *cls);
