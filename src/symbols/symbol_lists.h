// Symbols listed as text: the kernel's kallsyms, and the perf-PID.map of a JIT compiler.
// The tables borrow their names from the text. Lines that make no sense are passed over.
#pragma once

#include "base/arena.h"
#include "base/table.h"
#include "symbols/symbol_table.h"

// Where the lines of each kernel module are in a kallsyms. A zeroed index is empty.
struct kallsyms_index {
	struct table spans;
	struct arena arena;
};

void kallsyms_index_deinit(struct kallsyms_index *index);

// Adds the functions and variables of the kernel image, and notes in `index` where the modules'
// are. With no index, adds every symbol that has an address.
void kallsyms_read(struct text text, struct symbol_table *table, struct kallsyms_index *index);
// Adds those of one module, whose name is in brackets.
void kallsyms_read_module(const struct kallsyms_index *index, struct text name,
			  struct symbol_table *table);

void perf_map_read(struct text text, struct symbol_table *table);
