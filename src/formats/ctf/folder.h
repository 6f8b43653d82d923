// Finds the traces under a folder. A trace is a folder with a metadata file; its other files,
// unless they are hidden, are streams.
#pragma once

#include "base/input.h"
#include "base/vector.h"

#define CTF_MAX_FOLDER_DEPTH 32
#define CTF_MAX_FOLDER_ENTRIES 250000

struct ctf_folder {
	struct input metadata;
	VECTOR(struct input) streams; // in the order of their names
};

// A zeroed list is empty.
struct ctf_folders {
	struct ctf_folder *items;
	size_t count, capacity;
};

// Fails if there is none.
struct error *ctf_folders_find(struct ctf_folders *folders, const char *path);
void ctf_folders_deinit(struct ctf_folders *folders);
