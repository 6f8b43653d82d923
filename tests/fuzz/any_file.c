// One file of any format, through one of the views and writers: perf.data with its tracing data,
// packs and stack dumps, trace.dat and RTEMS. Its seeds decide which of those a run explores.
// What follows BINARY_MARK is a second file, which the first knows as "/100".
#include <stdio.h>
#include <sys/mman.h>
#include <unistd.h>

#include "formats/perf/write_sink.h"
#include "formats/tracedat/writer.h"
#include "pipeline/session.h"
#include "views/perf_file/perf_file.h"
#include "views/perf_file/stat.h"
#include "views/profile/writers.h"
#include "views/report/report.h"
#include "views/sched/sched.h"
#include "views/script/columns.h"
#include "views/script/script.h"
#include "views/timeline/trace_event.h"

#define BINARY_MARK "\0BINARY"
#define BINARY_DESCRIPTOR 100
#define TRACE_DESCRIPTOR 101

enum view {
	VIEW_PERF_TEXT,
	VIEW_JSON,
	VIEW_FTRACE_OR_COUNTS,
	VIEW_BABELTRACE_OR_RECORDS,
	VIEW_REPORT,
	VIEW_LATENCY,
	VIEW_TIMEHIST,
	VIEW_TRACE_EVENT,
	VIEW_PPROF,
	VIEW_OWN_FORMAT,
	VIEW_COUNT,
};

static struct field_choice fields;
static const struct script_options script = { .stack = { DEFAULT_MAX_STACK, true },
					      .fields = &fields,
					      .shown_records = ~0U };

static struct sink *create_text_sink(enum view view, const struct catalog *catalog,
				     struct output *output)
{
	const struct perf_file *file = perf_file_of(catalog->traces.items[0]);
	AUTO_BUFFER header = { 0 };

	error_destroy(field_choice_parse(&fields,
					 "+srcline,+addr,+data_src,+uregs,+brstacksym,+misc,+tod"));
	if (view == VIEW_PERF_TEXT)
		return perf_text_sink_create(&script, catalog, output);
	if (view == VIEW_JSON)
		return json_sink_create(&script, catalog, output);
	if (!file)
		return view == VIEW_FTRACE_OR_COUNTS
			       ? ftrace_text_sink_create(&script, catalog, output)
			       : babeltrace_text_sink_create(&script, catalog, output);
	header_print(&header, file, true);
	return view == VIEW_FTRACE_OR_COUNTS && perf_file_has_counts(file)
		       ? stat_sink_create(file, stat_print_report, output)
		       : record_stats_sink_create(catalog, true, output);
}

// In the other byte order, which is the harder.
static struct error *create_writer(const struct trace *trace, struct output *output,
				   struct sink **ret)
{
	static struct perf_sink_options options;

	if (!perf_file_of(trace))
		return tracedat_writer_create(trace, !trace->big_endian, output, ret);
	options.writer.output = output;
	options.writer.big_endian = !trace->big_endian;
	options.writer.is_pipe = true;
	return perf_sink_create(trace, &options, ret);
}

static struct error *create_sink(enum view view, struct session *session, struct output *output,
				 struct sink **ret)
{
	static const struct report_options report = REPORT_DEFAULTS;
	static const struct latency_options latency = { .key_count = 1,
							.shows_percentiles = true,
							.shows_histogram = true };
	static const struct timehist_options timehist = {
		true, true, true, true, true, true, true, true, true, DEFAULT_MAX_STACK
	};
	static struct sched_setting sched;
	struct catalog *catalog = session_catalog(session);

	sched = (struct sched_setting){ catalog, NULL, output };
	switch (view) {
	case VIEW_REPORT:
		return report_sink_create(&report, catalog, output, ret);
	case VIEW_OWN_FORMAT:
		return create_writer(catalog->traces.items[0], output, ret);
	case VIEW_LATENCY:
		*ret = latency_sink_create(&sched, &latency);
		break;
	case VIEW_TIMEHIST:
		*ret = timehist_sink_create(&sched, &timehist);
		break;
	case VIEW_TRACE_EVENT:
		*ret = trace_event_sink_create(catalog, NULL, output);
		break;
	case VIEW_PPROF:
		*ret = profile_sink_create(&pprof_writer, &script.stack, NULL, output);
		break;
	default:
		*ret = create_text_sink(view, catalog, output);
	}
	return NULL;
}

static struct error *run_view(enum view view, const char *path, struct output *output)
{
	// These folders hold no other binary, so that a run depends on nothing but its input.
	struct session_options options = { .inputs = &(struct session_input){ .path = path },
					   .input_count = 1,
					   .symbols = { .symfs = "/proc/self/fd",
							.buildid_dir = TEST_DATA "/perf" },
					   .thread_count = 1 };
	AUTO_SESSION *session = NULL;
	struct sink *sink;

	TRY(session_open(&options, &session));
	TRY(create_sink(view, session, output, &sink));
	struct error *error = session_run(session, sink);

	sink->destroy(sink);
	return error;
}

static void open_in_memory(int descriptor, struct bytes content)
{
	int file = memfd_create("input", 0);

	if (write_fully(file, content, "input") || dup2(file, descriptor) < 0)
		abort();
	close(file);
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size);

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
	struct bytes input = { data, size };
	const uint8_t *mark = memmem(data, size, BINARY_MARK, sizeof(BINARY_MARK));
	size_t trace_size = mark ? (size_t)(mark - data) : size;
	AUTO_FREE char *path = format_string("/proc/self/fd/%d", TRACE_DESCRIPTOR);
	AUTO_OUTPUT output = { 0 };

	open_in_memory(TRACE_DESCRIPTOR, bytes_slice(input, 0, trace_size));
	open_in_memory(BINARY_DESCRIPTOR,
		       bytes_slice(input, trace_size + sizeof(BINARY_MARK), SIZE_MAX));
	if (output_open(&output, "/dev/null", false))
		abort();
	error_destroy(run_view((enum view)(hash_bytes(input) % VIEW_COUNT), path, &output));
	return 0;
}
