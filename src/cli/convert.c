// `convert`: chooses the target, and runs its sink.
#include "cli/convert.h"

#include <strings.h>

#include "base/text.h"
#include "cli/commands.h"

static const struct convert_target *const targets[] = {
	&perf_target,
#if FULL_EDITION
	&ctf_target,   &tracedat_target,    &folded_target, &svg_target,
	&pprof_target, &trace_event_target, &sqlite_target, &csv_target,
#endif
};

static const char *target_name, *output_path, *byte_order;

static struct error *to_ctf(const char *path)
{
	target_name = "ctf";
	output_path = path;
	return NULL;
}

static const struct option_spec convert_options[] = {
	{ 0, "to", "FORMAT", "perf, ctf, tracedat, folded, svg, pprof, trace-event, sqlite or csv",
	  .string = &target_name },
	{ 'o', "output", "FILE",
	  "Where to write; - is standard output. Its ending may imply the format",
	  .string = &output_path },
	{ 0, "byte-order", "ORDER", "big or little, for perf, ctf and tracedat",
	  .string = &byte_order },
	{ 0 },
};

static const struct option_spec data_convert_options[] = {
	{ 0, "to-ctf", "DIR", "Write CTF to this folder", .parse = to_ctf },
	{ 0, "byte-order", "ORDER", "big or little", .string = &byte_order },
	{ 0 },
};

static bool is_implied(const struct convert_target *target)
{
	struct text suffixes = text_of(target->suffixes ? target->suffixes : ""), suffix;
	struct text path = text_of(output_path);

	while (text_split(&suffixes, ' ', &suffix))
		if (path.length >= suffix.length &&
		    text_equal_ignoring_case(text_after(path, path.length - suffix.length), suffix))
			return true;
	return false;
}

static struct error *choose_target(const struct convert_target **ret)
{
	for (size_t i = 0; i < ARRAY_LENGTH(targets); i++) {
		*ret = targets[i];
		if (target_name ? !strcasecmp(target_name, (*ret)->name) : is_implied(*ret))
			return NULL;
	}
	if (target_name)
		return error_usage("--to %s: choose from %s", target_name, convert_options[0].help);
	return error_usage("%s: the name implies no format; give --to %s", output_path,
			   convert_options[0].help);
}

static bool has_option(const struct option_spec *table, const struct option_spec *wanted)
{
	for (; option_is_row(table); table++)
		if (table == wanted ||
		    (table->name && wanted->name && !strcmp(table->name, wanted->name)))
			return true;
	return false;
}

static struct error *check_options(const struct convert_target *target)
{
	if (byte_order && !target->takes_byte_order)
		return error_usage("--byte-order: does not apply to --to %s", target->name);
	for (size_t i = 0; i < ARRAY_LENGTH(targets); i++)
		for (const struct option_spec *spec = targets[i]->options; option_is_row(spec);
		     spec++)
			if (options_was_given(spec) && !has_option(target->options, spec))
				return error_usage("--%s: applies to --to %s, not %s", spec->name,
						   targets[i]->name, target->name);
	return NULL;
}

static struct error *run(char **operands UNUSED)
{
	static const char *const orders[] = { "little", "big", NULL };
	const struct convert_target *target;
	AUTO_SESSION *session = NULL;
	unsigned order = 0;
	struct sink *sink;

	if (!output_path)
		return error_usage("name the output with -o FILE, or -o - for standard output");
	TRY(choose_target(&target));
	TRY(check_options(target));
	if (!target->is_text && !target->hallmark)
		TRY(terminal_refuse_binary(output_path));
	if (byte_order)
		TRY(options_choose("--byte-order", byte_order, orders, &order));
	TRY(cli_open(&session));
	const struct trace *first = session_catalog(session)->traces.items[0];
	struct conversion conversion = { session,
					 .big_endian = byte_order ? order : first->big_endian };

	TRY(cli_create_output(output_path, target->hallmark, &conversion.output));
	TRY(target->create_sink(&conversion, &sink));
	return cli_run(session, sink);
}

static const struct option_spec *target_options(size_t index)
{
	static const struct option_spec none[] = { { 0 } };

	if (index >= ARRAY_LENGTH(targets))
		return NULL;
	return targets[index]->options ? targets[index]->options : none;
}

const struct command convert_command = {
	.name = "convert",
	.summary = "Write a trace in another format",
	.examples = "crosstrace convert -i perf.data -o flame.svg\n"
		    "crosstrace convert -i perf.data --to ctf -o trace-ctf\n"
		    "crosstrace convert -i perf.data --to perf --byte-order little -o little.data\n"
		    "crosstrace convert -i perf.data --to folded -o -\n",
	.options = { convert_options, input_options, symbol_options, filter_options },
	.more_options = target_options,
	.run = run,
};

static const struct option_spec *ctf_options(size_t index)
{
	return index ? NULL : ctf_target.options;
}

static struct error *run_data_convert(char **operands)
{
	return output_path ? run(operands) : error_usage("name the output with --to-ctf DIR");
}

const struct command data_convert_command = {
	.name = "data convert",
	.summary = "perf's spelling of `convert --to ctf`",
	.examples = "crosstrace data convert -i perf.data --to-ctf perf-ctf\n",
	.options = { data_convert_options, input_options, filter_options },
	.more_options = ctf_options,
	.perf_only = "-v --verbose --all --to-json --tod",
	.run = run_data_convert,
};
