// The layouts of all the traces under one folder.
#pragma once

#include "formats/ctf/folder.h"
#include "formats/ctf/layout.h"

// A zeroed set is empty.
struct ctf_layout_set {
	VECTOR(struct ctf_layout *) usable;
	VECTOR(struct ctf_layout *) failed;  // the catalog may have some of their classes
	const struct ctf_layout **by_folder; // NULL for one whose metadata cannot be read
};

// Among several traces, one whose metadata cannot be read counts as damage.
struct error *ctf_layout_set_compile(struct ctf_layout_set *set, const struct ctf_folders *folders,
				     struct trace *trace);
void ctf_layout_set_deinit(struct ctf_layout_set *set);
