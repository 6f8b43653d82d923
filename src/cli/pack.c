// `pack`: copies a recording, and appends what naming and unwinding its samples takes.
#include <fcntl.h>
#include <inttypes.h>
#include <sys/stat.h>
#include <unistd.h>

#include "cli/commands.h"
#include "cli/convert.h"
#include "formats/perf/file.h"
#include "symbols/pack.h"
#include "views/pack_visitor.h"

#define COPY_SIZE ((size_t)8 << 20)

static const char *output_path;
static bool with_lines;

static const struct option_spec pack_options[] = {
	{ 'o', "output", "FILE", "Where to write; - is standard output", .string = &output_path },
	{ 0, "lines", NULL, "Include the source file and line of each address that was hit",
	  .flag = &with_lines },
	{ 0 },
};

static struct error *append_pack(struct session *session, struct output *output)
{
	struct modules *modules = session_modules(session, 0);
	struct pack_summary summary;

	pack_begin(modules);
	TRY(cli_run(session, pack_visitor_create(with_lines)));
	TRY(pack_write(modules, with_lines, output, &summary));
	cli_message("packed the symbols of %zu of the %zu binaries that were hit, in %" PRIu64
		    " KiB",
		    summary.module_count, summary.module_count + summary.missing_count,
		    align_up(summary.size, 1024) / 1024);
	return NULL;
}

// `path` is the file that `output` has written so far.
static struct error *append_own_pack(const char *path, struct output *output)
{
	struct session_options given = cli_session_options;
	const struct session_input input = { .path = path };
	struct session *session = NULL;

	cli_session_options.inputs = &input;
	cli_session_options.input_count = 1;
	struct error *error = cli_open(&session);

	if (!error)
		error = append_pack(session, output);
	session_close(session);
	cli_session_options = given;
	return error;
}

struct error *pack_in_place(const char *path)
{
	struct output output = { .path = (char *)path,
				 .descriptor = open(path, O_WRONLY | O_APPEND | O_CLOEXEC) };

	if (output.descriptor < 0)
		return error_from_errno("%s: cannot add a pack to it", path);
	struct error *error = append_own_pack(path, &output);

	if (close(output.descriptor) && !error)
		return error_of_write(path);
	return error;
}

// Without the pack that it may have already.
static struct error *copy_recording(const struct trace *trace, struct output *output)
{
	AUTO_INPUT input;

	TRY(input_open_file(&input, trace->path));
	struct bytes recording =
		bytes_slice(input.content, 0, input.content.size - trace->pack.size);

	for (size_t done = 0; done < recording.size; done += COPY_SIZE) {
		struct bytes part = bytes_slice(recording, done, COPY_SIZE);

		TRY(output_write(output, part));
		input_release(&input, part);
	}
	return NULL;
}

// Only the file form has a header that tells perf where its records end.
static struct error *pack_as_file_form(struct session *session, struct output *output)
{
	const struct trace *trace = session_catalog(session)->traces.items[0];
	struct stat original;
	struct sink *sink;

	if (!output->partial_path)
		return error_usage(
			"%s: has to be rewritten as one file, so -o must name a regular file",
			trace->path);
	TRY(perf_target.create_sink(&(struct conversion){ session, output, trace->big_endian },
				    &sink));
	TRY(cli_run(session, sink));
	// Files that have changed since the recording was made are not the recorded ones.
	if (!stat(trace->path, &original) && !S_ISFIFO(original.st_mode))
		futimens(output->descriptor,
			 (struct timespec[]){ original.st_atim, original.st_mtim });
	lseek(output->descriptor, 0, SEEK_END);
	return append_own_pack(output->partial_path, output);
}

static struct error *run(char **operands UNUSED)
{
	AUTO_SESSION *session = NULL;
	struct output *output;
	struct stat status;

	if (!output_path)
		return error_usage("name the output with -o FILE");
	if (cli_session_options.input_count > 1)
		return error_usage("a pack holds one recording; give -i once");
	TRY(cli_refuse_time_offset("pack"));
	TRY(terminal_refuse_binary(output_path));
	TRY(cli_open(&session));
	const struct trace *trace = session_catalog(session)->traces.items[0];
	const struct perf_file *file = perf_file_of(trace);

	if (!file)
		return error_failed("%s: is %s, and only perf.data can be packed", trace->path,
				    trace->format);
	TRY(cli_create_output(output_path, NULL, &output));
	if (file->is_pipe || file->is_unfinished || !strcmp(trace->path, "-") ||
	    stat(trace->path, &status) || !S_ISREG(status.st_mode))
		return pack_as_file_form(session, output);
	TRY(copy_recording(trace, output));
	return append_pack(session, output);
}

const struct command pack_command = {
	.name = "pack",
	.summary = "Put a recording and its symbols in one file that any machine can read",
	.examples = "crosstrace pack -i perf.data -o packed.data\n"
		    "crosstrace pack -i perf.data -o packed.data --lines\n"
		    "crosstrace pack -o packed.data --symfs root --kallsyms kallsyms\n",
	.options = { pack_options, input_options, symbol_options },
	.run = run,
};
