// `crosstrace convert --to perf`
#include "cli/compression_level.h"
#include "cli/convert.h"
#include "formats/perf/write_sink.h"

static struct perf_sink_options options;
static bool wants_pipe;

static struct error *set_compression(const char *argument)
{
	return parse_compression_level(argument, &options.writer.compression_level);
}

static struct error *set_release(const char *argument)
{
	return error_within(perf_release_find(argument, &options.release), "--for-perf %s",
			    argument);
}

static const struct option_spec perf_options[] = {
	{ 'z', "compression-level", "[LEVEL]", "perf: compress with zstd, at a level from 1 to 22",
	  .parse = set_compression },
	{ 0, "pipe", NULL, "perf: write the pipe form, as -o - does", .flag = &wants_pipe },
	{ 0, "for-perf", "VERSION", "perf: leave out what that release cannot read, such as 4.19",
	  .parse = set_release },
	{ 0 },
};

static struct error *create_sink(const struct conversion *conversion, struct sink **ret)
{
	const struct catalog *catalog = session_catalog(conversion->session);
	const struct trace *trace = catalog->traces.items[0];

	if (catalog->traces.count > 1)
		return error_usage(
			"--to perf: takes one input; to merge traces, convert them to CTF");
	TRY(cli_refuse_time_offset("--to perf"));
	options.writer.output = conversion->output;
	options.writer.big_endian = conversion->big_endian;
	options.writer.is_pipe = wants_pipe || perf_output_is_pipe(conversion->output);
	return perf_sink_create(trace, &options, ret);
}

const struct convert_target perf_target = {
	.name = "perf",
	.suffixes = ".data",
	.takes_byte_order = true,
	.options = perf_options,
	.create_sink = create_sink,
};
