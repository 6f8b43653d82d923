#include "record/event_terms.h"

#include "base/text.h"
#include "event/sample.h"

#define PMU_TYPE_SHIFT 32 // where a generic event's config names one of several core PMUs

bool raw_event_parse(struct text name, uint64_t *ret)
{
	return text_consume(&name, TEXT("r")) && text_to_unsigned(name, 16, ret);
}

void event_set_generic(const struct event_lookup *lookup, struct recorded_event *event,
		       const struct generic_event *generic)
{
	event->attr.type = generic->type;
	event->attr.config = generic->config;
	if (event->pmu && lookup->pmus.core_count > 1)
		event->attr.config |= (uint64_t)event->pmu->type << PMU_TYPE_SHIFT;
}

// A term without a value stands for 1.
static struct error *term_number(const struct term_syntax *term, uint64_t least, uint64_t most,
				 uint64_t *ret)
{
	struct text value = term->value;

	*ret = 1;
	if (value.data && !text_to_unsigned(value, DECIMAL_OR_HEX, ret))
		return error_usage("%.*s takes a number", TEXT_ARGUMENTS(term->name));
	if (*ret < least || *ret > most)
		return error_usage("%.*s is from %llu to %llu", TEXT_ARGUMENTS(term->name),
				   (unsigned long long)least, (unsigned long long)most);
	return NULL;
}

static struct error *set_bits(struct perf_attr *attr, const char *format,
			      const struct term_syntax *term)
{
	uint64_t *const words[CONFIG_WORDS] = { &attr->config, &attr->config1, &attr->config2,
						&attr->config3 };
	uint64_t value;

	TRY(term_number(term, 0, UINT64_MAX, &value));
	return format_apply(format, value, words);
}

// The terms that every event has. Sets `*is_known`.
static struct error *apply_common_term(struct arena *arena, struct recorded_event *event,
				       const struct term_syntax *term, bool *is_known)
{
	struct text name = term->name;
	uint64_t number;

	*is_known = true;
	if (config_word_index(name) >= 0)
		return set_bits(&event->attr,
				arena_printf(arena, "%.*s:0-63", TEXT_ARGUMENTS(name)), term);
	if (text_is(name, "call-graph"))
		return call_graph_parse(term->value, &event->call_graph);
	if (text_is(name, "name")) {
		if (!term->value.length)
			return error_usage("name takes a value");
		event->name = arena_string(arena, term->value);
	} else if (text_is(name, "period") || text_is(name, "freq")) {
		TRY(term_number(term, 1, INT64_MAX, &event->attr.sample_period));
		attr_set_flag(&event->attr, ATTR_FREQ, text_is(name, "freq"));
		event->has_own_rate = true;
	} else if (text_is(name, "stack-size")) {
		TRY(term_number(term, 1, MAX_STACK_DUMP_SIZE, &number));
		event->call_graph.stack_size = (uint32_t)number;
	} else if (text_is(name, "max-stack")) {
		TRY(term_number(term, 1, UINT16_MAX, &number));
		event->call_graph.max_depth = (uint16_t)number;
	} else if (text_is(name, "inherit") || text_is(name, "no-inherit")) {
		TRY(term_number(term, 0, 1, &number));
		event->never_inherits = text_is(name, "inherit") != number;
	} else {
		*is_known = false;
	}
	return NULL;
}

static struct error *unknown_term(struct host *host, const struct pmu *pmu, const char *name)
{
	struct string_list formats = pmu ? pmu_formats(host, pmu) : (struct string_list){ 0 };
	AUTO_BUFFER known = { 0 };

	vector_each(format, &formats)
		buffer_printf(&known, "%s, ", *format);
	return error_usage(
		"unknown term \"%s\"; the terms here are %sconfig, config1 to 3, name, period, "
		"freq, call-graph, stack-size, max-stack and no-inherit",
		name, buffer_terminate(&known));
}

static bool has_term(const struct term_syntax *terms, struct text name)
{
	while (terms && !text_equal(terms->name, name))
		terms = terms->next;
	return terms;
}

static struct error *apply_plain_term(const struct event_lookup *lookup,
				      struct recorded_event *event, const struct term_syntax *term)
{
	const char *name = arena_string(&lookup->host->arena, term->name);
	const char *format = event->pmu ? pmu_format(lookup->host, event->pmu, name) : NULL;
	bool is_known;

	TRY(apply_common_term(&lookup->host->arena, event, term, &is_known));
	if (is_known)
		return NULL;
	return format ? set_bits(&event->attr, format, term)
		      : unknown_term(lookup->host, event->pmu, name);
}

// What the user `typed` takes precedence, and must supply each value that the alias leaves as "?".
static struct error *apply_alias(const struct event_lookup *lookup, struct recorded_event *event,
				 const char *alias, const struct term_syntax *typed)
{
	const struct term_syntax *term;

	TRY(term_syntax_parse(alias, &lookup->host->arena, &term));
	for (; term; term = term->next) {
		if (has_term(typed, term->name))
			continue;
		if (text_is(term->value, "?"))
			return error_usage("this event needs a value for %.*s",
					   TEXT_ARGUMENTS(term->name));
		TRY(apply_plain_term(lookup, event, term));
	}
	return NULL;
}

static struct error *apply_term(const struct event_lookup *lookup, struct recorded_event *event,
				const struct term_syntax *term, const struct term_syntax *all)
{
	const struct pmu *pmu = event->pmu;
	bool names_event = text_is(term->name, "event") && term->value.data;
	const char *name =
		arena_string(&lookup->host->arena, names_event ? term->value : term->name);

	if (!pmu || (term->value.data && !names_event) || pmu_format(lookup->host, pmu, name))
		return apply_plain_term(lookup, event, term);
	const struct generic_event *generic = generic_events_find(lookup->generic, name);
	const char *alias = pmu_alias(lookup->host, pmu, name);

	if (alias)
		return apply_alias(lookup, event, alias, names_event ? NULL : all);
	if (pmu->is_core && generic && is_core_event_type(generic->type))
		event_set_generic(lookup, event, generic);
	else if (!raw_event_parse(text_of(name), &event->attr.config))
		return apply_plain_term(lookup, event, term);
	return NULL;
}

struct error *event_apply_terms(const struct event_lookup *lookup, struct recorded_event *event,
				const struct term_syntax *terms)
{
	for (const struct term_syntax *term = terms; term; term = term->next)
		TRY(error_pointing_at(apply_term(lookup, event, term, terms), lookup->list,
				      term->name.data));
	return NULL;
}

// The first of these modifiers excludes all of `choices`, and each then lets its own back in.
static void choose(struct perf_attr *attr, bool *has_chosen, uint64_t choices,
		   enum attr_flag exclusion)
{
	if (!*has_chosen)
		attr->flags |= choices;
	*has_chosen = true;
	attr_set_flag(attr, exclusion, false);
}

static struct error *apply_modifier(struct recorded_event *event, char modifier)
{
	const uint64_t sides = BIT(ATTR_EXCLUDE_HOST) | BIT(ATTR_EXCLUDE_GUEST);
	struct perf_attr *attr = &event->attr;

	switch (modifier) {
	case 'u':
	case 'k':
	case 'h':
		choose(attr, &event->chooses_levels, ATTR_EXCLUDE_LEVELS,
		       modifier == 'u'   ? ATTR_EXCLUDE_USER
		       : modifier == 'k' ? ATTR_EXCLUDE_KERNEL
					 : ATTR_EXCLUDE_HV);
		return NULL;
	case 'H':
	case 'G':
		choose(attr, &event->chooses_guest, sides,
		       modifier == 'H' ? ATTR_EXCLUDE_HOST : ATTR_EXCLUDE_GUEST);
		return NULL;
	case 'p':
		if (attr_precise_level(attr) == MAX_PRECISE_LEVEL)
			return error_usage("the highest precise level is ppp");
		attr_set_precise_level(attr, attr_precise_level(attr) + 1);
		return NULL;
	case 'P':
		event->wants_most_precise = true;
		return NULL;
	case 'S':
		attr->sample_type |= SAMPLE_READ;
		return NULL;
	case 'D':
	case 'e':
	case 'I':
		attr->flags |= BIT(modifier == 'D'   ? ATTR_PINNED
				   : modifier == 'e' ? ATTR_EXCLUSIVE
						     : ATTR_EXCLUDE_IDLE);
		return NULL;
	default:
		return error_usage("unknown modifier; they are u, k, h, H, G, I, p, P, S, D and e");
	}
}

struct error *event_apply_modifiers(const struct event_lookup *lookup, struct recorded_event *event,
				    struct text modifiers)
{
	for (size_t i = 0; i < modifiers.length; i++)
		TRY(error_pointing_at(apply_modifier(event, modifiers.data[i]), lookup->list,
				      &modifiers.data[i]));
	return NULL;
}
