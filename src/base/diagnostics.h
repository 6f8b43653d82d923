// What a reader has to say while it carries on. Safe to call from any thread.
#pragma once

#include <stdatomic.h>

#include "base/compiler.h"

struct diagnostics {
	// Gets one line of plain text, without its newline. May be NULL.
	void (*listener)(void *context, const char *message);
	void *context;
	bool omits_notes;
	atomic_uint damage_count;
};

// Something worth knowing that leaves the result whole, such as a missing symbol file.
void diagnose(struct diagnostics *diagnostics, const char *format, ...) PRINTF_LIKE(2);
// Part of the input is lost: say why, and what was left out. Only the first few are passed on.
void diagnose_damage(struct diagnostics *diagnostics, const char *path, uint64_t offset,
		     const char *format, ...) PRINTF_LIKE(4);
