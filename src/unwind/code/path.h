// A path through machine code, run without any data. Each register holds a formula in terms of the
// registers and stack at the path's start, so a path that reaches a return amounts to a rule.
//
// Only instructions that move the stack pointer, or save or restore a register, are modelled. What
// the others leave in a register cannot matter, since a function must undo it before it returns.
#pragma once

#include "unwind/rule.h"

#define MAX_PATH_STORES 48

// A `struct recovery`, in half the space.
struct formula {
	uint8_t kind; // LOST, IN_REGISTER or IN_MEMORY
	uint8_t base;
	int32_t offset;
};

struct path {
	const struct arch *arch;
	uint64_t address; // of the next instruction
	bool is_thumb;
	uint8_t conditional_count; // instructions left in Thumb's if-then block
	uint8_t store_count;
	struct formula registers[REGISTER_CFA];
	struct {
		struct formula address, value;
	} stores[MAX_PATH_STORES];
};

enum indexing {
	INDEX_OFFSET, // at base + offset
	INDEX_BEFORE, // likewise, and the base moves there
	INDEX_AFTER,  // at the base, which then moves by the offset
};

// A load or a store of consecutive words.
struct transfer {
	bool is_load;
	unsigned base;
	int64_t offset;
	enum indexing indexing;
	unsigned count;
	uint8_t registers[16];
};

void path_init(struct path *path, const struct site *site);
// target = source + offset
void path_add(struct path *path, unsigned target, unsigned source, int64_t offset);
void path_lose(struct path *path, unsigned target);
void path_transfer(struct path *path, const struct transfer *transfer);
void path_move_word(struct path *path, bool is_load, unsigned number, unsigned base,
		    int64_t offset);
// Whether the link register has been loaded from the stack.
bool path_has_restored_link(const struct path *path);
// The rule for a path that now returns to the address in register `through`. False if that address
// or the stack pointer cannot be told.
bool path_to_rule(const struct path *path, unsigned through, struct rule *rule);
