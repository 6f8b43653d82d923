// A jitdump file: a JIT compiler's log of the functions that it made, with their times and lines.
//
// An address is used again once its function is discarded. So each function gets a range of
// module addresses of its own, which is mapped into the process at the time when it was made.
#pragma once

#include "symbols/symbol_table.h"

struct jit_code {
	uint64_t time;
	uint64_t start, size; // in the process
	uint64_t module_address;
};

struct jit_line {
	uint64_t start; // a module address; it lasts until the next one
	struct text file;
	uint32_t line; // 0 if there is none
};

// A zeroed one is empty.
struct jitdump {
	VECTOR(struct jit_code) code; // in the order of the file
	VECTOR(struct jit_line) lines;
	bool has_monotonic_times; // and not the CPU's own counter
};

// Borrows the names. False if it is not a jitdump. A record that is cut short ends the file.
bool jitdump_read(struct bytes file, struct jitdump *dump, struct symbol_table *symbols);
void jitdump_deinit(struct jitdump *dump);
// NULL if there is none.
const struct jit_line *jitdump_find_line(const struct jitdump *dump, uint64_t module_address);
