// Packs events into ring buffer pages. A trace.dat has each CPU's pages in one piece, after a
// table of their sizes, so until the end they wait in a temporary file.
#pragma once

#include <stdio.h>

#include "base/output.h"
#include "base/vector.h"
#include "formats/tracedat/ring_page.h"

#define SPOOL_PAGE_SIZE ((uint32_t)64 << 10)
// What is left of a page by its header, a time extension, an entry's header and a count of losses.
#define MAX_SPOOLED_EVENT_SIZE (SPOOL_PAGE_SIZE - 40)

struct spooled_cpu {
	VECTOR(uint64_t) page_offsets; // in the temporary file
	struct buffer page;            // the one being filled; empty if there is none
	uint64_t page_time, last_time;
	bool follows_loss; // that page does
	uint64_t lost_count;
};

struct page_spool {
	struct ring_layout ring;
	FILE *file;
	uint64_t file_size;
	VECTOR(struct spooled_cpu) cpus;
};

struct error *page_spool_init(struct page_spool *spool, bool big_endian, uint8_t word_size);
void page_spool_deinit(struct page_spool *spool);
// The texts that describe its pages, as tracefs has them.
void page_spool_describe(const struct page_spool *spool, struct buffer *header_page,
			 struct buffer *header_event);

// `*ret` is the payload's copy, which may be changed until the next call.
struct error *page_spool_add(struct page_spool *spool, uint32_t cpu_number, uint64_t time,
			     struct bytes payload, uint8_t **ret);
struct error *page_spool_add_loss(struct page_spool *spool, uint32_t cpu_number, uint64_t count);
// After this, `page_offsets` counts all of each CPU's pages.
struct error *page_spool_finish(struct page_spool *spool);
// Writes them out, CPU after CPU.
struct error *page_spool_write(const struct page_spool *spool, struct output *output);
