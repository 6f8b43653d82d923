#include "record/pmu.h"

#include <fnmatch.h>

#include "base/ranges.h"
#include "base/text.h"

static const struct cpu_set *read_cpus(struct host *host, const char *pmu, const char *file)
{
	const char *list = host_string(host, PMU_FOLDER "/%s/%s", pmu, file);

	if (!list)
		return NULL;
	struct cpu_set *cpus = ARENA_NEW(&host->arena, struct cpu_set);

	return cpu_set_parse(text_of(list), cpus) ? cpus : NULL;
}

struct pmu_list pmus_find(struct host *host)
{
	struct string_list names = host_list(host, "*", PMU_FOLDER);
	struct pmu_list list = { .items = ARENA_ARRAY(&host->arena, struct pmu, names.count) };

	for (size_t i = 0; i < names.count; i++) {
		const char *name = names.items[i];
		int64_t type = host_number(host, -1, PMU_FOLDER "/%s/type", name);
		const struct cpu_set *cores = read_cpus(host, name, "cpus");
		bool is_core = cores || !strcmp(name, "cpu") || !strcmp(name, "cpum_cf");

		if (type < 0)
			continue;
		list.items[list.count++] =
			(struct pmu){ name, (uint32_t)type, is_core,
				      cores ? cores : read_cpus(host, name, "cpumask") };
		list.core_count += is_core;
	}
	return list;
}

bool pmu_matches(const struct pmu *pmu, const char *pattern)
{
	struct text rest = text_of(pmu->name);

	if (!fnmatch(pattern, pmu->name, 0))
		return true;
	if (!text_starts_with(text_of(pattern), TEXT("uncore_")))
		text_consume(&rest, TEXT("uncore_"));
	return text_consume(&rest, text_of(pattern)) &&
	       strspn(rest.data, "0123456789_") == rest.length;
}

struct string_list pmu_formats(struct host *host, const struct pmu *pmu)
{
	return host_list(host, "*", PMU_FOLDER "/%s/format", pmu->name);
}

const char *pmu_format(struct host *host, const struct pmu *pmu, const char *term)
{
	return host_string(host, PMU_FOLDER "/%s/format/%s", pmu->name, term);
}

int config_word_index(struct text name)
{
	static const char *const names[CONFIG_WORDS] = { "config", "config1", "config2",
							 "config3" };

	for (int i = 0; i < CONFIG_WORDS; i++)
		if (text_is(name, names[i]))
			return i;
	return -1;
}

struct error *format_apply(const char *format, uint64_t value, uint64_t *const config[CONFIG_WORDS])
{
	struct text ranges = text_of(format), word = { 0 };
	unsigned width = 0;

	text_split(&ranges, ':', &word);
	int index = config_word_index(word);

	for (struct range bits; index >= 0 && text_next_range(&ranges, &bits) && bits.last < 64;)
		for (uint64_t bit = bits.first; bit <= bits.last; bit++, width++, value >>= 1)
			*config[index] = (*config[index] & ~BIT(bit)) | (value & 1) << bit;
	if (!width || ranges.length)
		return error_failed("the kernel gives this term the unknown format \"%s\"", format);
	if (value)
		return error_usage("the value is too large; the most is %#llx",
				   (unsigned long long)low_bits(UINT64_MAX, MIN(width, 64)));
	return NULL;
}

// Files such as "energy-pkg.scale" describe an event and are none themselves.
static bool is_alias_name(const char *name)
{
	static const char *const suffixes[] = { ".scale", ".unit", ".per-pkg", ".snapshot" };

	for (size_t i = 0; i < ARRAY_LENGTH(suffixes); i++)
		if (text_ends_with(text_of(name), text_of(suffixes[i])))
			return false;
	return true;
}

struct string_list pmu_aliases(struct host *host, const struct pmu *pmu)
{
	struct string_list files = host_list(host, "*", PMU_FOLDER "/%s/events", pmu->name);
	struct string_list aliases = { files.items, 0 };

	for (size_t i = 0; i < files.count; i++)
		if (is_alias_name(files.items[i]))
			aliases.items[aliases.count++] = files.items[i];
	return aliases;
}

const char *pmu_alias(struct host *host, const struct pmu *pmu, const char *name)
{
	struct string_list aliases = pmu_aliases(host, pmu);

	for (size_t i = 0; i < aliases.count; i++)
		if (!strcasecmp(aliases.items[i], name))
			return host_string(host, PMU_FOLDER "/%s/events/%s", pmu->name,
					   aliases.items[i]);
	return NULL;
}
