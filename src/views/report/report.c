// The sink: tallies the samples, and at the end prints a section for each event.
#include <inttypes.h>

#include "base/side_by_side.h"
#include "formats/perf/reader.h"
#include "views/report/table.h"

struct report {
	struct sink sink;
	struct catalog *catalog;
	struct layout layout;
	struct filter *filter;
	struct tallies tallies;
};

static struct report *report_of(struct sink *sink)
{
	return CONTAINER_OF(sink, struct report, sink);
}

static void process(struct sink *sink, struct worker *worker, const struct batch *batch)
{
	tallies_process(&report_of(sink)->tallies, worker, batch);
}

static struct error *commit(struct sink *sink, struct worker *worker,
			    const struct batch *batch UNUSED)
{
	tallies_commit(&report_of(sink)->tallies, worker);
	return NULL;
}

static void print_preamble(const struct report *report, struct buffer *out)
{
	const struct layout *layout = &report->layout;
	uint64_t lost = report->tallies.lost_events;

	vector_each(trace, &report->catalog->traces)
		lost += (*trace)->lost_samples;
	if (!layout->options->header_was_printed && is_perf_data(report->catalog->traces.items[0]))
		buffer_string(out, "# To display the perf.data header info, please use "
				   "--header/--header-only options.\n#\n");
	vector_each(column, &layout->columns) {
		const char *value = layout_only_value(layout, *column);

		if (value)
			buffer_printf(out, "# %s: %s\n", (*column)->key->name, value);
	}
	buffer_printf(out, "#\n# Total Lost Samples: %" PRIu64 "\n#\n", lost);
}

struct drawing {
	const struct tallies *tallies;
	struct resolver *resolver;
	struct rows rows;
	struct graph_printer *graphs; // made for the first section
};

static void *sort_rows(void *rows)
{
	rows_sort(rows);
	return NULL;
}

static void *prepare_graphs(void *argument)
{
	struct drawing *drawing = argument;

	if (!drawing->graphs)
		drawing->graphs = graph_printer_create(drawing->tallies, drawing->resolver);
	rows_gather_stacks(&drawing->rows, drawing->tallies);
	return NULL;
}

static struct error *print_sections(struct report *report, struct worker *worker)
{
	struct drawing drawing = { &report->tallies, .resolver = worker->resolver };
	struct rows *rows = &drawing.rows;
	struct sections sections;
	struct error *error = NULL;

	sections_init(&sections, &report->tallies, report->catalog);
	for (size_t i = 0; i < sections.count && !error; i++) {
		rows_init(rows, &sections.items[i], &report->tallies, worker->resolver);
		unsigned thread_count = rows->shown.count < LEAST_SHARED_ROWS
						? 1
						: report->tallies.table.worker_count;

		run_side_by_side((struct side_job){ sort_rows, rows },
				 (struct side_job){ prepare_graphs, &drawing }, thread_count);
		error = print_section(rows, drawing.graphs, thread_count, &worker->out,
				      report->sink.output);
		rows_deinit(rows);
	}
	if (drawing.graphs)
		graph_printer_destroy(drawing.graphs);
	sections_deinit(&sections);
	return error;
}

static struct error *finish(struct sink *sink, struct worker *worker)
{
	struct report *report = report_of(sink);
	bool quiet = report->layout.options->quiet;

	if (!report->tallies.list.count) {
		diagnose(&report->catalog->diagnostics, "%s has no samples to report",
			 report->catalog->traces.items[0]->path);
		return NULL;
	}
	if (!quiet)
		print_preamble(report, &worker->out);
	stack_table_finish(&report->tallies.table);
	TRY(print_sections(report, worker));
	if (!quiet)
		buffer_string(
			&worker->out,
			"#\n# (Tip: 'crosstrace convert -o flame.svg' draws a flame graph)\n#\n");
	branch_statistics_print(&report->tallies.branches, &worker->out);
	return output_flush(sink->output, &worker->out);
}

static void destroy(struct sink *sink)
{
	struct report *report = report_of(sink);

	tallies_deinit(&report->tallies);
	filter_destroy(report->filter);
	layout_deinit(&report->layout);
	free(report);
}

struct error *report_sink_create(const struct report_options *options, struct catalog *catalog,
				 struct output *output, struct sink **ret)
{
	struct report *report = NEW(struct report);
	struct error *error = layout_init(&report->layout, options, catalog);

	if (!error)
		error = filter_create(&options->shown, catalog, &report->filter);
	tallies_init(&report->tallies, &report->layout, report->filter);
	report->catalog = catalog;
	report->sink = (struct sink){
		.kinds = TALLIED_KINDS,
		.output = output,
		.process = process,
		.commit = commit,
		.finish = finish,
		.destroy = destroy,
	};
	if (error)
		destroy(&report->sink);
	else
		*ret = &report->sink;
	return error;
}
