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
	VECTOR(const struct option_spec *) tables;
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
	vector_deinit(&parser->tables);
	vector_deinit(&parser->longs);
	vector_deinit(&parser->meanings);
	buffer_deinit(&parser->shorts);
	arena_deinit(&parser->arena);
}

// A command's own tables come first, and --help last.
static void gather_tables(struct parser *parser, const struct command *command)
{
	for (size_t i = 0; command->options[i]; i++) {
		vector_push(&parser->tables, command->options[i]);
		for (size_t more = 0; !i && command->more_options && command->more_options(more);
		     more++)
			vector_push(&parser->tables, command->more_options(more));
	}
	vector_push(&parser->tables, help_option);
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

static void add_perf_only(struct parser *parser, const char *flags)
{
	for (struct text rest = text_of(flags), flag; text_split(&rest, ' ', &flag);) {
		if (text_consume(&flag, TEXT("--")))
			add_long(parser, arena_string(&parser->arena, flag), optional_argument,
				 (struct meaning){ 0 });
		else
			add_letter(parser, flag.data[1], optional_argument, (struct meaning){ 0 });
	}
}

// "--no-X" for each flag "--X" so far, perf's included, and "--X" for each "--no-X".
static void add_opposites(struct parser *parser)
{
	for (size_t i = 0, count = parser->longs.count; i < count; i++) {
		const struct option_spec *spec = parser->meanings.items[i].spec;
		const char *name = parser->longs.items[i].name;

		if (!spec || !spec->argument)
			add_long(parser,
				 strncmp(name, "no-", 3)
					 ? arena_printf(&parser->arena, "no-%s", name)
					 : name + 3,
				 no_argument, (struct meaning){ spec, true });
	}
}

static void parser_init(struct parser *parser, const struct command *command)
{
	parser->command = command;
	gather_tables(parser, command);
	buffer_string(&parser->shorts, command->runs_program ? "+:" : ":");
	vector_each(table, &parser->tables)
		add_options(parser, *table);
	if (command->perf_only)
		add_perf_only(parser, command->perf_only);
	// Last, so that perf's --itrace is not taken for the opposite of --no-itrace.
	add_opposites(parser);
	vector_push(&parser->longs, (struct option){ 0 });
}

static struct error *parse_count(const char *typed, const char *argument, uint32_t *ret)
{
	uint64_t number;

	if (!text_to_unsigned(text_of(argument), 10, &number))
		return error_usage("%s: '%s' is not a whole number", typed, argument);
	*ret = (uint32_t)MIN(number, INT32_MAX);
	return NULL;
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
	else
		return parse_count(typed, argument, spec->number);
	return NULL;
}

static struct error *refuse(const struct parser *parser, const char *typed, const char *cause)
{
	const char *name = parser->command->name;

	return error_usage("%s: %s; see `crosstrace %s%s--help`", typed, cause, name,
			   *name ? " " : "");
}

// As in perf, an optional value may also be the next word.
static const char *take_value(const struct parser *parser, const struct option_spec *spec,
			      char **argv)
{
	bool is_detached = !optarg && argument_need(spec) == optional_argument &&
			   !parser->command->operands && argv[optind] && argv[optind][0] != '-';

	return is_detached ? argv[optind++] : optarg;
}

static struct error *take_option(struct parser *parser, int code, char **argv)
{
	if (code == '?' || code == ':')
		return refuse(parser,
			      optopt && optopt < FIRST_LONG_CODE
				      ? arena_printf(&parser->arena, "-%c", optopt)
				      : argv[optind - 1],
			      code == ':' ? "needs a value" : "unknown or ambiguous option");
	size_t index = (size_t)(code - FIRST_LONG_CODE);
	bool is_long = code >= FIRST_LONG_CODE;
	struct meaning meaning = is_long ? parser->meanings.items[index] : parser->letters[code];
	const char *typed =
		is_long ? arena_printf(&parser->arena, "--%s", parser->longs.items[index].name)
			: arena_printf(&parser->arena, "-%c", code);

	if (!meaning.spec)
		return refuse(parser, typed, "perf has this option, but crosstrace does not");
	return apply(meaning, typed, take_value(parser, meaning.spec, argv));
}

struct error *options_parse(const struct command *command, int argc, char **argv, char ***ret)
{
	CLEANUP(parser_deinit) struct parser parser = { 0 };
	int code;

	parser_init(&parser, command);
	optind = 0;
	while ((code = getopt_long(argc, argv, buffer_terminate(&parser.shorts), parser.longs.items,
				   NULL)) != -1)
		TRY(take_option(&parser, code, argv));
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
	vector_each(table, &parser.tables)
		for (const struct option_spec *spec = *table; option_is_row(spec); spec++)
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
