// The event sources that the kernel lists in sysfs, with their format terms and named events.
#pragma once

#include "base/error.h"
#include "record/cpu_set.h"
#include "record/host.h"

#define PMU_FOLDER "/sys/bus/event_source/devices"
#define CONFIG_WORDS 4 // config, config1, config2, config3

struct pmu {
	const char *name;
	uint32_t type;
	bool is_core;               // counts a CPU's own work; a hybrid machine has several
	const struct cpu_set *cpus; // where its events may be opened; NULL for anywhere
};

struct pmu_list {
	struct pmu *items;
	size_t count;
	size_t core_count;
};

struct pmu_list pmus_find(struct host *host);
// By its name, a shell pattern, or its name without the number: "hisi_ptt" for "hisi_ptt0_2".
bool pmu_matches(const struct pmu *pmu, const char *pattern);
// The names of its format terms, such as "event" and "umask".
struct string_list pmu_formats(struct host *host, const struct pmu *pmu);
// Where a format term goes, such as "config:0-7,32-35". NULL if there is no such term.
const char *pmu_format(struct host *host, const struct pmu *pmu, const char *term);
// Spreads `value` over the bits that `format` names.
struct error *format_apply(const char *format, uint64_t value,
			   uint64_t *const config[CONFIG_WORDS]);
// Which word "config", "config1" and so on stand for, or -1.
int config_word_index(struct text name);
// The names of its events.
struct string_list pmu_aliases(struct host *host, const struct pmu *pmu);
// The terms that a named event stands for, such as "event=0x3c,umask=0". NULL if there is none.
const char *pmu_alias(struct host *host, const struct pmu *pmu, const char *name);
