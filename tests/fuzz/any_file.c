// One file of any format, through every text view: perf.data with its tracing data, packs and
// stack dumps, trace.dat and RTEMS. Its seeds decide which of those a run explores.
#include <stdio.h>
#include <sys/mman.h>
#include <unistd.h>

#include "pipeline/session.h"
#include "views/perf_file/perf_file.h"
#include "views/perf_file/stat.h"
#include "views/script/columns.h"
#include "views/script/script.h"

#define VIEW_COUNT 4

static struct sink *create_sink(size_t view, const struct catalog *catalog, struct output *output)
{
	static struct field_choice fields;
	static const struct script_options options = { .stack = { DEFAULT_MAX_STACK, true }, .fields = &fields, .shown_records = ~0U };
	const struct perf_file *file = perf_file_of(catalog->traces.items[0]);
	AUTO_BUFFER text = { 0 };

	error_destroy(field_choice_parse(&fields, "+srcline,+addr,+data_src,+uregs,+brstacksym,+misc,+tod"));
	if (view == 0)
		return perf_text_sink_create(&options, catalog, output);
	if (view == 1)
		return json_sink_create(&options, catalog, output);
	if (!file)
		return view == 2 ? ftrace_text_sink_create(&options, catalog, output)
				 : babeltrace_text_sink_create(&options, catalog, output);
	header_print(&text, file, true);
	return view == 2 && perf_file_has_counts(file) ? stat_sink_create(file, stat_print_report, output)
						       : record_stats_sink_create(catalog, true, output);
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size);

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
	int descriptor = memfd_create("trace", 0);
	AUTO_FREE char *path = format_string("/proc/self/fd/%d", descriptor);
	// The symbol folders are empty, so that a run depends on nothing but its input.
	struct session_options options = { .inputs = &(struct session_input){ .path = path },
					   .input_count = 1,
					   .symbols = { .symfs = TEST_DATA "/perf", .buildid_dir = TEST_DATA "/perf" },
					   .thread_count = 1 };
	AUTO_SESSION *session = NULL;
	AUTO_OUTPUT output = { 0 };

	if (write_fully(descriptor, (struct bytes){ data, size }, path) || output_open(&output, "/dev/null", false))
		abort();
	struct error *error = session_open(&options, &session);

	if (!error) {
		struct sink *sink = create_sink(hash_bytes((struct bytes){ data, size }) % VIEW_COUNT, session_catalog(session), &output);

		error = session_run(session, sink);
		sink->destroy(sink);
	}
	error_destroy(error);
	close(descriptor);
	return 0;
}
