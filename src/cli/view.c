// `view`: writes the page, and shows it to someone who sits at a desktop.
#include <signal.h>
#include <spawn.h>
#include <unistd.h>

#include "base/text.h"
#include "cli/commands.h"
#include "views/page/page.h"

static const char *output_path;
static bool opens_page = true;

static const struct option_spec view_options[] = {
	{ 'o', "output", "FILE",
	  "Where to write; - is standard output (default: the input's name and .html, here)",
	  .string = &output_path },
	{ 0, "open", NULL, "Open the page if run from a terminal on a desktop (default)",
	  .flag = &opens_page },
	{ 0 },
};

static char *default_path(const char *input_path)
{
	struct text rest = text_of(input_path), part, name = TEXT("trace");

	while (text_split(&rest, '/', &part))
		if (part.length && !text_is(part, ".") && !text_is(part, "..") &&
		    !text_is(part, "-"))
			name = part;
	return format_string("%.*s.html", TEXT_ARGUMENTS(name));
}

static bool is_set(const char *variable)
{
	const char *value = getenv(variable);

	return value && *value;
}

static bool has_desktop(void)
{
	return isatty(STDERR_FILENO) && (is_set("DISPLAY") || is_set("WAYLAND_DISPLAY"));
}

// The browser outlives us and the terminal, and must not inherit the signals that we block.
static void open_in_browser(const char *path)
{
	AUTO_FREE char *operand = format_string("%s%s", *path == '/' ? "" : "./", path);
	posix_spawnattr_t attributes;
	sigset_t none;

	sigemptyset(&none);
	posix_spawnattr_init(&attributes);
	posix_spawnattr_setsigmask(&attributes, &none);
	posix_spawnattr_setflags(&attributes, POSIX_SPAWN_SETSIGMASK | POSIX_SPAWN_SETSID);
	int failure = posix_spawnp(NULL, "xdg-open", NULL, &attributes,
				   (char *[]){ "xdg-open", operand, NULL }, environ);

	posix_spawnattr_destroy(&attributes);
	if (failure)
		cli_message("cannot run xdg-open: %s; open the page in a browser",
			    strerror(failure));
}

static struct error *write_page(struct session *session, const char *path)
{
	struct filter *filter = session_take_filter(session);
	struct output *output;

	TRY(cli_create_output(path, NULL, &output));
	TRY(cli_run(session, page_sink_create(session_catalog(session), filter, output)));
	return cli_finish_output();
}

static struct error *run(char **operands UNUSED)
{
	AUTO_SESSION *session = NULL;

	TRY(cli_open(&session));
	AUTO_FREE char *named_after_input = default_path(cli_session_options.inputs[0].path);
	const char *path = output_path ? output_path : named_after_input;

	TRY(write_page(session, path));
	if (!strcmp(path, "-"))
		return NULL;
	cli_message("wrote %s", path);
	if (opens_page && has_desktop())
		open_in_browser(path);
	return NULL;
}

const struct command view_command = {
	.name = "view",
	.summary = "Make a web page with a time line, a flame graph and a table of functions",
	.examples = "crosstrace view -i perf.data\n"
		    "crosstrace view -i trace.dat -o trace.html --no-open\n",
	.options = { view_options, input_options, symbol_options, filter_options },
	.run = run,
};
