#include "views/pcie/pairing.h"

// With 4DW entries: all that goes out, and the completions that come back for it.
#define DIRECTION_ROUND_TRIP 3

static void deinit_transaction(struct transaction *transaction)
{
	if (transaction->details)
		vector_deinit(&transaction->details->completion_rows);
}

void pairing_deinit(struct pairing *pairing)
{
	table_each(struct transaction, transaction, &pairing->by_tag)
		deinit_transaction(transaction);
	deinit_transaction(&pairing->lone_completion);
	table_deinit(&pairing->by_tag);
	arena_deinit(&pairing->arena);
}

ALWAYS_INLINE void end(struct pairing *pairing, struct transaction *transaction, enum ending ending)
{
	transaction->is_open = false;
	pairing->on_end(pairing, transaction, ending);
}

static void end_unanswered(struct pairing *pairing, struct transaction *transaction,
			   enum ending ending)
{
	struct ptt_setup setup = pairing->setup;
	bool is_covered = !setup.is_8dw && setup.direction == DIRECTION_ROUND_TRIP &&
			  (setup.traffic & PTT_COMPLETIONS);

	if (!is_covered && !pairing->was_answered[transaction_requester(transaction)])
		ending = ENDED_NOT_TRACED;
	end(pairing, transaction, ending);
}

static void start_details(struct pairing *pairing, struct transaction *transaction,
			  struct ptt_entry entry, uint64_t row)
{
	if (!transaction->details)
		transaction->details = ARENA_NEW(&pairing->arena, struct transaction_details);
	struct transaction_details *details = transaction->details;

	if (pairing->on_start)
		pairing->on_start(pairing);
	details->number = pairing->started_count++;
	details->row = row;
	details->request = entry.tlp;
	details->request_time = entry.time;
	details->problems = tlp_problems(&entry.tlp);
	details->bytes = details->completion_rows.count = 0;
}

static void add_completion_details(const struct pairing *pairing, struct transaction *transaction,
				   struct ptt_entry entry, uint64_t row)
{
	struct transaction_details *details = transaction->details;

	details->latency = pairing->clock.now - transaction->start;
	details->completion = entry.tlp;
	details->completion_time = entry.time;
	details->problems |= tlp_problems(&entry.tlp);
	details->bytes += tlp_completed_bytes(&entry.tlp);
	vector_push(&details->completion_rows, row);
}

ALWAYS_INLINE void start(struct pairing *pairing, struct transaction *transaction,
			 const struct ptt_entry *entry, uint64_t row, bool in_detail)
{
	transaction->is_open = true;
	transaction->start = pairing->clock.now;
	if (in_detail)
		start_details(pairing, transaction, *entry, row);
}

ALWAYS_INLINE uint32_t key_of(const struct tlp *tlp)
{
	return tlp_requester(tlp) << TLP_TAG_BITS | tlp_tag(tlp);
}

// The latest transaction with this requester and tag, or NULL.
ALWAYS_INLINE struct transaction *find(struct pairing *pairing, const struct tlp *tlp)
{
	uint32_t start = tlp_requester(tlp) * UINT32_C(0x9e3779b1) >> (32 - PAIRING_CACHE_BITS);
	struct transaction **cached = &pairing->recent[start ^ tlp_tag(tlp)];

	if (unlikely(!*cached || (*cached)->key != key_of(tlp)))
		*cached = table_get(&pairing->by_tag, key_of(tlp));
	return *cached;
}

ALWAYS_INLINE void add_request(struct pairing *pairing, const struct ptt_entry *entry, uint64_t row,
			       bool in_detail)
{
	struct transaction *transaction = find(pairing, &entry->tlp);

	if (unlikely(!transaction)) {
		transaction = ARENA_NEW(&pairing->arena, struct transaction);
		transaction->key = key_of(&entry->tlp);
		table_put(&pairing->by_tag, transaction->key, transaction);
	}
	if (transaction->is_open)
		end_unanswered(pairing, transaction, ENDED_TAG_REUSED);
	start(pairing, transaction, entry, row, in_detail);
}

ALWAYS_INLINE void add_completion(struct pairing *pairing, const struct ptt_entry *entry,
				  uint64_t row, bool in_detail)
{
	const struct tlp *tlp = &entry->tlp;
	struct transaction *transaction = find(pairing, tlp);
	bool has_request = transaction && transaction->is_open;

	if (!has_request) {
		transaction = &pairing->lone_completion;
		transaction->key = key_of(tlp);
		start(pairing, transaction, entry, row, in_detail);
	}
	if (in_detail)
		add_completion_details(pairing, transaction, *entry, row);
	if (!has_request) {
		end(pairing, transaction, ENDED_NO_REQUEST);
		return;
	}
	pairing->was_answered[tlp_requester(tlp)] = true;
	if (tlp_is_last_completion(tlp))
		end(pairing, transaction, ENDED_COMPLETED);
}

ALWAYS_INLINE void add_packets(struct ptt_walk *walk, struct pairing *pairing, uint64_t first_row,
			       bool in_detail)
{
	struct ptt_entry entry;

	while (ptt_walk_next(walk, &entry)) {
		ptt_clock_advance(&pairing->clock, &entry);
		if (tlp_is(&entry.tlp, TLP_COMPLETION))
			add_completion(pairing, &entry, first_row + walk->next - 1, in_detail);
		else if (tlp_is(&entry.tlp, TLP_NON_POSTED))
			add_request(pairing, &entry, first_row + walk->next - 1, in_detail);
	}
}

size_t pairing_add_piece(struct pairing *pairing, const struct ptt_piece *piece)
{
	struct ptt_walk walk = ptt_walk_over(piece);

	pairing->setup = piece->setup;
	pairing->row_count = piece->first_row + walk.count;
	if (pairing->keeps_details)
		add_packets(&walk, pairing, piece->first_row, true);
	else
		PTT_SPECIALISED(walk, add_packets(&walk, pairing, piece->first_row, false));
	return walk.unmarked_count;
}

static int compare_numbers(const void *a, const void *b)
{
	const struct transaction *const *first = a, *const *second = b;

	return COMPARE((*first)->details->number, (*second)->details->number);
}

void pairing_finish(struct pairing *pairing)
{
	VECTOR(struct transaction *) open = { 0 };

	table_each(struct transaction, transaction, &pairing->by_tag)
		if (transaction->is_open)
			vector_push(&open, transaction);
	if (pairing->keeps_details)
		vector_sort(&open, compare_numbers);
	vector_each(transaction, &open)
		end_unanswered(pairing, *transaction, ENDED_TRACE_ENDED);
	vector_deinit(&open);
}

bool transaction_passes(const struct transaction_details *transaction, enum ending ending,
			const struct packet_filter *filter)
{
	bool has_failed =
		ending == ENDED_TAG_REUSED || ending == ENDED_TRACE_ENDED || transaction->problems;

	return packet_filter_accepts_pair(
		filter, &transaction->request,
		transaction->completion_rows.count ? &transaction->completion : NULL, has_failed);
}
