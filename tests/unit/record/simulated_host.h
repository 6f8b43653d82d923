// Folders that imitate the /sys and /proc of machines that the tests do not run on.
#pragma once

#include <ftw.h>
#include <stdio.h>
#include <sys/stat.h>

#include "base/text.h"
#include "record/pmu.h"

#define PMU(file, content) PMU_FOLDER "/" file " " content "\n"
#define TRACEPOINT(name, id) "/sys/kernel/tracing/events/" name "/id " #id "\n"

// Each line is a path, a space and the file's content, in which '|' stands for a line break.
// clang-format off
#define PLAIN_FILES \
	"/sys/devices/system/cpu/online 0-3\n" \
	"/proc/sys/kernel/perf_event_paranoid 2\n" \
	"/proc/sys/kernel/perf_event_max_sample_rate 25000\n" \
	PMU("software/type", "1") \
	PMU("breakpoint/type", "5")

#define TRACEFS_FILES \
	"/sys/kernel/tracing/events/header_page -\n" \
	"/sys/kernel/tracing/events/sched/enable 0\n" \
	TRACEPOINT("sched/sched_switch", 300) \
	TRACEPOINT("sched/sched_wakeup", 301) \
	TRACEPOINT("sched/sched_waking", 302) \
	TRACEPOINT("9p/9p_client_req", 400)
// clang-format on

#define ONE_CORE_FILES                                              \
	PMU("cpu/type", "4")                                        \
	PMU("cpu/format/event", "config:0-7,32-35")                 \
	PMU("cpu/format/umask", "config:8-15")                      \
	PMU("cpu/format/inv", "config:23")                          \
	PMU("cpu/format/ldlat", "config1:0-15")                     \
	PMU("cpu/format/filter", "config3:0-63")                    \
	PMU("cpu/events/mem-loads", "event=0xcd,umask=0x1,ldlat=3") \
	PMU("cpu/events/per-core", "event=1,umask=?")               \
	PMU("cpu/events/mem-loads.scale", "2")

#define HYBRID_FILES                               \
	PMU("cpu_core/type", "4")                  \
	PMU("cpu_core/cpus", "0-1")                \
	PMU("cpu_core/format/event", "config:0-7") \
	PMU("cpu_atom/type", "10")                 \
	PMU("cpu_atom/cpus", "2-3")                \
	PMU("cpu_atom/format/event", "config:0-7")

#define PTT_PMU(name, type)                           \
	PMU(name "/type", type)                       \
	PMU(name "/cpumask", "2")                     \
	PMU(name "/format/filter", "config:0-19")     \
	PMU(name "/format/direction", "config:20-23") \
	PMU(name "/format/type", "config:24-31")      \
	PMU(name "/format/format", "config:32-35")

static inline void simulate_file(char *path, struct text content)
{
	for (char *slash = path; (slash = strchr(slash + 1, '/')); *slash = '/') {
		*slash = '\0';
		mkdir(path, 0700);
	}
	FILE *file = fopen(path, "w");

	if (!file)
		abort();
	for (size_t i = 0; i < content.length; i++)
		fputc(content.data[i] == '|' ? '\n' : content.data[i], file);
	fputc('\n', file);
	fclose(file);
}

static inline struct host host_simulate(const char *files)
{
	struct host host = { 0 };
	struct text rest = text_of(files), line, path;

	host.root = mkdtemp(arena_string(&host.arena, TEXT(P_tmpdir "/crosstrace-host-XXXXXX")));
	if (!host.root)
		abort();
	while (text_next_line(&rest, &line) && text_split(&line, ' ', &path))
		simulate_file(arena_printf(&host.arena, "%s%.*s", host.root, TEXT_ARGUMENTS(path)),
			      line);
	return host;
}

static inline int remove_entry(const char *path, const struct stat *status UNUSED, int kind UNUSED,
			       struct FTW *place UNUSED)
{
	return remove(path);
}

static inline void host_remove(struct host *host)
{
	nftw(host->root, remove_entry, 16, FTW_DEPTH | FTW_PHYS);
	arena_deinit(&host->arena);
}

#define SIMULATED_HOST CLEANUP(host_remove) struct host
