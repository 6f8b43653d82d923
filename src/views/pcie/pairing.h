// Pairs non-posted requests with their completions, by requester and tag.
//
// An entry does not say which way its packet went, and most settings of the unit leave some
// completions out. So a request without one is suspect only if the settings cover all completions,
// or if the trace has shown others to the same requester.
#pragma once

#include "base/table.h"
#include "base/vector.h"
#include "formats/pcie/ptt_piece.h"
#include "formats/pcie/tlp_problems.h"
#include "views/pcie/packet_filter.h"
#include "views/pcie/ptt_clock.h"

#define DEVICE_ID_COUNT (UINT16_MAX + 1)
#define PAIRING_CACHE_BITS 15
#define PAIRING_CACHE_SIZE (1U << PAIRING_CACHE_BITS)

enum ending {
	ENDED_COMPLETED,   // by its last completion, whatever the status
	ENDED_NOT_TRACED,  // the settings may have left its completion out
	ENDED_TAG_REUSED,  // still open when its tag was used again
	ENDED_TRACE_ENDED, // still open at the end
	ENDED_NO_REQUEST,  // a completion alone
	ENDING_COUNT,
};

struct transaction_details {
	uint64_t number; // in the order of their first packets, from 0
	uint64_t row;
	struct tlp request;                     // of a completion alone, that completion
	struct tlp completion;                  // the latest
	uint32_t request_time, completion_time; // raw
	unsigned problems;                      // of all its packets
	uint64_t latency;                       // in ticks, to the latest completion
	uint64_t bytes;                         // that the completions carried
	VECTOR(uint64_t) completion_rows;
};

// Small, so that those of all the tags in use stay in the cache.
struct transaction {
	uint32_t key; // requester and tag
	bool is_open;
	uint64_t start;
	struct transaction_details *details; // if the pairing keeps them
};

static inline unsigned transaction_requester(const struct transaction *transaction)
{
	return transaction->key >> TLP_TAG_BITS;
}

// Zero it, and set the first group of members.
struct pairing {
	struct ptt_clock clock;
	bool keeps_details;
	// The transaction is valid only during the call. Its latency is `clock.now - start`.
	void (*on_end)(struct pairing *pairing, const struct transaction *transaction,
		       enum ending ending);
	// May be NULL.
	void (*on_start)(struct pairing *pairing);

	uint64_t started_count, row_count;
	struct ptt_setup setup;
	struct table by_tag; // each stays when it ends, for the next request with its tag
	struct transaction *recent[PAIRING_CACHE_SIZE]; // spares the table's unpredictable probes
	struct transaction lone_completion;
	struct arena arena;
	bool was_answered[DEVICE_ID_COUNT]; // by requester
};

void pairing_deinit(struct pairing *pairing);
// Takes the pieces of one trace, in order. Returns how many entries lacked their marker.
size_t pairing_add_piece(struct pairing *pairing, const struct ptt_piece *piece);
// Ends what is still open; oldest first, if it keeps details.
void pairing_finish(struct pairing *pairing);

static inline bool transaction_has_latency(const struct pairing *pairing, enum ending ending)
{
	return ending == ENDED_COMPLETED && pairing->clock.reading != TIME_UNKNOWN;
}

bool transaction_passes(const struct transaction_details *transaction, enum ending ending,
			const struct packet_filter *filter);
