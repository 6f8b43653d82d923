// What the running kernel says about itself in /sys and /proc.
#pragma once

#include "base/arena.h"

struct host {
	const char *root;   // "" for this machine; a test names a folder that imitates one
	struct arena arena; // holds all that the functions below return
};

struct string_list {
	const char **items;
	size_t count;
};

// The content of a file, terminated. `data` is NULL if the file cannot be read.
struct text host_read(struct host *host, const char *path_format, ...) PRINTF_LIKE(2);
// Likewise, without the white space around it. NULL if the file cannot be read.
const char *host_string(struct host *host, const char *path_format, ...) PRINTF_LIKE(2);
// The number that a file holds, or else `otherwise`.
int64_t host_number(struct host *host, int64_t otherwise, const char *path_format, ...)
	PRINTF_LIKE(3);
// The entries of a folder that match a shell pattern, in natural order.
struct string_list host_list(struct host *host, const char *pattern, const char *path_format, ...)
	PRINTF_LIKE(3);
// The value on the first "KEY: value" line of a file like /proc/cpuinfo. Empty if there is none.
struct text value_of_key(struct text content, const char *key);
