#include "record/plan.h"

#include <elf.h>
#include <linux/perf_event.h>

#include "event/sample.h"
#include "record/event_lookup.h"
#include "record/ptt.h"

#define DEFAULT_EVENT "cycles:P"
#define DEFAULT_FREQUENCY 4000
#define DEFAULT_STACK_DUMP_SIZE 8192

struct planner {
	struct plan *plan;
	struct host *host;
	const struct arch *arch;
	const struct record_options *options;
	const struct target *target;
	uint64_t max_frequency;
	bool has_lowered_frequency;
};

static struct error *add_requested(struct planner *planner, struct event_request request)
{
	struct event_list *events = &planner->plan->events;
	size_t first = events->count;

	TRY(events_look_up(planner->host, planner->plan->pmus, request.list, events));
	for (size_t i = first; i < events->count; i++) {
		if (request.filter && !events->items[i].tracepoint)
			return error_usage("%s: only a tracepoint takes a filter",
					   events->items[i].name);
		events->items[i].filter = request.filter;
	}
	return NULL;
}

static struct error *place_group(struct planner *planner, struct recorded_event *leader,
				 size_t size)
{
	struct cpu_set cpus = planner->target->cpus;

	for (size_t i = 0; i < size; i++) {
		const struct pmu *pmu = leader[i].pmu;

		if (!pmu || !pmu->cpus)
			continue;
		if (!pmu->is_core && planner->target->kind != TARGET_CPUS)
			return error_usage(
				"%s: this PMU watches the whole machine, not a process; add -a",
				leader[i].name);
		cpu_set_intersect(&cpus, pmu->cpus);
	}
	for (size_t i = 0; i < size; i++)
		leader[i].cpus = cpus;
	return NULL;
}

// Gives each group its CPUs, and drops those that have none: -C may choose one kind of core.
static struct error *place_events(struct planner *planner)
{
	struct event_list *events = &planner->plan->events;
	const char *first_name = events->items[0].name;
	size_t kept = 0;

	vector_each(event, events)
		if (!event->is_member)
			TRY(place_group(planner, event, group_size(events, event)));
	vector_each(event, events) {
		if (cpu_set_count(&event->cpus))
			events->items[kept++] = *event;
		else
			diagnose(planner->options->diagnostics,
				 "%s: left out, as none of the chosen CPUs has it", event->name);
	}
	events->count = kept;
	return kept ? NULL
		    : error_failed("%s: nothing to record; use -a in place of -C", first_name);
}

static void set_rate(struct planner *planner, struct recorded_event *event)
{
	const struct record_options *options = planner->options;
	struct perf_attr *attr = &event->attr;
	bool is_rare = attr->type == ATTR_TRACEPOINT || attr->type == ATTR_BREAKPOINT;

	if (!event->has_own_rate) {
		bool by_frequency = options->frequency || (!options->period && !is_rare);

		attr_set_flag(attr, ATTR_FREQ, by_frequency);
		attr->sample_period = !by_frequency        ? MAX(options->period, 1)
				      : options->frequency ? options->frequency
							   : DEFAULT_FREQUENCY;
	}
	if (attr_flag(attr, ATTR_FREQ) && attr->sample_period > planner->max_frequency) {
		planner->has_lowered_frequency |= attr->sample_period != HIGHEST_FREQUENCY;
		attr->sample_period = planner->max_frequency;
	}
	// Asked for the period, the kernel ignores a fixed one and samples every software event.
	if (attr_flag(attr, ATTR_FREQ) || (event->tracepoint && attr->sample_period == 1))
		attr->sample_type |= SAMPLE_PERIOD;
}

static struct error *set_call_graph(const struct planner *planner, struct recorded_event *event)
{
	const struct call_graph *own = &event->call_graph, *common = &planner->options->call_graph;
	enum call_graph_mode mode = own->mode ? own->mode : common->mode;
	uint32_t stack_size = own->stack_size ? own->stack_size : common->stack_size;
	const struct arch *arch = planner->arch;
	struct perf_attr *attr = &event->attr;

	if (mode <= CALL_GRAPH_NONE)
		return NULL;
	attr->sample_type |= SAMPLE_CALLCHAIN;
	attr->sample_max_stack = own->max_depth ? own->max_depth : common->max_depth;
	if (mode == CALL_GRAPH_LBR) {
		if (attr->branch_sample_type)
			return error_usage(
				"--call-graph lbr needs the branch records that -b and -j use");
		attr->sample_type |= SAMPLE_BRANCH_STACK;
		attr->branch_sample_type = PERF_SAMPLE_BRANCH_USER | PERF_SAMPLE_BRANCH_CALL_STACK |
					   PERF_SAMPLE_BRANCH_NO_CYCLES |
					   PERF_SAMPLE_BRANCH_NO_FLAGS;
	} else if (mode == CALL_GRAPH_DWARF) {
		if (!arch || !arch->unwind_register_mask)
			return error_failed(
				"--call-graph dwarf: this machine's registers are not known; use -g");
		attr->sample_type |= SAMPLE_REGS_USER | SAMPLE_STACK_USER;
		attr->sample_regs_user = arch->unwind_register_mask;
		attr->sample_stack_user =
			(uint32_t)align_up(stack_size ? stack_size : DEFAULT_STACK_DUMP_SIZE, 8);
		attr->flags |= BIT(ATTR_EXCLUDE_CALLCHAIN_USER);
	} else if (arch && arch->elf_machine == EM_AARCH64) {
		// A leaf function has no frame record; its caller is only in the link register.
		attr->sample_type |= SAMPLE_REGS_USER;
		attr->sample_regs_user =
			BIT(arch->convention->perf_numbers[arch->convention->link_register]);
	}
	return NULL;
}

// These write to an AUX area, and need records that tell a decoder how they were set up.
static bool needs_own_decoder(const struct recorded_event *event)
{
	static const char *const pmus[] = { "intel_pt", "intel_bts", "cs_etm", "arm_spe",
					    "vpa_dtl" };

	for (size_t i = 0; event->pmu && i < ARRAY_LENGTH(pmus); i++)
		if (pmu_matches(event->pmu, pmus[i]))
			return true;
	return false;
}

static struct error *set_sampling(struct planner *planner, struct recorded_event *event)
{
	const struct record_options *options = planner->options;
	struct perf_attr *attr = &event->attr;

	if (needs_own_decoder(event))
		return error_usage(
			"%s: of hardware traces, only HiSilicon PTT can be recorded; use perf record",
			event->name);
	attr->sample_type |= options->sample_parts;
	if (event->tracepoint)
		attr->sample_type |= SAMPLE_RAW | SAMPLE_CPU;
	if (options->branch_type)
		attr->sample_type |= SAMPLE_BRANCH_STACK;
	attr->branch_sample_type = options->branch_type;
	if (options->only_user || options->only_kernel) {
		attr_set_flag(attr, ATTR_EXCLUDE_KERNEL, options->only_user);
		attr_set_flag(attr, ATTR_EXCLUDE_USER, options->only_kernel);
		event->chooses_levels = true;
	}
	set_rate(planner, event);
	return set_call_graph(planner, event);
}

// With :S the leader alone samples, and each sample has the counts of the whole group.
static void set_group_reading(struct recorded_event *leader, size_t size)
{
	for (size_t i = 0; i < size; i++) {
		struct perf_attr *attr = &leader[i].attr;

		// Kernels before 6.12 cannot read inherited counters.
		leader[i].never_inherits = true;
		attr->read_format = READ_ID | (size > 1 ? READ_GROUP : 0);
		if (!i)
			continue;
		attr->sample_period = 0;
		attr->sample_type |= leader->attr.sample_type;
		attr_set_flag(attr, ATTR_FREQ, false);
	}
}

static void set_common(const struct planner *planner, struct recorded_event *event,
		       const struct recorded_event *leader)
{
	const struct record_options *options = planner->options;
	enum target_kind kind = planner->target->kind;
	struct perf_attr *attr = &event->attr;
	bool inherits = !leader->never_inherits && !options->no_inherit && !options->tids;

	attr->sample_type |= SAMPLE_IP | SAMPLE_TID | SAMPLE_TIME;
	if (kind == TARGET_CPUS)
		attr->sample_type |= SAMPLE_CPU;
	if (planner->plan->events.count > 1)
		attr->sample_type |= SAMPLE_IDENTIFIER;
	if (!attr->read_format)
		attr->read_format = READ_ID | (attr->sample_type & SAMPLE_READ ? 0 : READ_LOST);
	// Sooner than the kernel's half, to leave more room while we wait for a CPU.
	attr->wakeup = (uint32_t)(ring_size_of(options) / 4);
	attr_set_flag(attr, ATTR_WATERMARK, true);
	attr->clockid = options->clock;
	attr_set_flag(attr, ATTR_USE_CLOCKID, options->has_clock);
	attr_set_flag(attr, ATTR_SAMPLE_ID_ALL, true);
	attr_set_flag(attr, ATTR_INHERIT, inherits);
	attr_set_flag(attr, ATTR_DISABLED, event == leader);
	attr_set_flag(attr, ATTR_ENABLE_ON_EXEC, event == leader && kind == TARGET_COMMAND);
	if (event != leader)
		attr->flags &= ~(BIT(ATTR_PINNED) | BIT(ATTR_EXCLUSIVE));
}

// The first event tracks threads and mappings if it sees all that the others see.
static struct error *choose_tracker(struct planner *planner)
{
	struct plan *plan = planner->plan;
	const struct target *target = planner->target;
	const struct recorded_event *first = plan->events.items;
	bool suffices = target->kind != TARGET_CPUS &&
			cpu_set_count(&first->cpus) == cpu_set_count(&target->cpus);

	vector_each(event, &plan->events)
		suffices &= event->is_member || event->never_inherits || !first->never_inherits;
	if (!suffices)
		TRY(events_look_up(planner->host, plan->pmus, "dummy/period=1/u", &plan->events));
	plan->tracker = &plan->events.items[suffices ? 0 : plan->events.count - 1];
	if (!suffices) {
		plan->tracker->name = "dummy:u";
		// A thread may map a file on one CPU and run it on another.
		plan->tracker->cpus = target->online_cpus;
	}
	return NULL;
}

static void set_tracking(const struct planner *planner)
{
	struct perf_attr *attr = &planner->plan->tracker->attr;

	attr->flags |= BIT(ATTR_MMAP) | BIT(ATTR_MMAP2) | BIT(ATTR_COMM) | BIT(ATTR_COMM_EXEC) |
		       BIT(ATTR_TASK) | BIT(ATTR_KSYMBOL);
	attr_set_flag(attr, ATTR_CONTEXT_SWITCH, planner->options->switch_events);
	if (planner->options->switch_events) // to pair them with sched_switch, which has a CPU
		attr->sample_type |= SAMPLE_CPU;
	vector_each(event, &planner->plan->events)
		if (event->attr.sample_type & (SAMPLE_ADDR | SAMPLE_STACK_USER))
			attr->flags |= BIT(ATTR_MMAP_DATA);
}

static struct error *configure_events(struct planner *planner)
{
	struct event_list *events = &planner->plan->events;

	vector_each(event, events)
		TRY(is_ptt_event(event) ? ptt_configure(event, planner->target)
					: set_sampling(planner, event));
	vector_each(event, events)
		if (!event->is_member && event->attr.sample_type & SAMPLE_READ)
			set_group_reading(event, group_size(events, event));
	TRY(choose_tracker(planner));
	set_tracking(planner);
	const struct recorded_event *leader = events->items;

	vector_each(event, events) {
		leader = event->is_member ? leader : event;
		set_common(planner, event, leader);
	}
	return NULL;
}

struct error *plan_create(struct plan *plan, struct host *host, const struct arch *arch,
			  const struct record_options *options, const struct target *target)
{
	int64_t max_frequency =
		host_number(host, INT32_MAX, "/proc/sys/kernel/perf_event_max_sample_rate");
	struct planner planner = {
		plan, host, arch, options, target, (uint64_t)max_frequency, false
	};

	plan->pmus = pmus_find(host);
	vector_each(request, &options->events)
		TRY(add_requested(&planner, *request));
	if (!plan->events.count)
		TRY(add_requested(&planner, (struct event_request){ .list = DEFAULT_EVENT }));
	TRY(place_events(&planner));
	TRY(ptt_move_to_front(&plan->events));
	TRY(configure_events(&planner));
	plan->aux = is_ptt_event(plan->events.items) ? plan->events.items : NULL;
	if (planner.has_lowered_frequency)
		diagnose(
			options->diagnostics,
			"sampling at %lld Hz, the most that kernel.perf_event_max_sample_rate allows",
			(long long)max_frequency);
	return NULL;
}
