#include "record/listing.h"

#include <errno.h>
#include <fnmatch.h>
#include <unistd.h>

#include "record/event_terms.h"
#include "record/tracefs.h"

enum listed_kind {
	LISTED_HARDWARE,
	LISTED_SOFTWARE,
	LISTED_CACHE,
	LISTED_PMU,
	LISTED_RAW,
	LISTED_BREAKPOINT,
	LISTED_TRACEPOINT,
	LISTED_KIND_COUNT,
};

static const struct {
	const char *choice, *long_choice, *label;
} kinds[LISTED_KIND_COUNT] = {
	[LISTED_HARDWARE] = { "hw", "hardware", "Hardware event" },
	[LISTED_SOFTWARE] = { "sw", "software", "Software event" },
	[LISTED_CACHE] = { "cache", "hwcache", "Hardware cache event" },
	[LISTED_PMU] = { "pmu", "pmu", "Kernel PMU event" },
	[LISTED_RAW] = { "raw", "raw", "Raw event descriptor" },
	[LISTED_BREAKPOINT] = { "breakpoint", "breakpoint", "Hardware breakpoint" },
	[LISTED_TRACEPOINT] = { "tracepoint", "tracepoint", "Tracepoint event" },
};

struct lister {
	struct event_lookup lookup;
	const struct kernel_calls *kernel;
	unsigned wanted_kinds; // a bit for each
	const char *pattern;
	struct buffer *out;
	bool was_refused;
};

static bool wants(const struct lister *lister, enum listed_kind kind)
{
	return lister->wanted_kinds & BIT(kind);
}

static void list(const struct lister *lister, enum listed_kind kind, const char *name)
{
	if (wants(lister, kind) && !fnmatch(lister->pattern, name, FNM_CASEFOLD))
		buffer_printf(lister->out, "  %-50s [%s]\n", name, kinds[kind].label);
}

// Only by opening a generic event can one tell whether the machine has it.
static bool can_open(struct lister *lister, const struct generic_event *generic)
{
	struct perf_attr attr = { .type = generic->type,
				  .size = ATTR_SIZE_FIRST,
				  .config = generic->config,
				  .flags = BIT(ATTR_DISABLED) | BIT(ATTR_EXCLUDE_KERNEL) |
					   BIT(ATTR_EXCLUDE_HV) };
	int result = lister->kernel->open(lister->kernel->context, &attr, 0, -1, -1);

	if (result >= 0)
		close(result);
	lister->was_refused |= result == -EACCES || result == -EPERM || result == -ENOSYS;
	return result >= 0;
}

static int compare_names(const void *a, const void *b)
{
	return strcmp(((const struct generic_event *)a)->name,
		      ((const struct generic_event *)b)->name);
}

static void list_generic(struct lister *lister, enum listed_kind kind, uint32_t type)
{
	vector_each(event, &lister->lookup.generic) {
		if (event->type != type || !wants(lister, kind) || !can_open(lister, event))
			continue;
		list(lister, kind,
		     !event->synonym || type == ATTR_HARDWARE_CACHE
			     ? event->name
			     : arena_printf(&lister->lookup.host->arena, "%s OR %s", event->name,
					    event->synonym));
	}
}

static void list_pmu(const struct lister *lister, const struct pmu *pmu)
{
	struct host *host = lister->lookup.host;
	struct string_list aliases = pmu_aliases(host, pmu), formats = pmu_formats(host, pmu);
	AUTO_BUFFER terms = { 0 };

	vector_each(alias, &aliases)
		list(lister, LISTED_PMU, arena_printf(&host->arena, "%s/%s/", pmu->name, *alias));
	vector_each(format, &formats)
		buffer_printf(&terms, "%s%s=N", terms.length ? "," : "", *format);
	if (formats.count)
		list(lister, LISTED_RAW,
		     arena_printf(&host->arena, "%s/%s/modifier", pmu->name,
				  buffer_terminate(&terms)));
}

static struct error *list_tracepoints(const struct lister *lister)
{
	struct tracefs_events found = { 0 };

	TRY(tracefs_match(lister->lookup.host, "*", "*", &found));
	vector_each(tracepoint, &found)
		list(lister, LISTED_TRACEPOINT, tracepoint->name);
	vector_deinit(&found);
	return NULL;
}

static void choose(struct lister *lister, const char *choice)
{
	lister->wanted_kinds = BIT(LISTED_KIND_COUNT) - 1;
	lister->pattern = "*";
	for (unsigned kind = 0; choice && kind < LISTED_KIND_COUNT; kind++) {
		if (!strcmp(choice, kinds[kind].choice) ||
		    !strcmp(choice, kinds[kind].long_choice)) {
			lister->wanted_kinds = 1U << kind;
			return;
		}
	}
	if (choice)
		lister->pattern = strpbrk(choice, "*?[") ? choice
							 : arena_printf(&lister->lookup.host->arena,
									"*%s*", choice);
}

struct error *list_events(struct host *host, const struct kernel_calls *kernel, const char *choice,
			  struct diagnostics *diagnostics, struct buffer *out)
{
	struct lister lister = { { host, pmus_find(host), generic_events_list(&host->arena), NULL },
				 kernel,
				 .out = out };

	choose(&lister, choice);
	vector_sort(&lister.lookup.generic, compare_names);
	list_generic(&lister, LISTED_HARDWARE, ATTR_HARDWARE);
	list_generic(&lister, LISTED_SOFTWARE, ATTR_SOFTWARE);
	list_generic(&lister, LISTED_CACHE, ATTR_HARDWARE_CACHE);
	if (lister.was_refused && !out->length)
		diagnose(
			diagnostics,
			"generic events are left out, as perf_event_open is refused; \"crosstrace record\" says why");
	vector_each(pmu, &lister.lookup.pmus)
		list_pmu(&lister, pmu);
	if (lister.lookup.pmus.core_count)
		list(&lister, LISTED_RAW, "rNNN");
	vector_each(pmu, &lister.lookup.pmus)
		if (pmu->type == ATTR_BREAKPOINT)
			list(&lister, LISTED_BREAKPOINT, "mem:<addr>[/len][:access]");
	struct error *error = wants(&lister, LISTED_TRACEPOINT) ? list_tracepoints(&lister) : NULL;

	if (!error || lister.wanted_kinds == BIT(LISTED_TRACEPOINT))
		return error;
	diagnose(diagnostics, "%s", error->message);
	error_destroy(error);
	return NULL;
}
