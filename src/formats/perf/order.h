// Puts records in time order, round by round, exactly as perf does.
//
//   round 1            round 2            round 3
//   cpu0: 1 2 3        cpu0: 6 9          ...        At the end of round 2 every buffer has been
//   cpu1: 2 4 7        cpu1: 8 10                    emptied once more since time 7 was seen, so
//                                                    all records up to 7 are here and may go.
//
// Equal times keep the order of the file. A record without a time goes at once.
#pragma once

#include "base/heap.h"
#include "formats/perf/scanner.h"

// Of decompressed or piped records that wait for a round to end. A few kilobytes of zstd can
// otherwise ask for all the memory there is.
#define MAX_BACKLOG_SIZE (MIN(UINT64_C(4) << 30, SIZE_MAX / 4))

struct record {
	const uint8_t *data;
	struct record_header header;
	uint64_t offset;
	bool is_transient; // its bytes last only until the next record is taken
};

// A zeroed order is empty.
struct order {
	struct heap runs; // by the time of each one's next record
	uint64_t run_count;
	uint64_t limit; // records up to this time may go
	uint64_t next_limit, latest_time;
	uint64_t backlog_size;
	struct run *spent; // held for the sake of its last record
};

void order_deinit(struct order *order);
// Takes over the run's reference to its chunk.
void order_add(struct order *order, const struct run *run);
void order_end_round(struct order *order);
// If the backlog is past its limit, lets the records so far go, and says that it did.
bool order_relieve(struct order *order);
// Lets every record go.
void order_end(struct order *order);
void order_retire_run(struct order *order);
// The first byte of `content` that is still to be delivered, or `otherwise`.
const uint8_t *order_lowest_position(const struct order *order, struct bytes content,
				     const uint8_t *otherwise);

// False if no record may go yet.
ALWAYS_INLINE bool order_next(struct order *order, const struct perf_file *file, struct record *ret)
{
	if (!order->runs.count || order->runs.items[0].key > order->limit) {
		order->limit = 0; // stragglers wait for the end of their own round
		return false;
	}
	struct run *run = order->runs.items[0].item;

	ret->data = run->position;
	ret->header = record_header_at(run->position, file->big_endian);
	ret->offset = run->offset;
	ret->is_transient = run->chunk != NULL;
	size_t size = record_size(ret->header);

	if (unlikely(size >= (size_t)(run->end - run->position))) {
		order_retire_run(order);
		return true;
	}
	run->position += size;
	run->offset += run->is_decompressed ? 0 : size;
	__builtin_prefetch(run->position + 512);
	if (run->first_time)
		heap_update_top(&order->runs,
				record_time(file, run->position,
					    record_header_at(run->position, file->big_endian)));
	return true;
}
