#include "record/refusal.h"

#include <errno.h>
#include <sys/resource.h>
#include <unistd.h>

#include "record/event_names.h"
#include "record/tracefs.h"

int paranoia_level(struct host *host)
{
	return (int)host_number(host, 2, "/proc/sys/kernel/perf_event_paranoid");
}

static struct error *explain_permission(struct host *host, const struct recorded_event *event,
					int tid)
{
	int level = paranoia_level(host);
	int needed = event->tracepoint                              ? -1
		     : tid < 0                                      ? 0
		     : attr_flag(&event->attr, ATTR_EXCLUDE_KERNEL) ? 2
								    : 1;
	const char *what = event->tracepoint ? "tracepoints"
			   : tid < 0         ? "whole CPUs"
			   : needed == 1     ? "the kernel"
					     : "this process";

	if (level <= needed || !geteuid())
		return error_failed(
			"permission denied, though not by kernel.perf_event_paranoid; the process may be "
			"another user's, or a container's or security module's policy may forbid "
			"perf_event_open: it takes CAP_PERFMON");
	return error_failed(
		"no permission to record %s, as kernel.perf_event_paranoid is %d; run as root or with "
		"CAP_PERFMON, or have root run \"sysctl kernel.perf_event_paranoid=%d\"",
		what, level, needed);
}

static struct error *explain_unsupported(const struct recorded_event *event, int cause)
{
	const struct perf_attr *attr = &event->attr;

	if (attr->branch_sample_type)
		return error_failed(
			"no branch records of that kind on this event and CPU; leave out -b, -j and --call-graph lbr");
	if (attr->type == ATTR_BREAKPOINT)
		return error_failed(
			"the CPU has no such breakpoint; check its alignment, length and access");
	if (cause == EOPNOTSUPP)
		return error_failed("its PMU can count but cannot take samples; try -e cpu-clock");
	if (event->is_member)
		return error_failed(
			"the kernel refuses it in this group, which may have more events than the PMU has counters");
	if (attr_flag(attr, ATTR_USE_CLOCKID))
		return error_failed(
			"the kernel refuses it; its PMU may not allow the clock given to -k");
	return error_failed(
		"the kernel refuses it as invalid; its PMU may not take samples, or not these terms and modifiers");
}

static struct error *explain_cause(struct host *host, const struct recorded_event *event, int tid,
				   int cause)
{
	struct rlimit limit = { 0 };

	switch (cause) {
	case EACCES:
	case EPERM:
		return explain_permission(host, event, tid);
	case ENOENT:
	case ENODEV:
	case ENXIO:
		if (is_core_event_type(event->attr.type) && !pmus_find(host).core_count)
			return error_failed(
				"this machine has no hardware counters%s; try -e cpu-clock",
				attr_precise_level(&event->attr)
					? ", and so no precise level either"
					: "");
		return error_failed(
			"this machine does not have the event; \"crosstrace list\" shows those it has");
	case EINVAL:
	case EOPNOTSUPP:
		return explain_unsupported(event, cause);
	case EMFILE:
		getrlimit(RLIMIT_NOFILE, &limit);
		return error_failed(
			"over the limit of %llu descriptors, as each event takes one for each CPU and thread; "
			"raise \"ulimit -Hn\", or record fewer",
			(unsigned long long)limit.rlim_cur);
	case ENOSPC:
		return error_failed("the CPU has no breakpoint register left; set fewer");
	case EBUSY:
		return error_failed("another program has its PMU to itself; stop that one first");
	case EOVERFLOW:
		return error_failed(
			"its call graphs would be too deep; raise kernel.perf_event_max_stack");
	case ENOSYS:
		return error_failed(
			"perf_event_open is missing; the kernel needs CONFIG_PERF_EVENTS");
	default:
		errno = cause;
		return error_from_errno("cannot open the event");
	}
}

struct error *explain_open_refusal(struct host *host, const struct recorded_event *event, int tid,
				   int cause)
{
	return error_within(explain_cause(host, event, tid, cause), "%s", event->name);
}

struct error *explain_precision_refusal(const struct recorded_event *event, unsigned needed)
{
	return error_failed(
		"%s: precise level %u is refused; the highest available is %u, and :P always takes the highest",
		event->name, needed, attr_precise_level(&event->attr));
}

struct error *explain_filter_refusal(struct host *host, const struct recorded_event *event)
{
	return error_failed(
		"%s: the kernel refuses the filter \"%s\"; the fields that it can test are in %s",
		event->name, event->filter, tracefs_format_path(host, event->tracepoint));
}

struct error *explain_map_refusal(struct host *host, size_t size, int cause)
{
	struct rlimit limit = { 0 };

	errno = cause;
	if (cause != EPERM)
		return error_from_errno("cannot map a buffer of %zu KiB; try a smaller -m",
					size >> 10);
	getrlimit(RLIMIT_MEMLOCK, &limit);
	return error_failed(
		"buffers of %zu KiB a CPU are over the limit on locked memory, which is %lld KiB a CPU for all "
		"of a user's recordings and %llu KiB more; use a smaller -m, or raise \"ulimit -l\" or "
		"kernel.perf_event_mlock_kb",
		size >> 10, (long long)host_number(host, 0, "/proc/sys/kernel/perf_event_mlock_kb"),
		(unsigned long long)limit.rlim_cur >> 10);
}
