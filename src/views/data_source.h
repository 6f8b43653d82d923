// perf's words for where a memory access was served from: a sample's `data_source`.
#pragma once

#include "base/buffer.h"

void data_source_print_level(struct buffer *out, uint64_t source);
void data_source_print_snoop(struct buffer *out, uint64_t source);
void data_source_print_tlb(struct buffer *out, uint64_t source);
void data_source_print_lock(struct buffer *out, uint64_t source);
void data_source_print_block(struct buffer *out, uint64_t source);
// The operation and all of those, as script shows them: "|OP LOAD|LVL L1 hit|...".
void data_source_print(struct buffer *out, uint64_t source);

// "4K", or "N/A" for 0.
void page_size_print(struct buffer *out, uint64_t size);
