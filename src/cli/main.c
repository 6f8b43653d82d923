// Finds the command that was asked for, and runs it.
#include <stdio.h>

#include "base/text.h"
#include "cli/commands.h"

static const struct command *const commands[] = {
	&record_command,         &list_command,         &pack_command,
#if HAVE_VIEWS
	&info_command,           &script_command,       &convert_command,
	&evlist_command,         &buildid_list_command,
#endif
#if FULL_EDITION
	&report_command,         &view_command,         &sched_latency_command,
	&sched_timehist_command, &sql_command,          &data_convert_command,
	&stat_report_command,    &pcie_list_command,    &pcie_transactions_command,
	&pcie_stats_command,     &pcie_decode_command,
#endif
};

static bool wants_version;

static const struct option_spec global_options[] = {
	{ 0, "buildid-dir", "DIR", NULL, .string = &cli_session_options.symbols.buildid_dir },
	{ 0, "no-pager", NULL, NULL, .flag = &terminal_no_pager },
	{ 'v', "version", NULL, NULL, .flag = &wants_version },
	{ 0 },
};

// `group` is the first word of the commands to list, or NULL for all.
static void list_commands(const char *group)
{
	printf("Records Linux perf events, and reads perf.data, trace.dat, CTF and RTEMS traces from any machine.\n\n"
	       "Usage: crosstrace [--version] [--no-pager] [--buildid-dir DIR] COMMAND [OPTIONS]\n\nCommands:\n");
	for (size_t i = 0; i < ARRAY_LENGTH(commands); i++)
		if (!group || text_starts_with(text_of(commands[i]->name), text_of(group)))
			printf("  %-20s%s\n", commands[i]->name, commands[i]->summary);
	printf("\n`crosstrace COMMAND --help` shows a command's options, with examples.\n");
}

// Steps `*words` on to the command's last word. Sets `*is_group` if only the first word matches.
static const struct command *find_command(char ***words, bool *is_group)
{
	for (size_t i = 0; i < ARRAY_LENGTH(commands); i++) {
		struct text second = text_of(commands[i]->name), first;

		if (!text_split(&second, ' ', &first) || !text_is(first, (*words)[0]))
			continue;
		*is_group = second.length;
		if (!second.length || ((*words)[1] && text_is(second, (*words)[1]))) {
			*words += *is_group;
			return commands[i];
		}
	}
	return NULL;
}

static struct error *explain_missing(char **words, bool is_group, bool wants_help)
{
	if (!is_group)
		return error_usage("'%s' is not a command%s; `crosstrace --help` lists them",
				   words[0], FULL_EDITION ? "" : " of this small build");
	bool is_wrong = words[1] && strcmp(words[1], "--help") != 0 && strcmp(words[1], "-h") != 0;

	if (is_wrong && words[1][0] == '-')
		return error_usage(
			"%s: options follow both words of the command; `crosstrace %s --help` lists the commands",
			words[1], words[0]);
	if (is_wrong)
		return error_usage(
			"crosstrace has no '%s %s'; `crosstrace %s --help` lists what it has",
			words[0], words[1], words[0]);
	cli_set_exit_status(wants_help || words[1] ? EXIT_DONE : EXIT_USAGE);
	list_commands(words[0]);
	return NULL;
}

static struct error *run(int argc, char **argv)
{
	static const struct command program = {
		.name = "",
		.operands = "COMMAND",
		.options = { global_options },
		.perf_only =
			"-p --paginate --debug --debug-file --debugfs-dir --exec-path --html-path --list-cmds --list-opts",
		.runs_program = true
	};
	char **words, **operands = NULL;
	bool is_group = false;

	TRY(options_parse(&program, argc, argv, &words));
	if (wants_version || (words && *words && !strcmp(*words, "version"))) {
		printf("crosstrace %s\n", CROSSTRACE_VERSION);
		return NULL;
	}
	bool wants_help = !words || (*words && !strcmp(*words, "help") && ++words);

	if (!words || !*words) {
		list_commands(NULL);
		cli_set_exit_status(wants_help ? EXIT_DONE : EXIT_USAGE);
		return NULL;
	}
	const struct command *command = find_command(&words, &is_group);

	if (!command)
		return explain_missing(words, is_group, wants_help);
	if (!wants_help)
		TRY(options_parse(command, argc - (int)(words - argv), words, &operands));
	if (operands)
		return command->run(operands);
	options_print_help(command);
	return NULL;
}

int main(int argc, char **argv)
{
	cli_begin();
	return cli_end(run(argc, argv));
}
