#include "pipeline/formats.h"

#include "base/compression.h"
#include "formats/ctf/reader.h"
#include "formats/perf/reader.h"
#include "formats/rtems/reader.h"
#include "formats/tracedat/tracedat.h"

// RTEMS is last, because its console logs are recognised by a search.
static const struct format *const formats[] = {
	&perf_format,
#if FULL_EDITION
	&tracedat_format,
	&ctf_format,
	&rtems_format,
#endif
};

static const struct format *format_of(const struct input *input)
{
	for (size_t i = 0; i < ARRAY_LENGTH(formats); i++)
		if (formats[i]->recognise(input))
			return formats[i];
	return NULL;
}

// The program that would unpack the input; NULL if it is not compressed.
static const char *decompressor_of(const struct input *input)
{
	static const char *const magics[][2] = { { GZIP_MAGIC, "zcat" },
						 { ZSTD_MAGIC, "zstdcat" },
						 { XZ_MAGIC, "xzcat" } };

	for (size_t i = 0; i < ARRAY_LENGTH(magics); i++)
		if (text_starts_with(bytes_as_text(input->content), text_of(magics[i][0])))
			return magics[i][1];
	return NULL;
}

struct error *source_open(struct input *input, const struct source_options *options,
			  struct source **ret)
{
	// perf.data is the one format that can be read as it arrives.
	if (!perf_format.recognise(input))
		TRY(input_load(input));
	const struct format *format = format_of(input);

	if (format)
		return format->open(input, options, ret);
	if (input->kind != INPUT_DIRECTORY && !input->content.size)
		return error_failed("%s: is empty, so there is no trace to read", input->path);
	if (decompressor_of(input))
		return error_failed("%s: is compressed; pipe it through %s, and give -i -",
				    input->path, decompressor_of(input));
	return error_failed(
		FULL_EDITION
			? "%s: not a trace; expected perf.data, trace.dat, a CTF folder or RTEMS records"
			: "%s: not a perf.data, which is all that this small build reads",
		input->path);
}
