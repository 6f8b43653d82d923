// Whom and where to record.
#pragma once

#include "record/options.h"

enum target_kind {
	TARGET_COMMAND, // a child that has not called exec yet
	TARGET_THREADS, // that are running already
	TARGET_CPUS,    // whatever runs there
};

struct id_list {
	int32_t *items;
	size_t count, capacity;
};

// Unless it is there already.
void id_list_add(struct id_list *list, int32_t id);

struct target {
	enum target_kind kind;
	struct id_list tids; // just -1 for TARGET_CPUS
	struct cpu_set cpus, online_cpus;
};

// `child` is the command's process, if there is a command.
struct error *target_find(struct target *target, struct host *host,
			  const struct record_options *options, int32_t child);
void target_deinit(struct target *target);
