// convert --to ctf
#include "cli/convert.h"
#include "formats/ctf/constants.h"
#include "formats/ctf/write.h"

static unsigned major_version = 1;

static struct error *parse_version(const char *argument)
{
	static const char *const choices[] = { "1.8", "2", NULL };
	unsigned choice;

	TRY(options_choose("--ctf-version", argument, choices, &choice));
	major_version = choice + 1;
	return NULL;
}

static const struct option_spec options[] = {
	{ 0, "ctf-version", "1.8|2", "which CTF to write (default: 1.8)", .parse = parse_version },
	{ 0 },
};

static struct error *create_sink(const struct conversion *conversion, struct sink **ret)
{
	const struct catalog *catalog = session_catalog(conversion->session);

	*ret = ctf_writer_create(
		conversion->output, catalog,
		(struct ctf_write_options){ major_version, conversion->big_endian });
	return NULL;
}

const struct convert_target ctf_target = {
	.name = "ctf",
	.suffixes = ".ctf",
	.hallmark = CTF_METADATA_NAME,
	.takes_byte_order = true,
	.options = options,
	.create_sink = create_sink,
};
