// What the argument of -e names, on simulated machines.
#include "record/event_lookup.h"
#include "testing.h"

#include <inttypes.h>

#include "simulated_host.h"

// "NAME TYPE:CONFIG" for each event, with a plus sign before a group's member.
static void assert_names(struct host *host, const char *list, const char *expected)
{
	CLEANUP(event_list_deinit) struct event_list events = { 0 };
	AUTO_BUFFER found = { 0 };

	assert_ok(events_look_up(host, pmus_find(host), list, &events));
	vector_each(event, &events)
		buffer_printf(&found, "%s%s %" PRIu32 ":%" PRIx64,
			      event->is_member ? " + "
			      : found.length   ? ", "
					       : "",
			      event->name, event->attr.type, event->attr.config);
	assert_buffer_is(&found, expected);
}

static struct recorded_event last_event(struct host *host, const char *list)
{
	CLEANUP(event_list_deinit) struct event_list events = { 0 };

	assert_ok(events_look_up(host, pmus_find(host), list, &events));
	return events.items[events.count - 1];
}

// The mark is under the character that follows `before`.
static void assert_refuses(struct host *host, const char *before, const char *after,
			   const char *cause)
{
	CLEANUP(event_list_deinit) struct event_list events = { 0 };
	const char *list = arena_printf(&host->arena, "%s%s", before, after);
	struct error *error = events_look_up(host, pmus_find(host), list, &events);

	assert_true(error && error->kind == ERROR_USAGE);
	assert_error_says(error, arena_printf(&host->arena, "%s\n  %s\n  %*s^", cause, list,
					      (int)strlen(before), ""));
}

TEST(generic_and_raw_events)
{
	SIMULATED_HOST host = host_simulate(PLAIN_FILES ONE_CORE_FILES);

	assert_names(&host, "cycles,cpu-cycles:u, branch-misses ,cs",
		     "cycles 0:0, cpu-cycles:u 0:0, branch-misses 0:5, cs 1:3");
	assert_names(&host, "L1-dcache-loads,dTLB-store-misses,llc-misses",
		     "L1-dcache-loads 3:0, dTLB-store-misses 3:10103, llc-misses 3:10002");
	assert_names(&host, "r1a8,r0x76:pp", "r1a8 4:1a8, r0x76:pp 4:76");
}

TEST(pmu_terms_and_aliases)
{
	SIMULATED_HOST host = host_simulate(PLAIN_FILES ONE_CORE_FILES);

	assert_names(&host, "cpu/event=0x1c2,umask=010,inv/",
		     "cpu/event=0x1c2,umask=010,inv/ 4:100800ac2");
	assert_names(&host, "cpu/config=0x12,name='a,b'/,cpu/r1a8/,cpu/instructions/u",
		     "a,b 4:12, cpu/r1a8/ 4:1a8, cpu/instructions/u 0:1");
	assert_names(&host, "mem-loads:P,cpu/event=mem-loads/,cpu/umask=2,per-core/",
		     "mem-loads:P 4:1cd, cpu/event=mem-loads/ 4:1cd, cpu/umask=2,per-core/ 4:201");
	assert_int_equal(last_event(&host, "cpu/mem-loads/").attr.config1, 3);
	assert_int_equal(last_event(&host, "cpu/ldlat=30,mem-loads/").attr.config1, 30);
	assert_int_equal(last_event(&host, "mem-loads/ldlat=40/").attr.config1, 40);
	assert_int_equal(last_event(&host, "cpu/filter=0xffffffffffffffff/").attr.config3,
			 UINT64_MAX);
}

TEST(terms_of_any_event)
{
	SIMULATED_HOST host = host_simulate(PLAIN_FILES);
	struct recorded_event event =
		last_event(&host, "faults/freq=99,call-graph=dwarf,stack-size=512,no-inherit/k");

	assert_true(attr_flag(&event.attr, ATTR_FREQ) && event.attr.sample_period == 99);
	assert_true(event.call_graph.mode == CALL_GRAPH_DWARF &&
		    event.call_graph.stack_size == 512);
	assert_true(event.never_inherits && attr_flag(&event.attr, ATTR_EXCLUDE_USER));
	assert_int_equal(
		last_event(&host, "cs/stack-size=512,call-graph=dwarf/").call_graph.stack_size,
		512);
	assert_int_equal(last_event(&host, "cs/max-stack=5,call-graph=fp/").call_graph.max_depth,
			 5);
}

TEST(modifiers)
{
	SIMULATED_HOST host = host_simulate(PLAIN_FILES);

	assert_int_equal(last_event(&host, "cycles").attr.flags, 0);
	assert_int_equal(last_event(&host, "cycles:u").attr.flags,
			 BIT(ATTR_EXCLUDE_KERNEL) | BIT(ATTR_EXCLUDE_HV));
	assert_int_equal(last_event(&host, "cycles:hk").attr.flags, BIT(ATTR_EXCLUDE_USER));
	assert_int_equal(last_event(&host, "cycles:G").attr.flags, BIT(ATTR_EXCLUDE_HOST));
	assert_int_equal(last_event(&host, "cycles:HD").attr.flags,
			 BIT(ATTR_EXCLUDE_GUEST) | BIT(ATTR_PINNED));
	assert_int_equal(last_event(&host, "cycles:pp").attr.flags, 2 << ATTR_PRECISE_IP);
	assert_int_equal(last_event(&host, "{cs,cycles:kp}:up").attr.flags,
			 BIT(ATTR_EXCLUDE_HV) | 2 << ATTR_PRECISE_IP);
	assert_true(last_event(&host, "{cs,cycles}:P").wants_most_precise);
}

TEST(breakpoints)
{
	SIMULATED_HOST host = host_simulate(PLAIN_FILES);
	struct perf_attr attr = last_event(&host, "mem:0x1000").attr;

	assert_true(attr.type == ATTR_BREAKPOINT && attr.config1 == 0x1000 && attr.config2 == 4 &&
		    attr.breakpoint_type == 3);
	attr = last_event(&host, "mem:4096/8:w:u").attr;
	assert_true(attr.config1 == 0x1000 && attr.config2 == 8 && attr.breakpoint_type == 2 &&
		    attr_flag(&attr, ATTR_EXCLUDE_KERNEL));
	attr = last_event(&host, "mem:0x1000:x/period=5/").attr;
	assert_true(attr.config2 == sizeof(long) && attr.breakpoint_type == 4 &&
		    attr.sample_period == 5);
}

TEST(tracepoints)
{
	SIMULATED_HOST host = host_simulate(PLAIN_FILES TRACEFS_FILES);

	assert_names(&host, "sched:sched_switch:k,9p:*",
		     "sched:sched_switch 2:12c, 9p:9p_client_req 2:190");
	assert_names(&host, "all{s*:*wak[ei]*/period=2/}",
		     "sched:sched_wakeup 2:12d + sched:sched_waking 2:12e");
	assert_refuses(&host, "cs,", "sched:enable",
		       "no such event; \"crosstrace list\" shows this machine's");
}

TEST(tracepoints_without_tracefs)
{
	SIMULATED_HOST host = host_simulate(PLAIN_FILES);
	CLEANUP(event_list_deinit) struct event_list events = { 0 };

	assert_error_says(events_look_up(&host, pmus_find(&host), "sched:sched_switch", &events),
			  "mount -t tracefs");
}

TEST(hybrid_cpus)
{
	SIMULATED_HOST host = host_simulate(PLAIN_FILES HYBRID_FILES);

	assert_names(&host, "cycles:P,cs",
		     "cpu_atom/cycles/P 0:a00000000, cpu_core/cycles/P 0:400000000, cs 1:3");
	assert_names(&host, "r3c,cpu_atom/instructions/",
		     "cpu_atom/r3c/ 10:3c, cpu_core/r3c/ 4:3c, cpu_atom/instructions/ 0:a00000001");
	assert_names(&host, "{cycles,cs,instructions}",
		     "cpu_atom/cycles/ 0:a00000000 + cs 1:3 + cpu_atom/instructions/ 0:a00000001, "
		     "cpu_core/cycles/ 0:400000000 + cs 1:3 + cpu_core/instructions/ 0:400000001");
}

TEST(pmus_by_prefix)
{
	SIMULATED_HOST host =
		host_simulate(PTT_PMU("hisi_ptt0_1", "24") PTT_PMU("hisi_ptt0_10", "25"));

	assert_names(&host, "hisi_ptt/type=1/",
		     "hisi_ptt0_1/type=1/ 24:1000000, hisi_ptt0_10/type=1/ 25:1000000");
	assert_names(&host, "hisi_ptt0_1/type=1/", "hisi_ptt0_1/type=1/ 24:1000000");
}

TEST(errors_point_at_their_place)
{
	SIMULATED_HOST host = host_simulate(PLAIN_FILES ONE_CORE_FILES);

	assert_refuses(&host, "", "", "expected an event");
	assert_refuses(&host, "cycles,", ",cs", "expected an event");
	assert_refuses(&host, "{cycles,cs", "", "expected a comma or a closing brace");
	assert_refuses(&host, "cycles", "}", "expected a comma or the end");
	assert_refuses(&host, "cpu/event=1", "", "expected a comma or a closing slash");
	assert_refuses(&host, "cpu/event=", "/", "expected a value");
	assert_refuses(&host, "cs,", "cylces", "shows this machine's");
	assert_refuses(&host, "cycles:u", "x", "S, D and e");
	assert_refuses(&host, "{cycles:pp}:p", "p", "the highest precise level is ppp");
	assert_refuses(&host, "cpu/inv,", "event=0x1000/", "the most is 0xfff");
	assert_refuses(&host, "cpu/", "umask=x/", "umask takes a number");
	assert_refuses(&host, "cpu/", "per-core/", "needs a value for umask");
	assert_refuses(&host, "cycles/", "umask=1/", "max-stack and no-inherit");
	assert_refuses(&host, "mem:", "main", "such as 0x601040");
	assert_refuses(&host, "mem:1:r", "z", "r, w, rw or x");
}

RUN_TESTS(cmocka_unit_test(generic_and_raw_events), cmocka_unit_test(pmu_terms_and_aliases),
	  cmocka_unit_test(terms_of_any_event), cmocka_unit_test(modifiers),
	  cmocka_unit_test(breakpoints), cmocka_unit_test(tracepoints),
	  cmocka_unit_test(tracepoints_without_tracefs), cmocka_unit_test(hybrid_cpus),
	  cmocka_unit_test(pmus_by_prefix), cmocka_unit_test(errors_point_at_their_place))
