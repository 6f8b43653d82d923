// The names of PCI devices, from saved output of lspci. A zeroed set is empty.
#pragma once

#include "base/arena.h"
#include "base/table.h"

struct device_names {
	struct table by_id;
	struct arena arena;
};

void device_names_deinit(struct device_names *names);
// Takes lspci's plain, -n, -v, -D, -P, -m and -vm forms, and passes over any other text.
void device_names_read(struct device_names *names, struct text lspci_output);
// Not escaped; empty if unknown. A TLP has no domain, so a device that several domains have gets
// all their names.
struct text device_name(const struct device_names *names, unsigned id);
