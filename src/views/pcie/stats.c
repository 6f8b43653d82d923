// `pcie stats`: workers count packets apart, while transactions are paired in order.
#include "event/per_worker.h"
#include "views/pcie/stats_text.h"
#include "views/pcie/view.h"

struct stats {
	struct pcie_view view;
	struct pairing pairing;
	char *event_name;
	PER_WORKER(struct traffic) by_worker;
	// Where ended transactions go: the pairing worker's own counts, which its cache holds.
	struct traffic *current;
	struct traffic total;
};

static struct stats *stats_of(struct pcie_view *view)
{
	return CONTAINER_OF(view, struct stats, view);
}

static void count_packets(struct pcie_view *view, struct worker *worker,
			  const struct ptt_piece *piece)
{
	traffic_add_piece(per_worker_get(&stats_of(view)->by_worker, worker), piece,
			  &view->options->filter);
}

static void count_transaction(struct pairing *pairing, const struct transaction *transaction,
			      enum ending ending)
{
	struct stats *stats = CONTAINER_OF(pairing, struct stats, pairing);
	uint64_t latency = pairing->clock.now - transaction->start;
	bool has_latency = transaction_has_latency(pairing, ending);

	if (!transaction->details ||
	    transaction_passes(transaction->details, ending, &stats->view.options->filter))
		traffic_add_transaction(stats->current, transaction, ending,
					has_latency ? &latency : NULL);
}

static void pair(struct pcie_view *view, struct worker *worker, const struct ptt_piece *piece)
{
	struct stats *stats = stats_of(view);

	if (!stats->event_name)
		stats->event_name = copy_string(piece->aux.pmu ? piece->aux.pmu : "");
	stats->current = per_worker_get(&stats->by_worker, worker);
	ptt_piece_report_damage(piece, pairing_add_piece(&stats->pairing, piece));
}

static int compare_payloads(const void *a, const void *b)
{
	const struct device_traffic *const *first = a, *const *second = b;
	uint64_t first_bytes = device_payload(*first), second_bytes = device_payload(*second);

	return first_bytes != second_bytes ? COMPARE(second_bytes, first_bytes)
					   : COMPARE((*first)->id, (*second)->id);
}

static void finish(struct pcie_view *view, struct worker *worker)
{
	struct stats *stats = stats_of(view);

	pairing_finish(&stats->pairing);
	for (size_t i = 0; i < MAX_WORKERS; i++)
		if (stats->by_worker.items[i])
			traffic_merge(&stats->total, stats->by_worker.items[i]);
	vector_sort(&stats->total.devices, compare_payloads);
	if (view->options->csv) {
		print_traffic_csv(&worker->out, &stats->total, view->options);
		return;
	}
	print_ptt_setup(&worker->out, stats->event_name, stats->pairing.setup);
	print_traffic(&worker->out, &stats->total, view->options);
}

static void deinit(struct pcie_view *view)
{
	struct stats *stats = stats_of(view);

	per_worker_deinit(&stats->by_worker, traffic_deinit);
	traffic_deinit(&stats->total);
	pairing_deinit(&stats->pairing);
	free(stats->event_name);
}

struct sink *pcie_stats_create(const struct pcie_options *options, struct output *output)
{
	static const struct pcie_methods methods = {
		.process = count_packets, .commit = pair, .finish = finish, .deinit = deinit
	};
	struct stats *stats = pcie_view_create(sizeof(*stats), &methods, options, output);

	stats->pairing.clock = options->clock;
	stats->pairing.on_end = count_transaction;
	stats->pairing.keeps_details = !packet_filter_is_empty(&options->filter);
	return &stats->view.sink;
}
