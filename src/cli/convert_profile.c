// `convert --to folded`, `svg` and `pprof`.
#include "cli/convert.h"
#include "views/profile/writers.h"

static const char *event;
static struct stack_options stack = DEFAULT_STACK_OPTIONS;

static const struct option_spec profile_options[] = {
	{ 'e', "event", "NAME", "The event to profile (default: the first; for pprof, all)",
	  .string = &event },
	{ 0, "max-stack", "N", "Keep this many frames of each stack (default 127)",
	  .number = &stack.max_depth },
	{ 0, "inline", NULL, "Show inlined functions (default)", .flag = &stack.with_inlined },
	{ 0 },
};

static struct error *create(const struct profile_writer *writer,
			    const struct conversion *conversion, struct sink **ret)
{

	*ret = profile_sink_create(writer, &stack, event, conversion->output);
	return NULL;
}

static struct error *create_folded(const struct conversion *conversion, struct sink **ret)
{
	return create(&folded_writer, conversion, ret);
}

static struct error *create_svg(const struct conversion *conversion, struct sink **ret)
{
	return create(&flame_graph_writer, conversion, ret);
}

static struct error *create_pprof(const struct conversion *conversion, struct sink **ret)
{
	return create(&pprof_writer, conversion, ret);
}

const struct convert_target folded_target = {
	.name = "folded",
	.suffixes = ".folded .collapsed",
	.is_text = true,
	.options = profile_options,
	.create_sink = create_folded,
};

const struct convert_target svg_target = {
	.name = "svg",
	.suffixes = ".svg",
	.is_text = true,
	.options = profile_options,
	.create_sink = create_svg,
};

const struct convert_target pprof_target = {
	.name = "pprof",
	.suffixes = ".pprof .pb.gz",
	.options = profile_options,
	.create_sink = create_pprof,
};
