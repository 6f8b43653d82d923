// Eight bytes of settings and then PTT data, through the dump and every view.
#include "event/trace.h"
#include "formats/pcie/ptt.h"
#include "formats/pcie/ptt_piece.h"
#include "views/pcie/pcie.h"

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size);

static void run_view(struct sink *sink, struct worker *worker, const struct batch *batch)
{
	sink->process(sink, worker, batch);
	error_destroy(sink->commit(sink, worker, batch));
	error_destroy(sink->finish(sink, worker));
	sink->destroy(sink);
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
	static struct batch batch;
	struct catalog catalog = { 0 };
	struct worker worker = { 0 };

	if (size < 8)
		return 0;
	struct trace *trace = trace_create(&catalog, "fuzz", "perf.data");
	struct aux_piece aux = { .type = AUX_TYPE_PTT,
				 .config = load_u64(data, false),
				 .chunk_size = size - 8,
				 .data = { data + 8, size - 8 } };
	// The unit's filter has no effect on decoding, so its bits choose the options.
	struct pcie_options options = { .csv = data[0] & 1,
					.filter.errors_only = data[0] & 2,
					.clock = { .reading = data[1] % 3,
						   .tick_ns = data[0] >> 2 },
					.range_count = 3 };

	batch.count = 0;
	struct event *event = batch_add(&batch, trace_new_class(trace, EVENT_AUX, "aux"));

	event->aux = &aux;
	struct ptt_piece piece = ptt_piece_from(event);

	event->aux = &piece.aux;
	ptt_dump_piece(event, &worker.out);
	run_view(pcie_list_create(&options, NULL), &worker, &batch);
	run_view(pcie_transactions_create(&options, NULL), &worker, &batch);
	run_view(pcie_stats_create(&options, NULL), &worker, &batch);
	buffer_deinit(&worker.out);
	arena_deinit(&worker.scratch);
	catalog_deinit(&catalog);
	return 0;
}
