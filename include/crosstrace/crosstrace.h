// libcrosstrace reads perf.data, trace.dat, CTF and RTEMS traces from any machine.
//
// The library has no global state and never prints or exits; it aborts only if memory runs out.
// Different traces may be used by different threads, but one trace by one thread at a time.
// An input is mapped, so one that shrinks while it is open raises SIGBUS.
#pragma once

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

#ifdef __cplusplus
extern "C" {
#endif

#pragma GCC visibility push(default)

const char *xt_version(void);

// A function that can fail returns NULL, or an error for the caller to free.
struct xt_error;

// Safe to print, as are the messages that on_message gets.
const char *xt_error_message(const struct xt_error *error);
void xt_error_free(struct xt_error *error);

// Start from XT_OPTIONS_INIT. Each string may be NULL, and must last until the trace is closed.
struct xt_options {
	size_t size;             // of this struct, so that later versions can add to it
	const char *symfs;       // the folder under which the recorded machine's files are
	const char *kallsyms;    // its /proc/kallsyms
	const char *vmlinux;     // its kernel image, or an RTEMS executable
	const char *buildid_dir; // perf's build-id cache; by default ~/.debug
	const char *filter;      // keeps the events that match, in the kernel's filter syntax
	// Told of damage and of missing symbol files, from any thread.
	void (*on_message)(void *context, const char *message);
	void *context;
};

#define XT_OPTIONS_INIT                                                             \
	{                                                                           \
		sizeof(struct xt_options), NULL, NULL, NULL, NULL, NULL, NULL, NULL \
	}

struct xt_trace;

// Recognises the format by content. "-" is standard input. `options` may be NULL.
struct xt_error *xt_open(const char *path, const struct xt_options *options, struct xt_trace **ret);
void xt_close(struct xt_trace *trace);

const char *xt_trace_format(const struct xt_trace *trace);
// As `uname -m` has it; NULL if the trace does not say.
const char *xt_trace_machine(const struct xt_trace *trace);
bool xt_trace_is_big_endian(const struct xt_trace *trace);
// Whether damage has been found so far. Every intact event is delivered all the same.
bool xt_trace_is_damaged(const struct xt_trace *trace);

// An event, and all that is got from it, lasts until the next call of xt_next.
struct xt_event;

// Gives the events in time order, and NULL after the last.
struct xt_error *xt_next(struct xt_trace *trace, const struct xt_event **ret);

// Strings from a trace may hold any bytes. Only xt_event_text is safe to print as it is.
const char *xt_event_name(const struct xt_event *event);
// The thread's name; NULL if unknown.
const char *xt_event_comm(const struct xt_event *event);
// These are false if the event does not have that part.
bool xt_event_time(const struct xt_event *event, uint64_t *nanoseconds);
bool xt_event_cpu(const struct xt_event *event, int32_t *ret);
bool xt_event_pid(const struct xt_event *event, int32_t *ret);
bool xt_event_tid(const struct xt_event *event, int32_t *ret);
bool xt_event_period(const struct xt_event *event, uint64_t *ret);
// The fields as the trace's own format words them, with control characters escaped.
const char *xt_event_text(const struct xt_event *event);

enum xt_kind {
	XT_ABSENT,
	XT_UNSIGNED,
	XT_SIGNED,
	XT_BOOLEAN,
	XT_REAL,
	XT_STRING,
	XT_ARRAY,
	XT_STRUCT, // also a variant, whose one member is the option that it holds
};

// The xt_value functions take NULL as an absent value, and give 0 or NULL for the wrong kind.
struct xt_value;

// A struct of all the event's fields.
const struct xt_value *xt_event_fields(const struct xt_event *event);
enum xt_kind xt_value_kind(const struct xt_value *value);
// Of a struct's member.
const char *xt_value_name(const struct xt_value *value);
// Either works on any integer or boolean.
uint64_t xt_value_unsigned(const struct xt_value *value);
int64_t xt_value_signed(const struct xt_value *value);
// An enumeration's name for an integer, if it has one.
const char *xt_value_label(const struct xt_value *value);
double xt_value_real(const struct xt_value *value);
// Not terminated.
const char *xt_value_string(const struct xt_value *value, size_t *length);
// The elements of an array, or the members of a struct.
size_t xt_value_count(const struct xt_value *value);
const struct xt_value *xt_value_item(const struct xt_value *value, size_t index);
const struct xt_value *xt_value_member(const struct xt_value *value, const char *name);

// The strings last until the trace is closed.
struct xt_frame {
	uint64_t address;
	const char *symbol; // NULL if unnamed
	uint64_t offset;    // within the symbol
	const char *binary; // NULL if nothing is mapped there
	bool is_kernel, is_inlined;
};

// Fills up to `capacity` frames of the event's stack, callee first, and returns how many.
size_t xt_event_stack(const struct xt_event *event, struct xt_frame *frames, size_t capacity);
// Names an address as the event's thread saw it, in its program or in the kernel.
struct xt_frame xt_event_name_address(const struct xt_event *event, uint64_t address);

enum xt_write_flags {
	XT_OVERWRITE = 1 << 0,
	XT_BIG_ENDIAN = 1 << 1, // with neither, the trace's own order
	XT_LITTLE_ENDIAN = 1 << 2,
	XT_COMPRESS = 1 << 3, // perf.data only
	XT_CTF_2 = 1 << 4,    // in place of CTF 1.8
};

// Each reads the whole trace, which must be newly opened, on all CPUs. Nothing appears at `path`
// unless it succeeds. The first needs a perf.data as its input; the second makes a folder.
struct xt_error *xt_write_perf(struct xt_trace *trace, const char *path, unsigned flags);
struct xt_error *xt_write_ctf(struct xt_trace *trace, const char *path, unsigned flags);

#pragma GCC visibility pop

#ifdef __cplusplus
}
#endif
