// What `pcie stats` counts. Each packet counts for its requester, so the data that a device reads
// is that device's traffic and not the root port's.
#pragma once

#include "formats/pcie/ptt_piece.h"
#include "views/latencies.h"
#include "views/pcie/pairing.h"
#include "views/pcie/tally.h"

#define RANGE_MIN_SHIFT 12 // no request may cross a 4 KiB boundary
#define SIZE_CLASS_COUNT 12

struct kind_traffic {
	uint64_t bytes;
	uint64_t packets_by_size[SIZE_CLASS_COUNT];
};

struct device_traffic {
	unsigned id;
	struct kind_traffic *kinds[TLP_KIND_COUNT];
	uint64_t problems[TLP_PROBLEM_COUNT];
	struct tally pages; // of memory requests

	uint64_t endings[ENDING_COUNT];
	struct latencies latencies; // in ticks
};

// A zeroed one is empty.
struct traffic {
	struct device_traffic *by_id[DEVICE_ID_COUNT];
	VECTOR(struct device_traffic *) devices;
	uint64_t undefined_count;
	struct arena arena;
};

void traffic_deinit(struct traffic *traffic);
void traffic_add_piece(struct traffic *traffic, const struct ptt_piece *piece,
		       const struct packet_filter *filter);
// `latency` is NULL if it is not known.
void traffic_add_transaction(struct traffic *traffic, const struct transaction *transaction,
			     enum ending ending, const uint64_t *latency);
void traffic_merge(struct traffic *into, const struct traffic *from);

// The most bytes that a packet of this class has: 0, 4, 8, 16 ... 4096.
static inline unsigned size_class_limit(unsigned size_class)
{
	return size_class ? 2U << size_class : 0;
}

// "01:00.0"
void device_print_id(struct buffer *out, const struct device_traffic *device);
uint64_t kind_packets(const struct kind_traffic *kind);
// The data that crossed the link in the device's packets.
uint64_t device_payload(const struct device_traffic *device);
