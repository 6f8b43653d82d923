// The layout of the header that a perf.data begins with.
#pragma once

#include "base/codec.h"

#define PERF_MAGIC UINT64_C(0x32454c4946524550)       // "PERFILE2" when little-endian
#define PERF_FIRST_MAGIC UINT64_C(0x454c494646524550) // "PERFFILE"
#define PIPE_HEADER_SIZE 16
#define FILE_HEADER_SIZE 104
#define SECTION_SIZE 16
#define FEATURE_COUNT 256

struct section {
	uint64_t offset, size;
};

// A pipe's has only the first two fields.
struct file_header {
	uint64_t magic, size, attr_entry_size;
	struct section attrs, data, event_types;
	uint64_t features[FEATURE_COUNT / 64];
};

void section_layout(struct codec *codec, struct section *section);
void file_header_layout(struct codec *codec, struct file_header *header);
// The map of features is an array of the recorder's `long`, so a 32-bit big-endian one has the
// halves of each word exchanged. This turns either form into the other.
void file_header_exchange_halves(struct file_header *header);

static inline bool file_header_has_feature(const struct file_header *header, unsigned feature)
{
	return header->features[feature / 64] & BIT(feature % 64);
}
