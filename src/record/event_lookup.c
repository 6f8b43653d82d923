#include "record/event_lookup.h"

#include <linux/hw_breakpoint.h>

#include "base/text.h"
#include "record/event_terms.h"
#include "record/tracefs.h"

static struct recorded_event *add_event(struct event_list *events, const char *name,
					const struct pmu *pmu)
{
	vector_push(events, (struct recorded_event){
				    .name = name, .pmu = pmu, .attr.type = pmu ? pmu->type : 0 });
	return &events->items[events->count - 1];
}

static const char *copy(const struct event_lookup *lookup, struct text text)
{
	return arena_string(&lookup->host->arena, text);
}

static struct error *add_breakpoint(const struct event_lookup *lookup,
				    const struct event_syntax *syntax, struct event_list *events)
{
	struct perf_attr *attr = &add_event(events, copy(lookup, syntax->whole), NULL)->attr;
	struct text access = syntax->access.length ? syntax->access : TEXT("rw");

	attr->type = ATTR_BREAKPOINT;
	if (!text_to_unsigned(syntax->address, 0, &attr->config1))
		return lookup_error(lookup, syntax->address,
				    "a breakpoint's address is a number, such as 0x601040");
	for (size_t i = 0; i < access.length; i++) {
		char letter = access.data[i];

		if (!strchr("rwx", letter))
			return lookup_error(lookup, text_after(access, i),
					    "a breakpoint's access is r, w, rw or x");
		attr->breakpoint_type |= letter == 'r'   ? HW_BREAKPOINT_R
					 : letter == 'w' ? HW_BREAKPOINT_W
							 : HW_BREAKPOINT_X;
	}
	attr->config2 =
		attr->breakpoint_type == HW_BREAKPOINT_X ? sizeof(long) : HW_BREAKPOINT_LEN_4;
	if (syntax->length.length && !text_to_unsigned(syntax->length, 0, &attr->config2))
		return lookup_error(lookup, syntax->length,
				    "a breakpoint's length is a number of bytes");
	return NULL;
}

static struct error *add_tracepoints(const struct event_lookup *lookup,
				     const struct event_syntax *syntax, struct event_list *events)
{
	struct tracefs_events found = { 0 };

	TRY(error_within(tracefs_match(lookup->host, copy(lookup, syntax->name),
				       copy(lookup, syntax->suffix), &found),
			 "%.*s", TEXT_ARGUMENTS(syntax->whole)));
	vector_each(tracepoint, &found) {
		struct recorded_event *event = add_event(events, tracepoint->name, NULL);

		event->tracepoint = tracepoint->name;
		event->attr.type = ATTR_TRACEPOINT;
		event->attr.config = tracepoint->id;
	}
	vector_deinit(&found);
	return NULL;
}

// "cpu_core/cycles/P", for "cycles:P" on one of several PMUs.
static const char *name_on_pmu(const struct event_lookup *lookup, const struct event_syntax *syntax,
			       const struct pmu *pmu)
{
	struct text modifiers = syntax->suffix.length ? syntax->suffix : syntax->modifiers;

	return arena_printf(&lookup->host->arena, "%s/%.*s/%.*s", pmu->name,
			    TEXT_ARGUMENTS(syntax->name), TEXT_ARGUMENTS(modifiers));
}

static void add_generic(const struct event_lookup *lookup, const struct event_syntax *syntax,
			const struct generic_event *generic, struct event_list *events)
{
	if (lookup->pmus.core_count < 2 || !is_core_event_type(generic->type)) {
		event_set_generic(lookup, add_event(events, copy(lookup, syntax->whole), NULL),
				  generic);
		return;
	}
	vector_each(pmu, &lookup->pmus) {
		if (!pmu->is_core)
			continue;
		struct recorded_event *event =
			add_event(events, name_on_pmu(lookup, syntax, pmu), pmu);

		if (generic->type == ATTR_RAW)
			event->attr.config = generic->config;
		else
			event_set_generic(lookup, event, generic);
	}
}

// For "pmu/terms/". A name that is one PMU's in full matches no other.
static void add_pmu_events(const struct event_lookup *lookup, const struct event_syntax *syntax,
			   struct event_list *events)
{
	const char *pattern = copy(lookup, syntax->name);
	struct text after_name = text_after(syntax->whole, syntax->name.length);
	size_t first = events->count;

	vector_each(pmu, &lookup->pmus) {
		bool is_exact = !strcmp(pmu->name, pattern);

		if (is_exact)
			events->count = first;
		if (pmu_matches(pmu, pattern))
			add_event(events,
				  arena_printf(&lookup->host->arena, "%s%.*s", pmu->name,
					       TEXT_ARGUMENTS(after_name)),
				  pmu);
		if (is_exact)
			return;
	}
}

// For an event that sysfs names, typed without its PMU.
static void add_alias_events(const struct event_lookup *lookup, const struct event_syntax *syntax,
			     struct event_list *events)
{
	size_t first = events->count;

	vector_each(pmu, &lookup->pmus)
		if (pmu_alias(lookup->host, pmu, copy(lookup, syntax->name)))
			add_event(events, name_on_pmu(lookup, syntax, pmu), pmu);
	if (events->count == first + 1)
		events->items[first].name = copy(lookup, syntax->whole);
}

// Adds the events that the source names, and rewrites `syntax` so that only terms and modifiers
// remain to be applied.
static struct error *add_sources(const struct event_lookup *lookup, struct event_syntax *syntax,
				 struct event_list *events)
{
	const struct generic_event *generic =
		generic_events_find(lookup->generic, copy(lookup, syntax->name));
	struct generic_event raw = { .type = ATTR_RAW };
	size_t first = events->count;

	if (syntax->address.length)
		return add_breakpoint(lookup, syntax, events);
	if (generic || raw_event_parse(syntax->name, &raw.config))
		add_generic(lookup, syntax, generic ? generic : &raw, events);
	else if (syntax->has_terms && !syntax->suffix.length)
		add_pmu_events(lookup, syntax, events);
	if (events->count > first)
		return NULL;
	add_alias_events(lookup, syntax, events);
	if (events->count > first) {
		struct term_syntax *alias = ARENA_NEW(&lookup->host->arena, struct term_syntax);

		*alias = (struct term_syntax){ .name = syntax->name, .next = syntax->terms };
		syntax->terms = alias;
	} else if (syntax->suffix.length) {
		TRY(add_tracepoints(lookup, syntax, events));
		syntax->suffix.length = 0;
	}
	if (events->count > first)
		return NULL;
	return lookup_error(lookup, syntax->name,
			    "no such event; \"crosstrace list\" shows this machine's");
}

static struct error *add_events(const struct event_lookup *lookup, struct event_syntax syntax,
				struct text group_modifiers, struct event_list *events)
{
	size_t first = events->count;

	TRY(add_sources(lookup, &syntax, events));
	for (size_t i = first; i < events->count; i++) {
		TRY(event_apply_terms(lookup, &events->items[i], syntax.terms));
		TRY(event_apply_modifiers(lookup, &events->items[i], syntax.suffix));
		TRY(event_apply_modifiers(lookup, &events->items[i], syntax.modifiers));
		TRY(event_apply_modifiers(lookup, &events->items[i], group_modifiers));
	}
	return NULL;
}

static bool is_on_a_core_pmu(const struct recorded_event *event)
{
	return event->pmu && event->pmu->is_core;
}

// The members on `core`, and those that need no core PMU, as one group.
static void add_group(const struct event_list *members, const struct pmu *core, const char *name,
		      struct event_list *events)
{
	size_t first = events->count;

	vector_each(member, members) {
		if (is_on_a_core_pmu(member) && member->pmu != core)
			continue;
		member->is_member = events->count > first;
		member->group_name = member->is_member ? NULL : name;
		vector_push(events, *member);
	}
}

// The kernel schedules a group on one PMU, so a hybrid CPU gets a group for each kind of core.
static void add_groups(const struct event_lookup *lookup, const struct event_list *members,
		       struct text given_name, struct event_list *events)
{
	const char *name = given_name.length ? copy(lookup, given_name) : "{anon_group}";
	size_t first = events->count;

	vector_each(pmu, &lookup->pmus) {
		bool is_used = false;

		vector_each(member, members)
			is_used |= is_on_a_core_pmu(member) && member->pmu == pmu;
		if (is_used)
			add_group(members, pmu, name, events);
	}
	if (events->count == first)
		add_group(members, NULL, name, events);
}

struct error *events_look_up(struct host *host, struct pmu_list pmus, const char *list,
			     struct event_list *events)
{
	const struct event_lookup lookup = { host, pmus, generic_events_list(&host->arena), list };
	const struct item_syntax *item;

	TRY(event_syntax_parse(list, &host->arena, &item));
	for (; item; item = item->next) {
		CLEANUP(event_list_deinit) struct event_list members = { 0 };

		for (const struct event_syntax *event = item->events; event; event = event->next)
			TRY(add_events(&lookup, *event, item->group_modifiers,
				       item->is_group ? &members : events));
		if (item->is_group)
			add_groups(&lookup, &members, item->group_name, events);
	}
	return NULL;
}
