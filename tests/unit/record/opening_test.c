// Planning and opening events, against kernels that answer as those of various machines do.
#include "record/opening.h"
#include "record/summary.h"
#include "testing.h"

#include <errno.h>
#include <linux/perf_event.h>

#include "event/sample.h"
#include "simulated_host.h"

// Each returns 0 or errno.
typedef int kernel_rule(const struct perf_attr *attr, int tid, int cpu);

static int virtual_machine(const struct perf_attr *attr, int tid UNUSED, int cpu UNUSED)
{
	return attr->type == ATTR_HARDWARE ? ENOENT : 0;
}

// This PMU does not look at the level.
static int arm64(const struct perf_attr *attr UNUSED, int tid UNUSED, int cpu UNUSED)
{
	return 0;
}

static int apple_m1(const struct perf_attr *attr, int tid UNUSED, int cpu UNUSED)
{
	return attr_flag(attr, ATTR_EXCLUDE_GUEST) ? 0 : EOPNOTSUPP;
}

static int board_without_interrupts(const struct perf_attr *attr, int tid UNUSED, int cpu UNUSED)
{
	return attr->type == ATTR_HARDWARE ? EOPNOTSUPP : 0;
}

// With PEBS at level 2, and only for events that sample.
static int intel(const struct perf_attr *attr, int tid UNUSED, int cpu UNUSED)
{
	if (attr->type == ATTR_SOFTWARE || !attr_precise_level(attr))
		return 0;
	return attr_precise_level(attr) > 2 ? EOPNOTSUPP : attr->sample_period ? 0 : EINVAL;
}

// Precise cycles go to IBS, which cannot exclude anything.
static int amd(const struct perf_attr *attr, int tid UNUSED, int cpu UNUSED)
{
	if (!attr_precise_level(attr))
		return 0;
	if (attr_precise_level(attr) == 3)
		return EOPNOTSUPP;
	if (attr->config != PERF_COUNT_HW_CPU_CYCLES)
		return ENOENT;
	return attr->flags & (BIT(ATTR_EXCLUDE_KERNEL) | BIT(ATTR_EXCLUDE_GUEST)) ? EINVAL : 0;
}

static int amd_for_a_user(const struct perf_attr *attr, int tid, int cpu)
{
	return !attr_flag(attr, ATTR_EXCLUDE_KERNEL) || tid < 0 ? EACCES : amd(attr, tid, cpu);
}

static int linux_7_for_a_user(const struct perf_attr *attr, int tid, int cpu)
{
	bool has_kernel_frames = attr->sample_type & SAMPLE_CALLCHAIN &&
				 !attr_flag(attr, ATTR_EXCLUDE_CALLCHAIN_KERNEL);

	return has_kernel_frames ? EACCES : amd_for_a_user(attr, tid, cpu);
}

// As HYBRID_FILES describes it. The small cores stop at level 1.
static int hybrid(const struct perf_attr *attr, int tid UNUSED, int cpu)
{
	bool is_small = attr->config >> 32 == 10;

	if (attr->type == ATTR_SOFTWARE)
		return 0;
	if (is_small != (cpu >= 2))
		return ENOENT;
	return is_small && attr_precise_level(attr) > 1 ? EOPNOTSUPP : 0;
}

static int intel_on_linux_4(const struct perf_attr *attr, int tid, int cpu)
{
	bool is_too_new = attr->read_format & READ_LOST || attr_flag(attr, ATTR_KSYMBOL) ||
			  attr->sample_type & SAMPLE_WEIGHT_STRUCT;

	return is_too_new ? EINVAL : intel(attr, tid, cpu);
}

static int out_of_descriptors(const struct perf_attr *attr UNUSED, int tid UNUSED, int cpu)
{
	return cpu ? EMFILE : 0;
}

static int first_thread_has_gone(const struct perf_attr *attr, int tid, int cpu)
{
	return tid == 70 ? ESRCH : intel(attr, tid, cpu);
}

struct trial {
	kernel_rule *rule;
	const char *files; // besides PLAIN_FILES
	struct record_options options;
	struct host host;
	struct target target;
	struct plan plan;
	struct buffer messages;
};

static void trial_deinit(struct trial *trial)
{
	event_list_deinit(&trial->plan.events);
	target_deinit(&trial->target);
	buffer_deinit(&trial->messages);
	host_remove(&trial->host);
}

#define TRIAL CLEANUP(trial_deinit) struct trial

static int open_by_rule(void *context, const struct perf_attr *attr, int tid, int cpu,
			int leader UNUSED)
{
	int cause = ((struct trial *)context)->rule(attr, tid, cpu);

	return cause ? -cause : dup(STDERR_FILENO);
}

static int accept_control(void *context UNUSED, int descriptor UNUSED, unsigned long request UNUSED,
			  uintptr_t argument UNUSED)
{
	return 0;
}

static void keep_message(void *context, const char *message)
{
	buffer_printf(context, "%s\n", message);
}

// `list` may be NULL, for the default event.
static struct error *open_events(struct trial *trial, const char *list)
{
	AUTO_FREE char *files =
		format_string("%s%s", PLAIN_FILES, trial->files ? trial->files : "");
	struct diagnostics diagnostics = { .listener = keep_message, .context = &trial->messages };
	struct record_options options = trial->options;

	options.events.items = &(struct event_request){ .list = list };
	options.events.count = !!list;
	options.kernel = &(struct kernel_calls){ open_by_rule, accept_control, trial };
	options.diagnostics = &diagnostics;
	trial->host = host_simulate(files);
	TRY(target_find(&trial->target, &trial->host, &options, 42));
	TRY(plan_create(&trial->plan, &trial->host, arch_by_name(TEXT("x86_64")), &options,
			&trial->target));
	return events_open(&trial->plan.events, &trial->host, &options, &trial->target);
}

// "NAME=LEVEL" for each event.
static void assert_granted(kernel_rule *rule, const char *list, const char *expected)
{
	TRIAL trial = { rule, .files = rule == hybrid ? HYBRID_FILES : NULL };
	AUTO_BUFFER found = { 0 };

	assert_ok(open_events(&trial, list));
	vector_each(event, &trial.plan.events)
		buffer_printf(&found, "%s%s=%u", found.length ? " " : "", event->name,
			      attr_precise_level(&event->attr));
	assert_buffer_is(&found, expected);
}

static void assert_refused(kernel_rule *rule, const char *list, const char *cause)
{
	TRIAL trial = { .rule = rule };

	assert_error_says(open_events(&trial, list), cause);
}

TEST(each_event_gets_its_highest_level)
{
	assert_granted(arm64, NULL, "cycles:P=3");
	assert_granted(apple_m1, NULL, "cycles:P=3");
	assert_granted(intel, "cycles:P,instructions:p,branches",
		       "cycles:P=2 instructions:p=1 branches=0");
	assert_granted(intel, "{cycles,instructions}:PS", "cycles=2 instructions=0");
	assert_granted(intel_on_linux_4, NULL, "cycles:P=2");
	assert_granted(amd, "cycles:P,cycles:Pu,instructions:P",
		       "cycles:P=2 cycles:Pu=0 instructions:P=0");
	assert_granted(amd_for_a_user, "cycles:P,cs,faults/period=9/",
		       "cycles:Pu=0 cs:u=0 faults/period=9/u=0");
	assert_granted(hybrid, NULL, "cpu_atom/cycles/P=1 cpu_core/cycles/P=3 dummy:u=0");
}

TEST(a_user_gets_call_graphs_without_the_kernel)
{
	assert_granted(linux_7_for_a_user, "cs/call-graph=fp/,faults/call-graph=dwarf/u",
		       "cs/call-graph=fp/u=0 faults/call-graph=dwarf/u=0");
}

TEST(switch_records_have_a_cpu)
{
	TRIAL trial = { arm64, .options.switch_events = true };

	assert_ok(open_events(&trial, "cpu-clock"));
	assert_true(trial.plan.tracker->attr.sample_type & SAMPLE_CPU);
}

TEST(a_silent_counter_gets_advice)
{
	TRIAL trial = { .rule = arm64 };
	struct diagnostics diagnostics = { .listener = keep_message, .context = &trial.messages };
	struct record_options options = { .diagnostics = &diagnostics, .output_path = "out" };

	assert_ok(open_events(&trial, NULL));
	summarise(&options, &(struct ledger){ .events = &trial.plan.events, .sample_count = 1 }, 0);
	assert_null(strstr(buffer_terminate(&trial.messages), "try -e cpu-clock"));
	summarise(&options, &(struct ledger){ .events = &trial.plan.events }, 0);
	assert_non_null(strstr(buffer_terminate(&trial.messages), "try -e cpu-clock"));
}

TEST(a_timer_is_never_made_precise)
{
	TRIAL trial = { .rule = virtual_machine };

	assert_granted(virtual_machine, "cycles:Pu,task-clock:P", "cpu-clock:u=0 task-clock:P=0");
	assert_granted(board_without_interrupts, NULL, "cpu-clock=0");
	assert_ok(open_events(&trial, NULL));
	assert_true(attr_is_timer(&trial.plan.events.items->attr));
	assert_non_null(
		strstr(buffer_terminate(&trial.messages), "cpu-clock timer, which is not precise"));
}

TEST(a_refused_level_names_the_highest)
{
	assert_refused(intel, "cycles:ppp",
		       "cycles:ppp: precise level 3 is refused; the highest available is 2");
	assert_refused(amd, "instructions:p", "the highest available is 0");
	assert_refused(virtual_machine, "cycles:pp",
		       "no hardware counters, and so no precise level");
	assert_refused(virtual_machine, "instructions", "no hardware counters; try");
}

TEST(other_refusals)
{
	TRIAL trial = { amd_for_a_user, .options.all_cpus = true };

	assert_error_says(open_events(&trial, "cs"),
			  geteuid() ? "sysctl kernel.perf_event_paranoid=0" : "CAP_PERFMON");
	assert_refused(amd_for_a_user, "cycles:k", "perf_event_paranoid");
	assert_refused(out_of_descriptors, "cs", "ulimit -Hn");
	assert_refused(board_without_interrupts, "instructions", "cannot take samples");
}

TEST(a_trace_that_nobody_could_decode_is_refused)
{
	TRIAL trial = { arm64, .files = PMU("arm_spe_0/type", "9") };

	assert_error_says(open_events(&trial, "arm_spe//"), "only HiSilicon PTT");
}

TEST(an_older_kernel_gets_the_older_weight)
{
	TRIAL trial = { intel_on_linux_4, .options.sample_parts = SAMPLE_WEIGHT_STRUCT };

	assert_ok(open_events(&trial, "cs"));
	assert_int_equal(trial.plan.tracker->attr.sample_type &
				 (SAMPLE_WEIGHT | SAMPLE_WEIGHT_STRUCT),
			 SAMPLE_WEIGHT);
}

TEST(a_thread_that_has_gone_lowers_no_level)
{
	TRIAL trial = { first_thread_has_gone, "/proc/70/task/70/comm a\n/proc/70/task/71/comm b\n",
			.options.pids = "70" };

	assert_ok(open_events(&trial, "{cycles:P,cs}"));
	assert_int_equal(attr_precise_level(&trial.plan.events.items->attr), 2);
	vector_each(event, &trial.plan.events) {
		assert_int_equal(event->instances.count, 4 * 2);
		assert_true(event->instances.items[0].descriptor < 0 &&
			    event->instances.items[1].descriptor >= 0);
	}
}

TEST(some_cpus_are_sampled_and_all_are_tracked)
{
	TRIAL trial = { hybrid, HYBRID_FILES, .options.cpus = "3" };

	assert_ok(open_events(&trial, NULL));
	assert_int_equal(trial.plan.events.count, 2);
	assert_string_equal(trial.plan.events.items->name, "cpu_atom/cycles/P");
	assert_int_equal(trial.plan.events.items->instances.count, 1);
	assert_int_equal(trial.plan.tracker->instances.count, 4);
}

static struct perf_attr attr_for(struct record_options options, const char *list)
{
	TRIAL trial = { arm64, ONE_CORE_FILES TRACEFS_FILES, .options = options };

	assert_ok(open_events(&trial, list));
	return trial.plan.events.items->attr;
}

#define ATTR_FOR(list, ...) attr_for((struct record_options){ __VA_ARGS__ }, list)

TEST(attributes_are_as_small_as_they_can_be)
{
	assert_int_equal(ATTR_FOR("cycles", .call_graph.mode = CALL_GRAPH_FRAME_POINTERS).size, 64);
	assert_int_equal(ATTR_FOR("mem:8", 0).size, 72);
	assert_int_equal(ATTR_FOR("cycles", .call_graph.mode = CALL_GRAPH_LBR).size, 80);
	assert_int_equal(ATTR_FOR("cycles", .call_graph.mode = CALL_GRAPH_DWARF).size, 96);
	assert_int_equal(ATTR_FOR("cycles", .has_clock = true).size, 96);
	assert_int_equal(ATTR_FOR("cycles/call-graph=fp,max-stack=9/", 0).size, 112);
	assert_int_equal(ATTR_FOR("cpu/filter=1/", 0).size, 136);
}

TEST(rates)
{
	assert_int_equal(ATTR_FOR("cycles", 0).sample_period, 4000);
	assert_int_equal(ATTR_FOR("cycles", .frequency = HIGHEST_FREQUENCY).sample_period, 25000);
	assert_int_equal(ATTR_FOR("cycles/period=7/", .frequency = 99).sample_period, 7);
	assert_int_equal(ATTR_FOR("sched:sched_switch", 0).sample_period, 1);
	assert_false(ATTR_FOR("sched:sched_switch", .period = 10).sample_type & SAMPLE_PERIOD);
}

TEST(branch_records)
{
	uint64_t type;

	assert_ok(branch_filter_parse(TEXT("u"), &type));
	assert_int_equal(type, PERF_SAMPLE_BRANCH_USER | PERF_SAMPLE_BRANCH_ANY);
	assert_ok(branch_filter_parse(TEXT("any_call,cond,k,save_type"), &type));
	assert_int_equal(type, PERF_SAMPLE_BRANCH_ANY_CALL | PERF_SAMPLE_BRANCH_COND |
				       PERF_SAMPLE_BRANCH_KERNEL | PERF_SAMPLE_BRANCH_TYPE_SAVE);
	assert_int_equal(ATTR_FOR("cycles", .branch_type = type).branch_sample_type, type);
	assert_true(ATTR_FOR("cycles", .call_graph.mode = CALL_GRAPH_LBR).branch_sample_type &
		    BRANCH_CALL_STACK);
	assert_error_says(branch_filter_parse(TEXT("calls"), &type),
			  "unknown branch filter \"calls\"");
}

RUN_TESTS(cmocka_unit_test(each_event_gets_its_highest_level),
	  cmocka_unit_test(a_user_gets_call_graphs_without_the_kernel),
	  cmocka_unit_test(switch_records_have_a_cpu),
	  cmocka_unit_test(a_silent_counter_gets_advice),
	  cmocka_unit_test(a_timer_is_never_made_precise),
	  cmocka_unit_test(a_refused_level_names_the_highest), cmocka_unit_test(other_refusals),
	  cmocka_unit_test(a_trace_that_nobody_could_decode_is_refused),
	  cmocka_unit_test(an_older_kernel_gets_the_older_weight),
	  cmocka_unit_test(a_thread_that_has_gone_lowers_no_level),
	  cmocka_unit_test(some_cpus_are_sampled_and_all_are_tracked),
	  cmocka_unit_test(attributes_are_as_small_as_they_can_be), cmocka_unit_test(rates),
	  cmocka_unit_test(branch_records))
