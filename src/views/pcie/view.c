#include "views/pcie/view.h"

static struct pcie_view *view_of(struct sink *sink)
{
	return CONTAINER_OF(sink, struct pcie_view, sink);
}

static void process(struct sink *sink, struct worker *worker, const struct batch *batch)
{
	struct pcie_view *view = view_of(sink);

	batch_each(event, batch) {
		if (!event_is_ptt(event))
			continue;
		const struct ptt_piece *piece = ptt_piece_of(event);

		if (!piece->chunk && !piece->aux.position && view->methods->print_heading)
			view->methods->print_heading(view, &worker->out);
		if (view->methods->process)
			view->methods->process(view, worker, piece);
	}
}

static struct error *commit(struct sink *sink, struct worker *worker, const struct batch *batch)
{
	struct pcie_view *view = view_of(sink);

	batch_each(event, batch) {
		if (!event_is_ptt(event))
			continue;
		if (view->methods->commit)
			view->methods->commit(view, worker, ptt_piece_of(event));
		view->has_data = true;
	}
	return NULL;
}

static struct error *finish(struct sink *sink, struct worker *worker)
{
	struct pcie_view *view = view_of(sink);

	if (!view->has_data)
		return error_failed("%s has no PTT data; record some with `perf record -e "
				    "hisi_ptt0_2/filter=0x80001,type=7,direction=2/`, or give "
				    "headers in text to `crosstrace pcie decode`",
				    view->options->path);
	if (view->methods->finish)
		view->methods->finish(view, worker);
	return NULL;
}

static void destroy(struct sink *sink)
{
	struct pcie_view *view = view_of(sink);

	if (view->methods->deinit)
		view->methods->deinit(view);
	free(view);
}

void *pcie_view_create(size_t size, const struct pcie_methods *methods,
		       const struct pcie_options *options, struct output *output)
{
	struct pcie_view *view = allocate(1, size);

	view->methods = methods;
	view->options = options;
	view->sink = (struct sink){ .kinds = KIND(EVENT_AUX),
				    .output = output,
				    .process = process,
				    .commit = commit,
				    .finish = finish,
				    .destroy = destroy };
	return view;
}
