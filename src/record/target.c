#include "record/target.h"

#include "base/text.h"

void id_list_add(struct id_list *list, int32_t id)
{
	vector_each(known, list)
		if (*known == id)
			return;
	vector_push(list, id);
}

static struct error *add_listed(struct target *target, struct host *host, const char *list,
				bool whole_processes)
{
	const char *kind = whole_processes ? "process" : "thread";
	struct text rest = text_of(list ? list : ""), item;
	uint64_t id;

	while (text_split(&rest, ',', &item)) {
		if (!text_to_unsigned(item, 10, &id) || !id || id > INT32_MAX)
			return error_usage("\"%.*s\" is not a %s id", TEXT_ARGUMENTS(item), kind);
		struct string_list threads = host_list(host, "*", "/proc/%d/task", (int)id);

		if (!threads.count)
			return error_failed("there is no %s %d", kind, (int)id);
		id_list_add(&target->tids, (int32_t)id);
		if (whole_processes)
			vector_each(thread, &threads)
				id_list_add(&target->tids, (int32_t)strtol(*thread, NULL, 10));
	}
	return NULL;
}

static struct error *choose_cpus(struct target *target, const char *list, const char *online)
{
	if (!cpu_set_parse(text_of(list), &target->cpus) || !cpu_set_count(&target->cpus))
		return error_usage(
			"\"%s\" is not a list of CPUs, such as 0,2-3, below %d (MAX_RECORDED_CPUS)",
			list, MAX_RECORDED_CPUS);
	unsigned wanted = cpu_set_count(&target->cpus);

	cpu_set_intersect(&target->cpus, &target->online_cpus);
	if (cpu_set_count(&target->cpus) < wanted)
		return error_failed("-C %s: the CPUs that are online are %s", list, online);
	return NULL;
}

struct error *target_find(struct target *target, struct host *host,
			  const struct record_options *options, int32_t child)
{
	const char *online = host_string(host, "/sys/devices/system/cpu/online");

	if (!online || !cpu_set_parse(text_of(online), &target->online_cpus))
		return error_failed(
			"/sys/devices/system/cpu/online: cannot read; is sysfs mounted?");
	target->cpus = target->online_cpus;
	if (options->pids || options->tids) {
		if (options->all_cpus || options->cpus)
			diagnose(options->diagnostics, "-p and -t override -a and -C");
		target->kind = TARGET_THREADS;
		TRY(add_listed(target, host, options->pids, true));
		TRY(add_listed(target, host, options->tids, false));
		return target->tids.count ? NULL : error_usage("-p and -t take a list of ids");
	}
	target->kind = options->all_cpus || options->cpus || !child ? TARGET_CPUS : TARGET_COMMAND;
	id_list_add(&target->tids, target->kind == TARGET_CPUS ? -1 : child);
	return options->cpus ? choose_cpus(target, options->cpus, online) : NULL;
}

void target_deinit(struct target *target)
{
	vector_deinit(&target->tids);
}
