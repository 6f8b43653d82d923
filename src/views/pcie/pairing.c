#include "views/pcie/pairing.h"

// With 4DW entries: all that goes out, and the completions that come back for it.
#define DIRECTION_ROUND_TRIP 3

void pairing_deinit(struct pairing *pairing)
{
	table_each(struct transaction, transaction, &pairing->by_tag)
		vector_deinit(&transaction->completion_rows);
	vector_deinit(&pairing->lone_completion.completion_rows);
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

	if (!is_covered && !pairing->was_answered[tlp_requester(&transaction->request)])
		ending = ENDED_NOT_TRACED;
	end(pairing, transaction, ending);
}

ALWAYS_INLINE void start(struct pairing *pairing, struct transaction *transaction,
			 const struct ptt_entry *entry, uint64_t row)
{
	if (pairing->on_start)
		pairing->on_start(pairing);
	transaction->is_open = true;
	transaction->number = pairing->started_count++;
	transaction->row = row;
	transaction->start = pairing->clock.now;
	transaction->request = entry->tlp;
	transaction->request_time = entry->time;
	transaction->problems = 0;
	transaction->completion_count = transaction->bytes = 0;
	transaction->completion_rows.count = 0;
}

ALWAYS_INLINE uint64_t key_of(const struct tlp *tlp)
{
	return tlp_requester(tlp) << TLP_TAG_BITS | tlp_tag(tlp);
}

ALWAYS_INLINE void add_request(struct pairing *pairing, const struct ptt_entry *entry, uint64_t row)
{
	struct transaction *transaction = table_get(&pairing->by_tag, key_of(&entry->tlp));

	if (unlikely(!transaction)) {
		transaction = ARENA_NEW(&pairing->arena, struct transaction);
		table_put(&pairing->by_tag, key_of(&entry->tlp), transaction);
	}
	if (transaction->is_open)
		end_unanswered(pairing, transaction, ENDED_TAG_REUSED);
	start(pairing, transaction, entry, row);
}

ALWAYS_INLINE void add_completion(struct pairing *pairing, const struct ptt_entry *entry,
				  uint64_t row)
{
	const struct tlp *tlp = &entry->tlp;
	struct transaction *transaction = table_get(&pairing->by_tag, key_of(tlp));
	bool has_request = transaction && transaction->is_open;

	if (!has_request) {
		transaction = &pairing->lone_completion;
		start(pairing, transaction, entry, row);
	}
	transaction->completion = *tlp;
	transaction->completion_time = entry->time;
	transaction->problems |= tlp_problems(tlp);
	transaction->completion_count++;
	transaction->bytes += tlp_completed_bytes(tlp);
	if (pairing->keeps_rows)
		vector_push(&transaction->completion_rows, row);
	if (!has_request) {
		end(pairing, transaction, ENDED_NO_REQUEST);
		return;
	}
	pairing->was_answered[tlp_requester(tlp)] = true;
	if (tlp_is_last_completion(tlp))
		end(pairing, transaction, ENDED_COMPLETED);
}

size_t pairing_add_piece(struct pairing *pairing, const struct ptt_piece *piece)
{
	struct ptt_walk walk = ptt_walk_over(piece);
	struct ptt_entry entry;

	pairing->setup = piece->setup;
	pairing->row_count = piece->first_row + walk.count;
	while (ptt_walk_next(&walk, &entry)) {
		ptt_clock_advance(&pairing->clock, &entry);
		if (tlp_is(&entry.tlp, TLP_COMPLETION))
			add_completion(pairing, &entry, ptt_walk_place(&walk, piece).row);
		else if (tlp_is(&entry.tlp, TLP_NON_POSTED))
			add_request(pairing, &entry, ptt_walk_place(&walk, piece).row);
	}
	return walk.unmarked_count;
}

static int compare_numbers(const void *a, const void *b)
{
	const struct transaction *const *first = a, *const *second = b;

	return COMPARE((*first)->number, (*second)->number);
}

void pairing_finish(struct pairing *pairing)
{
	VECTOR(struct transaction *) open = { 0 };

	table_each(struct transaction, transaction, &pairing->by_tag)
		if (transaction->is_open)
			vector_push(&open, transaction);
	vector_sort(&open, compare_numbers);
	vector_each(transaction, &open)
		end_unanswered(pairing, *transaction, ENDED_TRACE_ENDED);
	vector_deinit(&open);
}

bool transaction_passes(const struct transaction *transaction, enum ending ending,
			const struct packet_filter *filter)
{
	bool has_failed = ending == ENDED_TAG_REUSED || ending == ENDED_TRACE_ENDED ||
			  transaction->problems || tlp_problems(&transaction->request);

	return packet_filter_accepts_pair(
		filter, &transaction->request,
		transaction->completion_count ? &transaction->completion : NULL, has_failed);
}
