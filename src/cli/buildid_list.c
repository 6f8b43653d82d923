#include "base/escape.h"
#include "cli/commands.h"
#include "views/summary.h"

static bool only_hit, only_kernel;

static const struct option_spec options[] = {
	{ 'H', "with-hits", NULL, "Only binaries that samples fell in", .flag = &only_hit },
	{ 'k', "kernel", NULL, "Only the kernel's build id", .flag = &only_kernel },
	{ 0 },
};

static void print_binary(struct buffer *out, const struct build_id *id, struct text path)
{
	if (only_kernel && !text_is(path, "[kernel.kallsyms]") &&
	    !memmem(path.data, path.length, "vmlinux", 7))
		return;
	buffer_hex_bytes(out, (struct bytes){ id->bytes, id->size });
	if (!only_kernel) {
		buffer_repeat(out, ' ', 2 * (BUILD_ID_MAX_SIZE - id->size) + 1);
		buffer_plain(out, path);
	}
	buffer_char(out, '\n');
}

static struct error *print_hit_binaries(struct session *session, struct buffer *out)
{
	struct summary *summary = summary_create(session_catalog(session));
	size_t count;

	// Whether their symbols are at hand is beside the point.
	session_catalog(session)->diagnostics.omits_notes = true;
	struct error *error = cli_run(session, summary_sink_create(summary));
	const struct module_hits *hits = summary_modules(summary, &count);

	for (size_t i = 0; i < count; i++)
		print_binary(out, &hits[i].module->build_id, hits[i].module->path.raw);
	summary_destroy(summary);
	return error;
}

static struct error *run(char **operands UNUSED)
{
	AUTO_SESSION *session = NULL;
	const struct perf_file *file;
	AUTO_BUFFER text = { 0 };

	TRY(cli_open(&session));
	TRY(require_perf_file(session, "buildid-list", &file));
	const struct trace *trace = session_catalog(session)->traces.items[0];

	// Without a table in the header, the ids come with the mappings, if at all.
	if (only_hit || !trace->binaries.count)
		TRY(print_hit_binaries(session, &text));
	else
		vector_each(binary, &trace->binaries)
			print_binary(&text, &binary->build_id, text_of(binary->path));
	return output_flush(cli_stdout(), &text);
}

const struct command buildid_list_command = {
	.name = "buildid-list",
	.summary = "List the build ids of the binaries in a perf.data",
	.examples = "crosstrace buildid-list -i perf.data\n",
	.options = { options, input_options },
	.perf_only = "-m --kernel-maps -v --verbose",
	.run = run,
};
