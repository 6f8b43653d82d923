#include "base/memory.h"

#include <malloc.h>
#include <stdarg.h>
#include <stdio.h>
#include <string.h>
#include <sys/mman.h>
#include <unistd.h>

static void *or_abort(void *memory)
{
	if (!memory)
		abort();
	return memory;
}

// Large tables are read at random, so huge pages save both page faults and TLB misses.
static void *prefer_huge_pages(void *memory, size_t size)
{
	if (size < HUGE_PAGE_SIZE)
		return memory;
	// Advice for a part would split the block's mapping, and realloc could then only copy it.
	size_t into_page = (uintptr_t)memory % (size_t)getpagesize();

	madvise((char *)memory - into_page, into_page + malloc_usable_size(memory), MADV_HUGEPAGE);
	return memory;
}

void *allocate_huge_page(void)
{
	return prefer_huge_pages(or_abort(aligned_alloc(HUGE_PAGE_SIZE, HUGE_PAGE_SIZE)),
				 HUGE_PAGE_SIZE);
}

void *allocate(size_t count, size_t size)
{
	return prefer_huge_pages(or_abort(calloc(MAX(count, 1), size)), count * size);
}

void *allocate_dense(size_t count, size_t size)
{
	if (count < HUGE_PAGE_SIZE / 2 / size || count > SIZE_MAX / 2 / size)
		return allocate(count, size);
	size_t whole = (size_t)align_up(count * size, HUGE_PAGE_SIZE);

	return memset(prefer_huge_pages(or_abort(aligned_alloc(HUGE_PAGE_SIZE, whole)), whole), 0,
		      count * size);
}

void *reallocate(void *memory, size_t count, size_t size)
{
	return prefer_huge_pages(or_abort(reallocarray(memory, MAX(count, 1), size)), count * size);
}

char *copy_string(const char *string)
{
	return or_abort(strdup(string));
}

char *format_string(const char *format, ...)
{
	va_list arguments;
	char *text;

	va_start(arguments, format);
	int length = vasprintf(&text, format, arguments);
	va_end(arguments);
	return or_abort(length < 0 ? NULL : text);
}
