// `buildid-list`: the binaries of a perf.data, with their build ids.
#include "base/escape.h"
#include "cli/commands.h"
#include "formats/perf/file.h"
#include "views/summary.h"

static bool only_hit, only_kernel;

static const struct option_spec options[] = {
	{ 'H', "with-hits", NULL, "Only binaries that samples fell in", .flag = &only_hit },
	{ 'k', "kernel", NULL, "Only the recorded kernel's build id", .flag = &only_kernel },
	{ 0 },
};

struct binaries {
	struct recorded_binary *items;
	size_t count, capacity;
};

static struct error *find_hit_binaries(struct session *session, struct binaries *binaries)
{
	struct summary *summary = summary_create(session_catalog(session));
	struct sink *sink = summary_sink_create(summary);
	size_t count;

	sink->keeps_aux_undecoded = true; // no packet falls in a binary
	// Whether their symbols are at hand is beside the point.
	session_catalog(session)->diagnostics.omits_notes = true;
	struct error *error = cli_run(session, sink);
	const struct module_hits *hits = summary_modules(summary, &count);

	for (size_t i = 0; i < count; i++)
		vector_push(binaries,
			    (struct recorded_binary){ .path = hits[i].module->path.raw.data,
						      .build_id = hits[i].module->build_id,
						      .is_kernel = hits[i].module->is_kernel });
	summary_destroy(summary);
	return error;
}

static int compare_paths(const void *left, const void *right)
{
	return strcmp(((const struct recorded_binary *)left)->path,
		      ((const struct recorded_binary *)right)->path);
}

static void print_binary(struct buffer *out, const struct recorded_binary *binary)
{
	const struct build_id *id = &binary->build_id;

	if (only_kernel && !(binary->is_kernel && (strstr(binary->path, KERNEL_NAME) ||
						   strstr(binary->path, "vmlinux"))))
		return;
	buffer_hex_bytes(out, build_id_bytes(id));
	if (!only_kernel) {
		buffer_repeat(out, ' ', 2 * (BUILD_ID_MAX_SIZE - id->size) + 1);
		buffer_plain(out, text_of(binary->path));
	}
	buffer_char(out, '\n');
}

static struct error *run(char **operands UNUSED)
{
	AUTO_SESSION *session = NULL;
	const struct perf_file *file;
	struct binaries binaries = { 0 };
	struct error *error = NULL;
	AUTO_BUFFER text = { 0 };

	TRY(cli_open(&session));
	TRY(require_perf_file(session, "buildid-list", &file));
	// Without a table in the header, the ids come with the mappings, if at all.
	if (only_hit || !file->trace->binaries.count)
		error = find_hit_binaries(session, &binaries);
	else
		vector_each(binary, &file->trace->binaries)
			vector_push(&binaries, *binary);
	vector_sort(&binaries, compare_paths);
	vector_each(binary, &binaries)
		print_binary(&text, binary);
	vector_deinit(&binaries);
	return error ? error : output_flush(cli_stdout(), &text);
}

const struct command buildid_list_command = {
	.name = "buildid-list",
	.summary = "List the build ids of the binaries in a perf.data",
	.examples = "crosstrace buildid-list -i perf.data\n",
	.options = { options, input_options },
	.perf_only = "-m --kernel-maps -v --verbose",
	.run = run,
};
