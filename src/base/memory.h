// Heap allocation. Running out of memory aborts, so a size taken from a file is checked against
// the bytes that are left, or against a stated limit, before it gets here.
#pragma once

#include <stdlib.h>

#include "base/compiler.h"

#define HUGE_PAGE_SIZE ((size_t)2 << 20)
#define NEVER_NULL __attribute__((returns_nonnull))

// Zero-filled.
void *allocate(size_t count, size_t size) NEVER_NULL;
// Likewise, for an array that is touched all over: a large one lies wholly in huge pages.
void *allocate_dense(size_t count, size_t size) NEVER_NULL;
// What is added is not zero-filled.
void *reallocate(void *memory, size_t count, size_t size) NEVER_NULL;
// HUGE_PAGE_SIZE bytes, not zero-filled.
void *allocate_huge_page(void) NEVER_NULL;
char *copy_string(const char *string) NEVER_NULL;
char *format_string(const char *format, ...) PRINTF_LIKE(1) NEVER_NULL;

#define NEW(type) ((type *)allocate(1, sizeof(type)))

static inline void free_indirect(void *pointer)
{
	free(*(void **)pointer);
}

#define AUTO_FREE CLEANUP(free_indirect)
