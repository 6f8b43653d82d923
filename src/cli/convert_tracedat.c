// convert --to tracedat
#include "cli/convert.h"
#include "formats/tracedat/writer.h"

static struct error *create_sink(const struct conversion *conversion, struct sink **ret)
{
	const struct catalog *catalog = session_catalog(conversion->session);
	const struct trace *trace = catalog->traces.items[0];

	if (catalog->traces.count > 1)
		return error_usage("a trace.dat describes one kernel; convert one input at a time");
	return tracedat_writer_create(trace, conversion->big_endian, conversion->output, ret);
}

const struct convert_target tracedat_target = {
	.name = "tracedat",
	.suffixes = ".dat",
	.takes_byte_order = true,
	.create_sink = create_sink,
};
