#include "record/opening.h"

#include <errno.h>
#include <linux/perf_event.h>
#include <sys/ioctl.h>
#include <unistd.h>

#include "event/sample.h"
#include "record/refusal.h"

// One event on one CPU and thread.
struct attempt {
	struct host *host;
	const struct record_options *options;
	struct recorded_event *event;
	int tid, cpu, leader;
};

// The smallest of the kernel's attribute sizes that holds the fields in use.
static uint32_t attr_smallest_size(const struct perf_attr *attr)
{
	if (attr->config3)
		return PERF_ATTR_SIZE_VER7 + sizeof(attr->config3);
	if (attr->aux_watermark || attr->sample_max_stack)
		return PERF_ATTR_SIZE_VER5;
	if (attr->sample_regs_intr)
		return PERF_ATTR_SIZE_VER4;
	if (attr->sample_regs_user || attr->sample_stack_user || attr_flag(attr, ATTR_USE_CLOCKID))
		return PERF_ATTR_SIZE_VER3;
	if (attr->branch_sample_type)
		return PERF_ATTR_SIZE_VER2;
	return attr->config2 ? PERF_ATTR_SIZE_VER1 : PERF_ATTR_SIZE_VER0;
}

static int open_as_it_is(const struct attempt *attempt)
{
	const struct kernel_calls *kernel = attempt->options->kernel;
	struct perf_attr *attr = &attempt->event->attr;

	attr->size = attr_smallest_size(attr);
	return kernel->open(kernel->context, attr, attempt->tid, attempt->cpu, attempt->leader);
}

// Kernels refuse a precise level with various errors, and no file says which levels an event has.
// So the highest is found by asking, from the top down.
static int open_descending(const struct attempt *attempt, unsigned level)
{
	for (;; level--) {
		attr_set_precise_level(&attempt->event->attr, level);
		int result = open_as_it_is(attempt);

		if (result >= 0 || !level || result == -ESRCH || result == -EMFILE)
			return result;
	}
}

// Drops the newest thing asked for that a recording can do without.
static bool suit_older_kernel(struct perf_attr *attr)
{
	if (attr->read_format & READ_LOST) // 6.0
		attr->read_format &= ~(uint64_t)READ_LOST;
	else if (attr->sample_type & SAMPLE_WEIGHT_STRUCT) // 5.12
		attr->sample_type ^= SAMPLE_WEIGHT_STRUCT | SAMPLE_WEIGHT;
	else if (attr_flag(attr, ATTR_KSYMBOL)) // 5.1
		attr_set_flag(attr, ATTR_KSYMBOL, false);
	else
		return false;
	return true;
}

static bool exclude_guests(struct recorded_event *event)
{
	if (event->chooses_guest)
		return false;
	event->chooses_guest = true;
	attr_set_flag(&event->attr, ATTR_EXCLUDE_GUEST, true);
	return true;
}

// A tracepoint fires in the kernel, so without the kernel it would record nothing.
static bool exclude_kernel(struct host *host, struct recorded_event *event)
{
	if (event->chooses_levels || event->tracepoint || paranoia_level(host) < 2)
		return false;
	bool has_separator = event->attr.type != ATTR_BREAKPOINT && strpbrk(event->name, ":/");

	event->chooses_levels = event->has_lost_kernel = true;
	event->attr.flags |= BIT(ATTR_EXCLUDE_KERNEL) | BIT(ATTR_EXCLUDE_HV);
	event->name = arena_printf(&host->arena, "%s%su", event->name, has_separator ? "" : ":");
	return true;
}

// Newer kernels refuse a user's call chains unless their kernel part is left out by name.
static bool exclude_kernel_frames(struct perf_attr *attr)
{
	if (!(attr->sample_type & SAMPLE_CALLCHAIN) || !attr_flag(attr, ATTR_EXCLUDE_KERNEL) ||
	    attr_flag(attr, ATTR_EXCLUDE_CALLCHAIN_KERNEL))
		return false;
	attr_set_flag(attr, ATTR_EXCLUDE_CALLCHAIN_KERNEL, true);
	return true;
}

static bool replace_cycles_by_timer(struct recorded_event *event)
{
	struct perf_attr *attr = &event->attr;

	if (attr->type != ATTR_HARDWARE || (uint32_t)attr->config != PERF_COUNT_HW_CPU_CYCLES)
		return false;
	attr->type = ATTR_SOFTWARE;
	attr->config = SOFTWARE_CPU_CLOCK;
	event->name = attr_flag(attr, ATTR_EXCLUDE_KERNEL) ? "cpu-clock:u"
		      : attr_flag(attr, ATTR_EXCLUDE_USER) ? "cpu-clock:k"
							   : "cpu-clock";
	event->replaces_cycles = true;
	return true;
}

// Changes the event so that it may be accepted. Each change can be made only once.
static bool ask_for_less(const struct attempt *attempt, int cause, bool needs_precision)
{
	struct recorded_event *event = attempt->event;

	switch (cause) {
	case EINVAL:
		return suit_older_kernel(&event->attr);
	case EACCES:
	case EPERM:
		return exclude_kernel(attempt->host, event) || exclude_kernel_frames(&event->attr);
	case EOPNOTSUPP: // a PMU that cannot count in guests, or else cannot interrupt
		return exclude_guests(event) ||
		       (!needs_precision && !event->attr.branch_sample_type &&
			replace_cycles_by_timer(event));
	case ENOENT:
	case ENODEV:
	case ENXIO:
		return !needs_precision && replace_cycles_by_timer(event);
	default:
		return false;
	}
}

// Opens an event's first instance, which settles its attribute. `*ret` is negative if the thread
// has gone.
static struct error *negotiate(const struct attempt *attempt, int *ret)
{
	struct recorded_event *event = attempt->event;
	unsigned needed = event->wants_most_precise ? 0 : attr_precise_level(&event->attr);

	do {
		// The kernel accepts any level for a timer, and it means nothing.
		bool seeks_most = event->wants_most_precise && !attr_is_timer(&event->attr);

		*ret = open_descending(attempt, seeks_most ? MAX_PRECISE_LEVEL : needed);
	} while (*ret < 0 && ask_for_less(attempt, -*ret, needed));
	if (*ret < 0) {
		attr_set_precise_level(&event->attr, needed);
		return *ret == -ESRCH
			       ? NULL
			       : explain_open_refusal(attempt->host, event, attempt->tid, -*ret);
	}
	if (attr_precise_level(&event->attr) >= needed)
		return NULL;
	close(*ret);
	return explain_precision_refusal(event, needed);
}

static struct error *open_instance(const struct attempt *attempt, bool is_settled, int *ret)
{
	if (!is_settled)
		return negotiate(attempt, ret);
	*ret = open_as_it_is(attempt);
	return *ret >= 0 || *ret == -ESRCH
		       ? NULL
		       : explain_open_refusal(attempt->host, attempt->event, attempt->tid, -*ret);
}

static struct error *prepare_instance(const struct attempt *attempt,
				      struct event_instance *instance)
{
	const struct kernel_calls *kernel = attempt->options->kernel;
	const struct recorded_event *event = attempt->event;

	errno = -kernel->control(kernel->context, instance->descriptor, PERF_EVENT_IOC_ID,
				 (uintptr_t)&instance->id);
	if (errno)
		return error_from_errno("%s: cannot get the event's id", event->name);
	if (event->filter && kernel->control(kernel->context, instance->descriptor,
					     PERF_EVENT_IOC_SET_FILTER, (uintptr_t)event->filter))
		return explain_filter_refusal(attempt->host, event);
	return NULL;
}

static struct error *open_event(struct attempt attempt, const struct recorded_event *leader,
				const struct target *target)
{
	struct recorded_event *event = attempt.event;
	bool is_settled = false;

	for (int cpu = -1; (cpu = cpu_set_next(&event->cpus, cpu + 1)) >= 0;) {
		vector_each(tid, &target->tids) {
			size_t index = event->instances.count;
			int result = -ESRCH;

			attempt.cpu = cpu;
			attempt.tid = *tid;
			attempt.leader =
				event->is_member ? leader->instances.items[index].descriptor : -1;
			if (!event->is_member || attempt.leader >= 0)
				TRY(open_instance(&attempt, is_settled, &result));
			vector_push(&event->instances,
				    (struct event_instance){ .descriptor = MAX(result, -1),
							     .cpu = cpu });
			if (result >= 0)
				TRY(prepare_instance(&attempt, &event->instances.items[index]));
			is_settled |= result >= 0;
		}
	}
	return is_settled ? NULL
			  : error_failed("%s: the threads to record have ended", event->name);
}

struct error *events_open(struct event_list *events, struct host *host,
			  const struct record_options *options, const struct target *target)
{
	const struct recorded_event *leader = events->items;
	bool replaces_cycles = false, has_lost_kernel = false;

	vector_each(event, events) {
		leader = event->is_member ? leader : event;
		TRY(open_event((struct attempt){ .host = host, .options = options, .event = event },
			       leader, target));
		replaces_cycles |= event->replaces_cycles;
		has_lost_kernel |= event->has_lost_kernel;
	}
	if (replaces_cycles)
		diagnose(
			options->diagnostics,
			"this machine cannot sample CPU cycles; sampling with the cpu-clock timer, "
			"which is not precise and counts nanoseconds");
	if (has_lost_kernel)
		diagnose(options->diagnostics,
			 "recording user space only, as kernel.perf_event_paranoid is %d",
			 paranoia_level(host));
	return NULL;
}
