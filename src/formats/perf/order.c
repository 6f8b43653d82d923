#include "formats/perf/order.h"

static void run_destroy(struct run *run)
{
	if (run)
		chunk_release(run->chunk);
	free(run);
}

void order_deinit(struct order *order)
{
	vector_each(entry, &order->runs)
		run_destroy(entry->item);
	vector_deinit(&order->runs);
	run_destroy(order->spent);
}

static size_t backlog_share(const struct run *run, bool is_alone_in_chunk)
{
	return sizeof(*run) + (is_alone_in_chunk ? run->chunk->bytes.capacity : 0);
}

void order_add(struct order *order, const struct run *run)
{
	struct run *copy = NEW(struct run);

	*copy = *run;
	if (run->chunk)
		order->backlog_size += backlog_share(run, !run->chunk->waiting_runs++);
	if (run->first_time)
		order->latest_time = order->runs.count ? MAX(order->latest_time, run->last_time)
						       : run->last_time;
	heap_push(&order->runs, (struct heap_entry){ run->first_time, order->run_count++, copy });
}

void order_end_round(struct order *order)
{
	if (!order->runs.count)
		return;
	order->limit = order->next_limit;
	order->next_limit = order->latest_time;
}

bool order_relieve(struct order *order)
{
	if (order->backlog_size <= MAX_BACKLOG_SIZE)
		return false;
	order->limit = order->latest_time;
	return true;
}

void order_end(struct order *order)
{
	order->limit = UINT64_MAX;
}

void order_retire_run(struct order *order)
{
	run_destroy(order->spent);
	order->spent = order->runs.items[0].item;
	heap_pop(&order->runs);
	if (order->spent->chunk)
		order->backlog_size -=
			backlog_share(order->spent, !--order->spent->chunk->waiting_runs);
}

const uint8_t *order_lowest_position(const struct order *order, struct bytes content,
				     const uint8_t *otherwise)
{
	vector_each(entry, &order->runs) {
		const struct run *run = entry->item;

		if ((uintptr_t)run->position - (uintptr_t)content.data < content.size)
			otherwise = MIN(otherwise, run->position);
	}
	return otherwise;
}
