#include "record/description.h"

#include <sys/utsname.h>
#include <time.h>
#include <unistd.h>

#include "base/text.h"
#include "record/tracefs.h"
#include "tracepoint/tracing_data.h"

#define CPU_FOLDER "/sys/devices/system/cpu"
#define NODE_FOLDER "/sys/devices/system/node"

// Gathers one feature's values at a time.
struct describer {
	struct perf_writer *writer;
	struct host *host;
	const struct plan *plan;
	uint32_t cpu_count;
	VECTOR(struct feature_value) values;
};

// Returns its index, by which a list's length can be counted up afterwards.
static size_t add_number(struct describer *describer, uint64_t number)
{
	vector_push(&describer->values, (struct feature_value){ .number = number });
	return describer->values.count - 1;
}

static void count_item(struct describer *describer, size_t length_index)
{
	describer->values.items[length_index].number++;
}

static void add_string(struct describer *describer, const char *string)
{
	vector_push(&describer->values,
		    (struct feature_value){ .text = text_of(string ? string : "") });
}

static void end_feature(struct describer *describer, enum feature feature)
{
	feature_encode(feature,
		       (struct feature_values){ describer->values.items, describer->values.count },
		       HOST_BIG_ENDIAN, describer->cpu_count,
		       perf_writer_feature(describer->writer, feature));
	describer->values.count = 0;
}

static void describe_string(struct describer *describer, enum feature feature, const char *string)
{
	if (!string || !*string)
		return;
	add_string(describer, string);
	end_feature(describer, feature);
}

// Of a line such as "MemTotal: 1024 kB".
static uint64_t number_of_key(struct text content, const char *key)
{
	struct text value = value_of_key(content, key);
	uint64_t number = 0;

	text_consume_unsigned(&value, 10, &number);
	return number;
}

static void describe_processor(struct describer *describer)
{
	struct host *host = describer->host;
	struct text info = host_read(host, "/proc/cpuinfo");
	struct text model = value_of_key(info, "model name"),
		    vendor = value_of_key(info, "vendor_id");
	const char *id =
		host_string(host, CPU_FOLDER "/cpu0/regs/identification/midr_el1"); // arm64

	if (value_of_key(info, "cpu family").length) // x86
		id = arena_printf(&host->arena, "%.*s,%u,%u,%u", TEXT_ARGUMENTS(vendor),
				  (unsigned)number_of_key(info, "cpu family"),
				  (unsigned)number_of_key(info, "model"),
				  (unsigned)number_of_key(info, "stepping"));
	if (!model.length)
		model = vendor.length ? vendor : value_of_key(info, "cpu"); // s390, PowerPC
	describe_string(describer, FEATURE_CPUDESC, arena_string(&host->arena, model));
	describe_string(describer, FEATURE_CPUID, id);
}

static void describe_system(struct describer *describer, const struct target *target)
{
	struct utsname system;

	uname(&system);
	describe_string(describer, FEATURE_HOSTNAME,
			system.nodename[0] ? system.nodename : "(none)");
	describe_string(describer, FEATURE_OSRELEASE, system.release);
	describe_string(describer, FEATURE_VERSION, "crosstrace " CROSSTRACE_VERSION);
	describe_string(describer, FEATURE_ARCH, system.machine);
	add_number(describer, describer->cpu_count);
	add_number(describer, cpu_set_count(&target->online_cpus));
	end_feature(describer, FEATURE_NRCPUS);
	add_number(describer,
		   number_of_key(host_read(describer->host, "/proc/meminfo"), "MemTotal"));
	end_feature(describer, FEATURE_TOTAL_MEM);
	struct text command_line = host_read(describer->host, "/proc/self/cmdline"), word;

	for (size_t length = add_number(describer, 0); text_split(&command_line, '\0', &word);) {
		add_string(describer, word.data);
		count_item(describer, length);
	}
	end_feature(describer, FEATURE_CMDLINE);
}

// Each distinct set once: that is, as its lowest CPU has it.
static void add_sibling_sets(struct describer *describer, const char *file)
{
	size_t length = add_number(describer, 0);

	for (uint32_t cpu = 0; cpu < describer->cpu_count; cpu++) {
		const char *siblings =
			host_string(describer->host, CPU_FOLDER "/cpu%u/topology/%s", cpu, file);

		if (siblings && strtoul(siblings, NULL, 10) == cpu) {
			add_string(describer, siblings);
			count_item(describer, length);
		}
	}
}

static void add_topology_id(struct describer *describer, uint32_t cpu, const char *file)
{
	add_number(describer, (uint32_t)host_number(describer->host, -1,
						    CPU_FOLDER "/cpu%u/topology/%s", cpu, file));
}

static void describe_topology(struct describer *describer)
{
	add_sibling_sets(describer, "core_siblings_list");
	add_sibling_sets(describer, "thread_siblings_list");
	for (uint32_t cpu = 0; cpu < describer->cpu_count; cpu++) {
		add_topology_id(describer, cpu, "core_id");
		add_topology_id(describer, cpu, "physical_package_id");
	}
	if (host_number(describer->host, -1, CPU_FOLDER "/cpu0/topology/die_id") >= 0) {
		add_sibling_sets(describer, "die_cpus_list");
		for (uint32_t cpu = 0; cpu < describer->cpu_count; cpu++)
			add_topology_id(describer, cpu, "die_id");
	}
	end_feature(describer, FEATURE_CPU_TOPOLOGY);
}

static void describe_nodes(struct describer *describer)
{
	struct host *host = describer->host;
	struct string_list nodes = host_list(host, "node[0-9]*", NODE_FOLDER);

	if (!nodes.count)
		return;
	add_number(describer, nodes.count);
	vector_each(node, &nodes) {
		const char *number = *node + strlen("node");
		struct text memory = host_read(host, NODE_FOLDER "/%s/meminfo", *node);

		add_number(describer, strtoul(number, NULL, 10));
		add_number(describer,
			   number_of_key(memory,
					 arena_printf(&host->arena, "Node %s MemTotal", number)));
		add_number(describer,
			   number_of_key(memory,
					 arena_printf(&host->arena, "Node %s MemFree", number)));
		add_string(describer, host_string(host, NODE_FOLDER "/%s/cpulist", *node));
	}
	end_feature(describer, FEATURE_NUMA_TOPOLOGY);
}

// False, with nothing added, if the PMU lists none.
static bool add_capabilities(struct describer *describer, const char *pmu)
{
	struct string_list names = host_list(describer->host, "*", PMU_FOLDER "/%s/caps", pmu);

	if (names.count)
		add_number(describer, names.count);
	vector_each(name, &names) {
		add_string(describer, *name);
		add_string(describer,
			   host_string(describer->host, PMU_FOLDER "/%s/caps/%s", pmu, *name));
	}
	return names.count;
}

static void describe_capabilities(struct describer *describer)
{
	if (add_capabilities(describer, "cpu"))
		end_feature(describer, FEATURE_CPU_PMU_CAPS);
	size_t length = add_number(describer, 0);

	vector_each(pmu, &describer->plan->pmus) {
		if (strcmp(pmu->name, "cpu") != 0 && add_capabilities(describer, pmu->name)) {
			add_string(describer, pmu->name);
			count_item(describer, length);
		}
	}
	if (describer->values.count > 1)
		end_feature(describer, FEATURE_PMU_CAPS);
	describer->values.count = 0;
}

static void describe_pmus(struct describer *describer)
{
	const struct pmu_list *pmus = &describer->plan->pmus;

	add_number(describer, pmus->count);
	vector_each(pmu, pmus) {
		add_number(describer, pmu->type);
		add_string(describer, pmu->name);
	}
	end_feature(describer, FEATURE_PMU_MAPPINGS);
	if (pmus->core_count < 2)
		return;
	add_number(describer, pmus->core_count);
	vector_each(pmu, pmus) {
		if (!pmu->is_core)
			continue;
		add_string(describer, pmu->name);
		add_string(describer,
			   host_string(describer->host, PMU_FOLDER "/%s/cpus", pmu->name));
	}
	end_feature(describer, FEATURE_HYBRID_TOPOLOGY);
}

static void describe_groups(struct describer *describer)
{
	const struct event_list *events = &describer->plan->events;
	size_t length = add_number(describer, 0);

	vector_each(event, events) {
		if (event->is_member || group_size(events, event) < 2)
			continue;
		add_string(describer, event->group_name);
		add_number(describer, (size_t)(event - events->items));
		add_number(describer, group_size(events, event));
		count_item(describer, length);
	}
	if (describer->values.count > 1)
		end_feature(describer, FEATURE_GROUP_DESC);
	describer->values.count = 0;
}

static void add_time(struct describer *describer, int (*read_clock)(clockid_t, struct timespec *),
		     clockid_t clock)
{
	struct timespec time = { 0 };

	read_clock(clock, &time);
	add_number(describer, (uint64_t)time.tv_sec * NS_PER_SECOND + (uint64_t)time.tv_nsec);
}

static void describe_clock(struct describer *describer, clockid_t clock)
{
	add_time(describer, clock_getres, clock);
	end_feature(describer, FEATURE_CLOCKID);
	add_number(describer, 1); // version
	add_number(describer, (uint32_t)clock);
	add_time(describer, clock_gettime, CLOCK_REALTIME);
	add_time(describer, clock_gettime, clock);
	end_feature(describer, FEATURE_CLOCK_DATA);
}

static struct error *add_formats(struct tracing_data *data, struct host *host,
				 const struct event_list *events)
{
	vector_each(event, events) {
		if (!event->tracepoint)
			continue;
		const char *path = tracefs_format_path(host, event->tracepoint);
		struct text system = { event->tracepoint, strcspn(event->tracepoint, ":") };
		struct text format = host_read(host, "%s", path);

		if (!format.length)
			return error_failed("%s: cannot read the tracepoint's format; run as root",
					    path);
		tracing_data_add_format(data, system, format);
	}
	return NULL;
}

static struct error *describe_tracepoints(struct perf_writer *writer, struct host *host,
					  const struct event_list *events)
{
	struct tracing_data *data =
		tracing_data_create(HOST_BIG_ENDIAN, sizeof(long), (uint32_t)getpagesize());
	struct error *error = add_formats(data, host, events);

	if (data->tracepoints.count) {
		const char *tracefs = tracefs_folder(host);

		data->header_page = host_read(host, "%s/events/header_page", tracefs);
		data->header_event = host_read(host, "%s/events/header_event", tracefs);
		data->printk_formats = host_read(host, "%s/printk_formats", tracefs);
		tracing_data_write(data, "0.6", HOST_BIG_ENDIAN,
				   perf_writer_feature(writer, FEATURE_TRACING_DATA));
	}
	tracing_data_destroy(data);
	return error;
}

static struct error *describe_event(struct perf_writer *writer, const struct recorded_event *event)
{
	AUTO_FREE uint64_t *ids = allocate(event->instances.count, sizeof(*ids));
	struct event_description description = { event->attr, text_of(event->name),
						 host_words(ids, 0) };

	vector_each(instance, &event->instances)
		if (instance->descriptor >= 0)
			ids[description.ids.count++] = instance->id;
	// It shapes no record, and a perf before 6.0 would refuse the file for it.
	description.attr.read_format &= ~(uint64_t)READ_LOST;
	if (event->attr.sample_type & SAMPLE_BRANCH_STACK)
		perf_writer_feature(writer, FEATURE_BRANCH_STACK);
	return perf_writer_add_event(writer, &description);
}

static uint32_t count_possible_cpus(struct host *host, const struct target *target)
{
	const char *present = host_string(host, CPU_FOLDER "/present");
	struct cpu_set cpus;
	int highest = 0;

	if (!present || !cpu_set_parse(text_of(present), &cpus))
		cpus = target->online_cpus;
	for (int cpu = -1; (cpu = cpu_set_next(&cpus, cpu + 1)) >= 0;)
		highest = cpu;
	return (uint32_t)highest + 1;
}

struct error *describe_recording(struct perf_writer *writer, struct host *host,
				 const struct record_options *options, const struct target *target,
				 const struct plan *plan)
{
	struct describer describer = {
		writer, host, plan, count_possible_cpus(host, target), { 0 }
	};

	describe_system(&describer, target);
	describe_processor(&describer);
	describe_topology(&describer);
	describe_nodes(&describer);
	describe_pmus(&describer);
	describe_capabilities(&describer);
	describe_groups(&describer);
	if (options->has_clock)
		describe_clock(&describer, options->clock);
	vector_deinit(&describer.values);
	vector_each(event, &plan->events)
		TRY(describe_event(writer, event));
	return describe_tracepoints(writer, host, &plan->events);
}
