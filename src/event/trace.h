// What is known about each input, apart from its events.
#pragma once

#include "arch/arch.h"
#include "base/diagnostics.h"
#include "base/vector.h"
#include "event/event.h"

// What the inputs of one session share. Sources add to it as they read, so a view may walk its
// vectors before the first event and after the last, but not between.
struct catalog {
	VECTOR(struct trace *) traces;
	VECTOR(const struct event_class *) classes;
	struct diagnostics diagnostics;
};

void catalog_deinit(struct catalog *catalog);

struct trace_clock {
	const char *name;     // "monotonic", "perf", "local"; NULL if unknown
	bool has_epoch;       // whether `epoch_offset` is known
	bool counts_ticks;    // its times are cycles or a count of events, not nanoseconds
	int64_t epoch_offset; // added to an event's time, gives nanoseconds since 1970
	const char *identity; // equal in two traces only if they share this clock; may be NULL
};

struct trace_property {
	const char *name, *value;
};

struct recorded_binary {
	const char *path;
	struct build_id build_id;
	bool is_kernel;
};

// Strings come from the trace: escape them. What the trace does not say is NULL or 0.
struct trace {
	struct catalog *catalog;
	uint32_t index; // among the session's inputs
	const char *path;
	const char *format;    // "perf.data"
	const char *form;      // "pipe, zstd", "version 7"
	enum text_style style; // what its own tools print

	bool big_endian;
	uint8_t word_size; // bytes in the kernel's `long`
	uint32_t page_size;
	uint32_t cpu_count;
	const char *machine; // as `uname -m` has it
	const struct arch *arch;
	const char *hostname, *os_name, *os_release;
	const char *idle_name; // of thread 0, unless the events name it
	struct trace_clock clock;
	uint64_t first_time, last_time; // of samples, if the header has them
	uint64_t identity; // a hash that tells recordings apart; final once a sample has been read
	uint64_t lost_samples; // what report calls so; complete after the last event
	VECTOR(struct trace_property) properties; // more for `info` to show

	VECTOR(struct recorded_binary) binaries;
	struct bytes kallsyms; // embedded in the trace
	const struct tracing_data *tracing_data;
	struct bytes pack; // the symbols and unwind tables that `pack` added
	// Whether `test` accepts a class that the source may add later. May be NULL.
	bool (*any_future_class)(const struct trace *trace,
				 bool (*test)(const struct event_class *cls, void *context),
				 void *context);
	const void *format_data; // the reader's own

	struct arena arena; // for all of the above, and the classes
};

// The catalog owns it.
struct trace *trace_create(struct catalog *catalog, const char *path, const char *format);
// Sets `machine` and `arch`, and `word_size` if that is still unknown.
void trace_set_machine(struct trace *trace, struct text machine);
void trace_add_property(struct trace *trace, const char *name, const char *value);
// Whether RTEMS recorded it, whatever format it is in now.
bool trace_is_rtems(const struct trace *trace);
// Names and numbers a class, which must live as long as its source.
void trace_add_class(struct trace *trace, struct event_class *cls, struct text name);
// A new class without fields, for losses, thread names and the like.
struct event_class *trace_new_class(struct trace *trace, enum event_kind kind, const char *name);

#define trace_damage(trace, offset, ...) \
	diagnose_damage(&(trace)->catalog->diagnostics, (trace)->path, offset, __VA_ARGS__)
#define trace_note(trace, ...) diagnose(&(trace)->catalog->diagnostics, __VA_ARGS__)
