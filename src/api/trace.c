// Opening a trace, stepping through it and writing it out.
#include "api/handles.h"
#include "base/escape.h"
#include "formats/ctf/constants.h"
#include "formats/ctf/write.h"
#include "formats/perf/write_sink.h"

const char *xt_version(void)
{
	return CROSSTRACE_VERSION;
}

// An xt_error is an error whose message, which may quote a trace, is safe to print.
static struct xt_error *public_error(struct error *error)
{
	struct buffer plain = { 0 };

	if (!error)
		return NULL;
	buffer_plain_lines(&plain, text_of(error->message));
	free(error->message);
	error->message = buffer_terminate(&plain);
	return (struct xt_error *)error;
}

const char *xt_error_message(const struct xt_error *error)
{
	return ((const struct error *)error)->message;
}

void xt_error_free(struct xt_error *error)
{
	error_destroy((struct error *)error);
}

struct xt_error *xt_open(const char *path, const struct xt_options *options, struct xt_trace **ret)
{
	struct xt_options all = XT_OPTIONS_INIT; // a caller built with an older header has fewer

	if (options && !options->size)
		return public_error(error_usage(
			"%s: the options have no size; start them from XT_OPTIONS_INIT", path));
	if (options)
		memcpy(&all, options, MIN(options->size, sizeof(all)));
	struct xt_trace *trace = NEW(struct xt_trace);

	trace->input.path = path;
	struct error *error = session_open(
		&(struct session_options){
			.inputs = &trace->input,
			.input_count = 1,
			.symbols = { .symfs = all.symfs,
				     .kallsyms = all.kallsyms,
				     .vmlinux = all.vmlinux,
				     .buildid_dir = all.buildid_dir },
			.filter.expression = all.filter,
			.on_message = all.on_message,
			.context = all.context,
		},
		&trace->session);

	if (error) {
		free(trace);
		return public_error(error);
	}
	trace->trace = session_source(trace->session, 0)->trace;
	*ret = trace;
	return NULL;
}

void xt_close(struct xt_trace *trace)
{
	if (!trace)
		return;
	session_close(trace->session);
	arena_deinit(&trace->batch.arena);
	free(trace);
}

const char *xt_trace_format(const struct xt_trace *trace)
{
	return trace->trace->format;
}

const char *xt_trace_machine(const struct xt_trace *trace)
{
	return trace->trace->machine;
}

bool xt_trace_is_big_endian(const struct xt_trace *trace)
{
	return trace->trace->big_endian;
}

bool xt_trace_is_damaged(const struct xt_trace *trace)
{
	return atomic_load(&trace->trace->catalog->diagnostics.damage_count);
}

struct xt_error *xt_next(struct xt_trace *trace, const struct xt_event **ret)
{
	*ret = NULL;
	if (trace->next == trace->batch.count) {
		if (trace->is_started && !trace->batch.count)
			return NULL;
		struct error *error =
			session_read(trace->session, KIND(EVENT_SAMPLE), &trace->batch);

		trace->is_started = true;
		trace->next = 0;
		trace->current.worker = session_worker(trace->session);
		if (error)
			trace->batch.count = 0;
		if (!trace->batch.count)
			return public_error(error);
	}
	if (trace->current.worker->scratch.used)
		arena_reset(&trace->current.worker->scratch);
	trace->current.event = &trace->batch.events[trace->next++];
	*ret = &trace->current;
	return NULL;
}

static bool writes_big_endian(const struct xt_trace *trace, unsigned flags)
{
	return flags & (XT_BIG_ENDIAN | XT_LITTLE_ENDIAN) ? flags & XT_BIG_ENDIAN
							  : trace->trace->big_endian;
}

static struct error *start_writing(struct xt_trace *trace, const char *path)
{
	if (trace->is_started)
		return error_usage("%s: events have been read from it; open it again to write it",
				   trace->trace->path);
	return output_refuse_input(path, trace->trace->path);
}

static struct error *run_to(struct xt_trace *trace, struct sink *sink, struct output *output)
{
	struct error *error = session_run(trace->session, sink);

	trace->is_started = true;
	sink->destroy(sink);
	return error ? error : output_finish(output);
}

static struct error *write_perf(struct xt_trace *trace, const char *path, unsigned flags)
{
	struct perf_sink_options options = { 0 };
	AUTO_OUTPUT output = { 0 };
	struct sink *sink;

	TRY(start_writing(trace, path));
	TRY(output_open(&output, path, flags & XT_OVERWRITE));
	options.writer.output = &output;
	options.writer.big_endian = writes_big_endian(trace, flags);
	options.writer.is_pipe = perf_output_is_pipe(&output);
	options.writer.compression_level = flags & XT_COMPRESS ? 1 : 0;
	TRY(perf_sink_create(trace->trace, &options, &sink));
	return run_to(trace, sink, &output);
}

static struct error *write_ctf(struct xt_trace *trace, const char *path, unsigned flags)
{
	struct ctf_write_options options = { flags & XT_CTF_2 ? 2 : 1,
					     writes_big_endian(trace, flags) };
	AUTO_OUTPUT output = { 0 };

	TRY(start_writing(trace, path));
	TRY(output_open_folder(&output, path, flags & XT_OVERWRITE, CTF_METADATA_NAME));
	return run_to(trace, ctf_writer_create(&output, trace->trace->catalog, options), &output);
}

struct xt_error *xt_write_perf(struct xt_trace *trace, const char *path, unsigned flags)
{
	return public_error(write_perf(trace, path, flags));
}

struct xt_error *xt_write_ctf(struct xt_trace *trace, const char *path, unsigned flags)
{
	return public_error(write_ctf(trace, path, flags));
}
