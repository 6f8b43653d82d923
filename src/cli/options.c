#include "cli/options.h"

#include <getopt.h>
#include <stdio.h>
#include <strings.h>

#include "base/arena.h"
#include "base/buffer.h"
#include "base/text.h"
#include "base/vector.h"

#define FIRST_LONG_CODE 256
#define HELP_COLUMN 30

// What one long option stands for. One without a spec is perf's alone.
struct meaning {
	const struct option_spec *spec;
	bool is_negated;
};

struct parser {
	const struct command *command;
	VECTOR(struct option) longs;
	VECTOR(struct meaning) meanings; // of `longs`
	struct meaning letters[128];
	struct buffer shorts;
	struct arena arena;
};

static VECTOR(const struct option_spec *) given;
static bool wants_help;
static const struct option_spec help_option[] = {
	{ 'h', "help", NULL, "Show this help", .flag = &wants_help },
	{ 0 },
};

static void parser_deinit(struct parser *parser)
{
	vector_deinit(&parser->longs);
	vector_deinit(&parser->meanings);
	buffer_deinit(&parser->shorts);
	arena_deinit(&parser->arena);
}

// The command's tables, then --help; NULL after the last.
static const struct option_spec *table_at(const struct command *command, size_t index)
{
	size_t fixed = 0, more = 0;

	while (command->options[fixed])
		fixed++;
	while (command->more_options && command->more_options(more))
		more++;
	// A command's own tables come first.
	if (index && index <= more)
		return command->more_options(index - 1);
	index -= index ? more : 0;
	return index < fixed ? command->options[index] : index == fixed ? help_option : NULL;
}

static int argument_need(const struct option_spec *spec)
{
	return !spec->argument            ? no_argument
	       : spec->argument[0] == '[' ? optional_argument
					  : required_argument;
}

// The first table that has a name or a letter keeps it.
static void add_long(struct parser *parser, const char *name, int need, struct meaning meaning)
{
	vector_each(known, &parser->longs)
		if (!strcmp(known->name, name))
			return;
	vector_push(
		&parser->longs,
		(struct option){ name, need, NULL, FIRST_LONG_CODE + (int)parser->meanings.count });
	vector_push(&parser->meanings, meaning);
}

static void add_letter(struct parser *parser, char letter, int need, struct meaning meaning)
{
	if (!letter || strchr(buffer_terminate(&parser->shorts), letter))
		return;
	parser->letters[(size_t)letter] = meaning;
	buffer_char(&parser->shorts, letter);
	buffer_repeat(&parser->shorts, ':', need); // one for required, two for optional
}

static void add_options(struct parser *parser, const struct option_spec *spec)
{
	for (; option_is_row(spec); spec++) {
		add_letter(parser, spec->letter, argument_need(spec),
			   (struct meaning){ spec, false });
		if (spec->name)
			add_long(parser, spec->name, argument_need(spec),
				 (struct meaning){ spec, false });
	}
}

static void add_negations(struct parser *parser, const struct option_spec *spec)
{
	for (; option_is_row(spec); spec++) {
		if (!spec->name || spec->argument)
			continue;
		const char *opposite = strncmp(spec->name, "no-", 3)
					       ? arena_printf(&parser->arena, "no-%s", spec->name)
					       : spec->name + 3;

		add_long(parser, opposite, no_argument, (struct meaning){ spec, true });
	}
}

static void parser_init(struct parser *parser, const struct command *command)
{
	struct text perf_only = text_of(command->perf_only ? command->perf_only : ""), flag;

	parser->command = command;
	buffer_string(&parser->shorts, command->runs_program ? "+:" : ":");
	for (size_t i = 0; table_at(command, i); i++)
		add_options(parser, table_at(command, i));
	while (text_split(&perf_only, ' ', &flag)) {
		if (text_consume(&flag, TEXT("--")))
			add_long(parser, arena_string(&parser->arena, flag), optional_argument,
				 (struct meaning){ 0 });
		else if (flag.length == 2)
			add_letter(parser, flag.data[1], optional_argument, (struct meaning){ 0 });
	}
	// Last, so that perf's --itrace is not taken for the opposite of --no-itrace.
	for (size_t i = 0; table_at(command, i); i++)
		add_negations(parser, table_at(command, i));
	vector_push(&parser->longs, (struct option){ 0 });
}

static struct error *apply(struct meaning meaning, const char *typed, const char *argument)
{
	const struct option_spec *spec = meaning.spec;

	vector_push(&given, spec);
	if (spec->flag)
		*spec->flag = !meaning.is_negated;
	else if (spec->string)
		*spec->string = argument;
	else if (spec->parse)
		return spec->parse(meaning.is_negated ? "no" : argument);
	else if (!argument || !text_to_unsigned(text_of(argument), 10, spec->number))
		return error_usage("%s: '%s' is not a whole number", typed,
				   argument ? argument : "");
	return NULL;
}

static struct error *take_option(struct parser *parser, int code, char **argv)
{
	const char *name = parser->command->name;

	if (code == '?' || code == ':') {
		const char *typed = optopt && optopt < FIRST_LONG_CODE
					    ? arena_printf(&parser->arena, "-%c", optopt)
					    : argv[optind - 1];

		return error_usage("%s: %s; see `crosstrace %s --help`", typed,
				   code == ':' ? "needs a value" : "unknown or ambiguous option",
				   name);
	}
	size_t index = (size_t)(code - FIRST_LONG_CODE);
	bool is_long = code >= FIRST_LONG_CODE;
	struct meaning meaning = is_long ? parser->meanings.items[index] : parser->letters[code];
	const char *typed =
		is_long ? arena_printf(&parser->arena, "--%s", parser->longs.items[index].name)
			: arena_printf(&parser->arena, "-%c", code);

	if (!meaning.spec)
		return error_usage(
			"%s: perf has this option, but crosstrace does not; see `crosstrace %s --help`",
			typed, name);
	return apply(meaning, typed, optarg);
}

// As in perf, an optional value may also be the next word.
static void take_detached_value(const struct parser *parser, int code, int argc, char **argv)
{
	const struct option_spec *spec =
		code >= FIRST_LONG_CODE ? parser->meanings.items[code - FIRST_LONG_CODE].spec
					: parser->letters[code].spec;

	if (spec && argument_need(spec) == optional_argument && !optarg && optind < argc &&
	    argv[optind][0] != '-' && !parser->command->operands)
		optarg = argv[optind++];
}

struct error *options_parse(const struct command *command, int argc, char **argv, char ***ret)
{
	CLEANUP(parser_deinit) struct parser parser = { 0 };
	int code;

	parser_init(&parser, command);
	optind = 0;
	while ((code = getopt_long(argc, argv, buffer_terminate(&parser.shorts), parser.longs.items,
				   NULL)) != -1) {
		take_detached_value(&parser, code, argc, argv);
		TRY(take_option(&parser, code, argv));
	}
	*ret = wants_help ? NULL : argv + optind;
	if (!wants_help && optind < argc && !command->operands)
		return error_usage("'%s': %s takes no such argument; name an input with -i",
				   argv[optind], command->name);
	return NULL;
}

bool options_was_given(const struct option_spec *spec)
{
	vector_each(each, &given)
		if (*each == spec)
			return true;
	return false;
}

// False for a row whose name an earlier table has, or that several tables share.
static bool is_in_force(struct parser *parser, const struct option_spec *spec)
{
	vector_each(meaning, &parser->meanings)
		if (meaning->spec == spec && !meaning->is_negated) {
			meaning->spec = NULL;
			return true;
		}
	return !spec->name;
}

static void print_option(const struct option_spec *spec, bool has_letter)
{
	int width = has_letter ? printf("  -%c%s", spec->letter, spec->name ? ", " : "")
			       : printf("      ");

	if (spec->name)
		width += printf("--%s", spec->name);
	if (spec->argument)
		width += printf(" %s", spec->argument);
	if (width > HELP_COLUMN - 2)
		width = printf("\n") - 1;
	printf("%*s%s\n", HELP_COLUMN - width, "", spec->help);
}

void options_print_help(const struct command *command)
{
	CLEANUP(parser_deinit) struct parser parser = { 0 };
	struct text examples = text_of(command->examples ? command->examples : ""), line;

	parser_init(&parser, command);
	printf("%s\n\nUsage: crosstrace %s [OPTIONS]%s%s\n\nOptions:\n", command->summary,
	       command->name, command->operands ? " " : "",
	       command->operands ? command->operands : "");
	for (size_t i = 0; table_at(command, i); i++)
		for (const struct option_spec *spec = table_at(command, i); option_is_row(spec);
		     spec++)
			if (spec->help && is_in_force(&parser, spec))
				print_option(spec,
					     spec->letter &&
						     parser.letters[(size_t)spec->letter].spec ==
							     spec);
	if (examples.length)
		printf("\nExamples:\n");
	while (text_next_line(&examples, &line))
		printf("  %.*s\n", TEXT_ARGUMENTS(line));
	if (command->perf_only)
		printf("\nOptions of perf's that crosstrace lacks:\n  %s\n", command->perf_only);
}

struct error *options_choose(const char *option, const char *argument, const char *const *choices,
			     unsigned *ret)
{
	AUTO_BUFFER listed = { 0 };

	for (*ret = 0; choices[*ret]; ++*ret) {
		if (!strcasecmp(argument, choices[*ret]))
			return NULL;
		buffer_printf(&listed, "%s%s", *ret ? ", " : "", choices[*ret]);
	}
	return error_usage("%s %s: choose from %s", option, argument, buffer_terminate(&listed));
}
