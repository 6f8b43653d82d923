// The one event model that every source produces and every view consumes.
//
// A class is made once and never changes; it says what its events are called and what they hold.
// An event is a small fixed header and borrowed bytes, which are decoded only on demand.
#pragma once

#include "base/names.h"
#include "event/field.h"
#include "event/sample.h"

struct address_space;
struct event;
struct trace;

enum event_kind {
	EVENT_SAMPLE,  // what was traced: a sample, a tracepoint, a packet
	EVENT_MAPPING, // see `mapping`
	EVENT_COMM,    // see `task_change`
	EVENT_FORK,    // likewise
	EVENT_EXIT,    // likewise
	EVENT_SWITCH,  // likewise
	EVENT_LOST,    // see `lost`
	EVENT_AUX,     // see `aux`
	EVENT_OTHER,   // a format's own bookkeeping
};

#define KIND(kind) (1U << (kind))
#define ALL_KINDS (KIND(EVENT_OTHER + 1) - 1)

// Which parts of an event's header were recorded. The others hold 0, or -1 for CPU, pid and tid.
enum event_has {
	HAS_TIME = 1 << 0,
	HAS_CPU = 1 << 1,
	HAS_PID = 1 << 2,
	HAS_TID = 1 << 3,
	HAS_IP = 1 << 4,
	HAS_PERIOD = 1 << 5,
	HAS_CHAIN = 1 << 6,
};

// Numbered as perf numbers them.
enum cpu_mode {
	MODE_UNKNOWN,
	MODE_KERNEL,
	MODE_USER,
	MODE_HYPERVISOR,
	MODE_GUEST_KERNEL,
	MODE_GUEST_USER,
};

// Whose text layout to follow.
enum text_style {
	STYLE_PERF,
	STYLE_FTRACE,
	STYLE_BABELTRACE,
};

// A thread as it was at one moment. Never changes, and lives as long as the session.
struct task {
	int32_t pid, tid;
	const struct name *comm; // ":TID" if the trace has not named it
	bool is_named;
	const struct address_space *user, *kernel;
};

#define BUILD_ID_MAX_SIZE 20

struct build_id {
	uint8_t bytes[BUILD_ID_MAX_SIZE];
	uint8_t size; // 0 if unknown
};

// As much of `bytes` as fits.
static inline struct build_id build_id_from(struct bytes bytes)
{
	struct build_id id = { .size = (uint8_t)MIN(bytes.size, BUILD_ID_MAX_SIZE) };

	if (id.size)
		memcpy(id.bytes, bytes.data, id.size);
	return id;
}

static inline struct bytes build_id_bytes(const struct build_id *id)
{
	return (struct bytes){ id->bytes, id->size };
}

#define KERNEL_NAME "[kernel.kallsyms]" // perf's, for the kernel's own image

enum mapping_kind {
	MAPPING_USER,
	MAPPING_KERNEL, // the image; `file_offset` is the address of the symbol that ends `path`
	MAPPING_KERNEL_MODULE,
	MAPPING_KERNEL_SYMBOL, // one function made at run time, named by `path`
};

struct mapping_change {
	enum mapping_kind kind;
	bool is_removal, is_executable, is_huge;
	int32_t pid, tid;
	uint64_t start, size, file_offset;
	struct text path;
	struct build_id build_id;
	uint32_t device_major, device_minor;
	uint64_t inode; // 0 if unknown
};

// For a format without mappings: one kernel, called `literal`, has every address.
#define MAPPING_OF_EVERYTHING(literal)                                               \
	{                                                                            \
		.kind = MAPPING_KERNEL, .is_executable = true, .pid = -1, .tid = -1, \
		.size = UINT64_MAX, .path = {                                        \
			literal,                                                     \
			sizeof(literal) - 1                                          \
		}                                                                    \
	}

struct task_change {
	int32_t pid, tid; // pid is -1 if the trace knows only threads
	// The parent; for a switch, the thread on the other side, or -1.
	int32_t other_pid, other_tid;
	struct text comm;
	bool is_exec;              // COMM: a new program, not only a new name
	bool is_snapshot;          // FORK: the thread was there before the recording began
	bool is_out, is_preempted; // SWITCH
};

// Hardware trace data, in pieces of up to AUX_PIECE_SIZE bytes.
struct aux_piece {
	uint32_t type;          // perf's number for the kind of hardware
	const char *pmu;        // the event's name
	uint64_t config;        // how it was set up
	struct words info;      // what the recorder noted about it
	uint64_t stream_offset; // of the chunk, within its buffer's stream
	uint64_t chunk_size;
	uint64_t position; // of this piece, within the chunk
	struct bytes data;
};

#define AUX_TYPE_PTT 6 // HiSilicon's PCIe Tune and Trace
#define AUX_PIECE_SIZE ((size_t)64 << 10)

struct address_name {
	struct text symbol; // plain
	uint64_t offset;
};

// What printing an event's fields needs from its surroundings. One for each thread.
struct print_context {
	enum text_style style;
	struct arena *scratch;
	// Names a kernel address on the event's machine, for "%ps".
	bool (*name_address)(void *namer, const struct event *event, uint64_t address,
			     struct address_name *ret);
	void *namer;
};

// Any thread may call these at any time, and each may be NULL.
struct class_methods {
	// Fills one value for each field. By default they are read where the fields are placed.
	void (*decode)(const struct event *event, struct arena *scratch, struct value *values);
	// Appends the fields as plain text, with no final newline. By default, name=value pairs.
	void (*print)(const struct event *event, const struct print_context *context,
		      struct buffer *out);
	// Fills the parts that `sample_parts` names.
	void (*read_sample)(const struct event *event, struct sample *ret);
	// The reading of the clock that the event's time was made from.
	uint64_t (*read_cycles)(const struct event *event);
};

// The perf event types that choose script's default fields. Other formats' events are TRACE.
enum class_family {
	FAMILY_TRACE,
	FAMILY_HARDWARE,
	FAMILY_SOFTWARE,
	FAMILY_HARDWARE_CACHE,
	FAMILY_RAW,
	FAMILY_BREAKPOINT,
	FAMILY_SYNTHESIZED,
};

// A format may embed this in a struct of its own.
struct event_class {
	struct name name; // "sched:sched_switch", "cycles:P"
	enum event_kind kind;
	enum class_family family;
	const struct field *fields;
	size_t field_count;
	bool big_endian;    // of placed fields
	bool has_scopes;    // its fields are grouped, and hold all that the event's header does
	uint8_t scopes;     // BIT() of each enum field_scope that it declares, even if empty
	const char *origin; // "host:process:(pid)", where one input holds several; may be NULL
	struct class_methods methods;
	const void *format_data;             // for the methods
	const struct tracepoint *tracepoint; // its format file, if it has one

	uint64_t sample_parts;   // enum sample_part, beyond what the header has
	const char *period_unit; // "ns" for a timer; NULL for a count
	uint8_t precise_level;
	bool has_branch_call_stack; // its branches are the calls that are open
	bool has_symbolic_address;  // its samples' `address` is worth naming, as a page fault's is
	bool is_tracking_only;      // carries mappings and thread names, and no samples
	const struct event_class *group_leader; // NULL if it is in no group
	const char *group_name;                 // of a leader; NULL if it has none

	// Set by trace_add_class.
	const struct trace *trace;
	uint32_t index; // dense among all the classes of a session, for views' own tables
};

struct event {
	const struct event_class *cls;
	const struct task *task; // stamped by the pipeline; never NULL in a view
	uint64_t time;           // nanoseconds
	uint64_t ip;
	union {
		uint64_t period; // a sample's weight; 1 if it has none
		uint64_t lost;   // how many events; 0 if the trace does not say
	};
	int32_t cpu, pid, tid;
	uint8_t has;           // enum event_has
	uint8_t mode;          // enum cpu_mode
	uint16_t format_flags; // the format's own
	struct bytes payload;  // what the fields are decoded from
	union {
		struct words chain; // callee first, with CHAIN_ markers
		const struct mapping_change *mapping;
		const struct task_change *task_change;
		const struct aux_piece *aux;
	};
	// The format's own: the record that this came from, and where that is in the input.
	const void *record;
	uint64_t offset;
};

// The event's values, one for each of its class's fields, in `scratch`.
const struct value *event_values(const struct event *event, struct arena *scratch);
// The event's fields as one line of plain text: perf's "trace" column.
void event_print(const struct event *event, const struct print_context *context,
		 struct buffer *out);
// Parts that were not recorded are zero.
void event_read_sample(const struct event *event, struct sample *ret);
// A perf.data lists the events that were asked for, which matter even with no samples. Other
// formats list all that there might have been.
static inline bool class_was_asked_for(const struct event_class *cls)
{
	return cls->methods.read_sample && !cls->is_tracking_only;
}

// The index of the field, or -1.
int class_find_field(const struct event_class *cls, const char *name);
// The name without its subsystem: "sched_switch".
struct text class_short_name(const struct event_class *cls);
