// Parses the argument of report's -g: words and up to two numbers, in any order.
#include "base/text.h"
#include "views/report/report.h"

// Sets `*ret` to the place of the first of `choices` that starts with `word`.
static bool abbreviates(struct text word, const char *choices, unsigned *ret)
{
	struct text rest = text_of(choices), choice;

	for (*ret = 0; text_split(&rest, ' ', &choice); ++*ret)
		if (text_starts_with(choice, word))
			return true;
	return false;
}

static bool parse_word(struct text word, struct graph_options *options)
{
	unsigned index;

	if (abbreviates(word, "none", &index))
		options->is_shown = CHOICE_NO;
	else if (abbreviates(word, "graph flat fractal folded", &index))
		options->style = index;
	else if (abbreviates(word, "caller callee", &index))
		options->callers_first = index ? CHOICE_NO : CHOICE_YES;
	else if (abbreviates(word, "function address srcline", &index))
		options->key = index;
	else if (abbreviates(word, "percent period count", &index))
		options->value = index;
	else
		return false;
	return true;
}

bool parse_percent(struct text text, double *ret)
{
	char *end;

	*ret = strtod(text.data, &end);
	end += *end == '%';
	return text.length && end == text.data + text.length && *ret >= 0 && *ret <= 100;
}

struct error *graph_options_parse(const char *argument, struct graph_options *options)
{
	struct text rest = text_of(argument), word;
	bool has_threshold = false;

	options->is_shown = CHOICE_YES;
	while (text_split(&rest, ',', &word)) {
		if (!word.length || parse_word(word, options))
			continue;
		if (text_is(word, "branch"))
			return error_usage(
				"-g branch is perf's, and crosstrace lacks it: -b reports "
				"on branches");
		if (has_threshold ? !text_to_unsigned(word, 0, &options->limit)
				  : !parse_percent(word, &options->threshold))
			return error_usage("-g does not know '%.*s': it takes a list such as "
					   "graph,0.5,caller,function,percent",
					   TEXT_ARGUMENTS(word));
		has_threshold = true;
	}
	return NULL;
}
