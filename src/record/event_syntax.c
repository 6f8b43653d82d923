#include "record/event_syntax.h"

#include <ctype.h>

#include "base/pointing.h"

struct scanner {
	const char *start, *position;
	struct arena *arena;
};

static struct error *expected(const struct scanner *scanner, const char *what)
{
	return error_pointing_at(error_usage("event syntax: expected %s", what), scanner->start,
				 scanner->position);
}

static bool accept(struct scanner *scanner, char character)
{
	bool is_next = *scanner->position == character;

	scanner->position += is_next;
	return is_next;
}

static void skip_spaces(struct scanner *scanner)
{
	scanner->position += strspn(scanner->position, " \t\n");
}

// Letters, digits and the characters in `others`. May be empty.
static struct text take_word(struct scanner *scanner, const char *others)
{
	const char *start = scanner->position;

	while (isalnum((unsigned char)*scanner->position) ||
	       (*scanner->position && strchr(others, *scanner->position)))
		scanner->position++;
	return (struct text){ start, (size_t)(scanner->position - start) };
}

static struct error *require_word(struct scanner *scanner, const char *others, const char *what,
				  struct text *ret)
{
	*ret = take_word(scanner, others);
	return ret->length ? NULL : expected(scanner, what);
}

#define NAME_CHARACTERS "_-.*?[]!"

static struct error *parse_value(struct scanner *scanner, struct text *ret)
{
	if (!accept(scanner, '\''))
		return require_word(scanner, NAME_CHARACTERS ":@", "a value", ret);
	*ret = (struct text){ scanner->position, strcspn(scanner->position, "'") };
	scanner->position += ret->length;
	return accept(scanner, '\'') ? NULL : expected(scanner, "a closing quote");
}

static struct error *parse_terms(struct scanner *scanner, const struct term_syntax **link)
{
	do {
		struct term_syntax *term = ARENA_NEW(scanner->arena, struct term_syntax);

		skip_spaces(scanner);
		TRY(require_word(scanner, "_-.", "a term", &term->name));
		if (accept(scanner, '='))
			TRY(parse_value(scanner, &term->value));
		*link = term;
		link = &term->next;
	} while (accept(scanner, ','));
	return NULL;
}

struct error *term_syntax_parse(const char *terms, struct arena *arena,
				const struct term_syntax **ret)
{
	struct scanner scanner = { terms, terms, arena };

	TRY(parse_terms(&scanner, ret));
	return *scanner.position ? expected(&scanner, "a comma") : NULL;
}

static struct error *parse_breakpoint(struct scanner *scanner, struct event_syntax *event)
{
	TRY(require_word(scanner, "", "an address", &event->address));
	if (scanner->position[0] == '/' && isdigit((unsigned char)scanner->position[1])) {
		scanner->position++;
		event->length = take_word(scanner, "");
	}
	if (scanner->position[0] == ':' && strspn(scanner->position + 1, "rwx")) {
		scanner->position++;
		event->access = take_word(scanner, "");
	}
	return NULL;
}

static struct error *parse_event(struct scanner *scanner, struct event_syntax *event)
{
	skip_spaces(scanner);
	TRY(require_word(scanner, NAME_CHARACTERS, "an event", &event->name));
	if (accept(scanner, ':'))
		TRY(text_is(event->name, "mem")
			    ? parse_breakpoint(scanner, event)
			    : require_word(scanner, NAME_CHARACTERS, "modifiers or a tracepoint",
					   &event->suffix));
	event->has_terms = accept(scanner, '/');
	if (event->has_terms && !accept(scanner, '/')) {
		TRY(parse_terms(scanner, &event->terms));
		if (!accept(scanner, '/'))
			return expected(scanner, "a comma or a closing slash");
	}
	if (accept(scanner, ':'))
		TRY(require_word(scanner, "", "modifiers", &event->modifiers));
	else
		event->modifiers = take_word(scanner, "");
	event->whole =
		(struct text){ event->name.data, (size_t)(scanner->position - event->name.data) };
	skip_spaces(scanner);
	return NULL;
}

static struct error *parse_item(struct scanner *scanner, struct item_syntax *item)
{
	const struct event_syntax **link = &item->events;
	struct scanner ahead = *scanner;

	skip_spaces(&ahead);
	item->group_name = take_word(&ahead, "_-.");
	item->is_group = accept(&ahead, '{');
	if (item->is_group)
		*scanner = ahead;
	do {
		struct event_syntax *event = ARENA_NEW(scanner->arena, struct event_syntax);

		TRY(parse_event(scanner, event));
		*link = event;
		link = &event->next;
	} while (item->is_group && accept(scanner, ','));
	if (!item->is_group)
		return NULL;
	if (!accept(scanner, '}'))
		return expected(scanner, "a comma or a closing brace");
	if (accept(scanner, ':'))
		TRY(require_word(scanner, "", "modifiers", &item->group_modifiers));
	skip_spaces(scanner);
	return NULL;
}

struct error *event_syntax_parse(const char *list, struct arena *arena,
				 const struct item_syntax **ret)
{
	struct scanner scanner = { list, list, arena };

	do {
		struct item_syntax *item = ARENA_NEW(arena, struct item_syntax);

		TRY(parse_item(&scanner, item));
		*ret = item;
		ret = &item->next;
	} while (accept(&scanner, ','));
	return *scanner.position ? expected(&scanner, "a comma or the end") : NULL;
}
