// A round of counts as text.
#include <inttypes.h>
#include <math.h>

#include "base/escape.h"
#include "views/perf_file/stat.h"

#define METRIC_WIDTH 38
#define CACHE_MISS BIT(16)

enum hardware_event {
	CYCLES,
	INSTRUCTIONS,
	CACHE_REFERENCES,
	CACHE_MISSES,
	BRANCHES,
	BRANCH_MISSES,
	STALLED_FRONTEND = 7,
	STALLED_BACKEND,
};

void stat_print_table(struct buffer *out, const struct stat_round *round)
{
	if (round->is_first)
		buffer_printf(out, "%3s %8s %15s %15s %15s %15s %s\n", "CPU", "THREAD", "VAL",
			      "ENA", "RUN", "TIME", "EVENT");
	for (const struct stat_count *count = round->counts; count < round->counts + round->count;
	     count++)
		buffer_printf(out,
			      "%3" PRId32 " %8" PRId32 " %15" PRIu64 " %15" PRIu64 " %15" PRIu64
			      " %15" PRIu64 " %s\n",
			      count->cpu, count->tid, count->value, count->time_enabled,
			      count->time_running, round->time, count->event->cls.name.plain.data);
}

// One line of the report: an event on one CPU, or on all.
struct stat_line {
	const struct stat_round *round;
	const struct table *totals; // of all the round's lines, by total_key
	const struct perf_event *event;
	int32_t cpu; // -1 for all
};

static uint64_t total_key(const struct perf_event *event, int32_t cpu)
{
	return (uint64_t)event->index << 32 | (uint32_t)cpu;
}

static struct stat_count total_of(const struct stat_line *line, const struct perf_event *event)
{
	const struct stat_count *total = table_get(line->totals, total_key(event, line->cpu));

	return total ? *total : (struct stat_count){ 0 };
}

// The count of another event, taken at the same privilege levels and on the same kind of core.
static double related(const struct stat_line *line, uint32_t type, uint64_t config)
{
	const struct perf_attr *own = &line->event->attr;

	if (type != ATTR_SOFTWARE)
		config |= own->config & ~(uint64_t)UINT32_MAX;
	vector_each(event, &line->round->file->events) {
		const struct perf_attr *attr = &(*event)->attr;

		if (attr->type == type && attr->config == config &&
		    (type == ATTR_SOFTWARE || !((attr->flags ^ own->flags) & ATTR_EXCLUDE_LEVELS)))
			return (double)total_of(line, *event).value;
	}
	return 0;
}

static double running_nanoseconds(const struct stat_line *line)
{
	double task = related(line, ATTR_SOFTWARE, SOFTWARE_TASK_CLOCK);

	return task > 0 ? task : related(line, ATTR_SOFTWARE, SOFTWARE_CPU_CLOCK);
}

static void print_ratio(struct buffer *out, double value, double base, const char *unit)
{
	if (base > 0)
		buffer_printf(out, " # %8.3f %s", value / base, unit);
}

static void print_share(struct buffer *out, double value, double base, const char *words)
{
	if (base > 0)
		buffer_printf(out, " # %7.2f%% %s", 100 * value / base, words);
}

static void print_rate(struct buffer *out, double value, double nanoseconds)
{
	static const char *const units[] = { "/sec", "K/sec", "M/sec", "G/sec" };
	double seconds = nanoseconds / 1e9;
	size_t unit = 0;

	for (; seconds > 0 && value / seconds > 1000 && unit + 1 < ARRAY_LENGTH(units); unit++)
		seconds *= 1000;
	print_ratio(out, value, seconds, units[unit]);
}

// False if the event has no ratio of its own.
static bool print_hardware_metric(struct buffer *out, const struct stat_line *line, double value)
{
	static const struct {
		enum hardware_event base;
		const char *words;
	} shares[] = {
		[CACHE_MISSES] = { CACHE_REFERENCES, "of all cache refs" },
		[BRANCH_MISSES] = { BRANCHES, "of all branches" },
		[STALLED_FRONTEND] = { CYCLES, "frontend cycles idle" },
		[STALLED_BACKEND] = { CYCLES, "backend cycles idle" },
	};
	uint32_t which = (uint32_t)line->event->attr.config;
	double cycles = related(line, ATTR_HARDWARE, CYCLES);

	if (which == CYCLES)
		print_ratio(out, value, running_nanoseconds(line), "GHz");
	else if (which == INSTRUCTIONS && cycles > 0)
		buffer_printf(out, " # %7.2f  insn per cycle", value / cycles);
	else if (which < ARRAY_LENGTH(shares) && shares[which].words)
		print_share(out, value, related(line, ATTR_HARDWARE, shares[which].base),
			    shares[which].words);
	else
		return which == INSTRUCTIONS;
	return true;
}

static void print_metric(struct buffer *out, const struct stat_line *line, double value)
{
	static const char *const caches[] = { "of all L1-dcache accesses",
					      "of all L1-icache accesses",
					      "of all LL-cache accesses",
					      "of all dTLB cache accesses",
					      "of all iTLB cache accesses" };
	const struct perf_attr *attr = &line->event->attr;
	uint64_t cache = (uint32_t)attr->config - CACHE_MISS;

	if (line->event->cls.period_unit)
		print_ratio(out, value, (double)line->round->duration, "CPUs utilized");
	else if (attr->type == ATTR_HARDWARE_CACHE && cache < ARRAY_LENGTH(caches))
		print_share(out, value, related(line, ATTR_HARDWARE_CACHE, cache), caches[cache]);
	else if (attr->type != ATTR_HARDWARE || !print_hardware_metric(out, line, value))
		print_rate(out, value, running_nanoseconds(line));
}

static void print_line(struct buffer *out, const struct stat_line *line)
{
	const struct perf_event *event = line->event;
	struct stat_count total = total_of(line, event);
	bool is_counted = total.time_running && total.time_enabled;
	AUTO_BUFFER unit = { 0 }, metric = { 0 };

	if (!line->round->is_final) {
		buffer_seconds(out, line->round->time, 6, true);
		buffer_char(out, ' ');
	}
	if (line->cpu >= 0)
		buffer_printf(out, "CPU%-3" PRId32 " ", line->cpu);
	if (is_counted) {
		buffer_printf(out, "%18.*f ", floor(event->scale) < event->scale ? 2 : 0,
			      (double)total.value * event->scale);
		print_metric(&metric, line, (double)total.value);
	} else {
		buffer_printf(out, "%18s ", "<not counted>");
	}
	buffer_plain(&unit, text_of(event->unit ? event->unit : ""));
	buffer_printf(out, "%-4s %-32s%-*s", buffer_terminate(&unit), event->cls.name.plain.data,
		      METRIC_WIDTH, buffer_terminate(&metric));
	if (total.time_running != total.time_enabled && total.time_enabled)
		buffer_printf(out, "  (%.2f%%)",
			      100.0 * (double)total.time_running / (double)total.time_enabled);
	buffer_char(out, '\n');
}

static void print_heading(struct buffer *out, const struct stat_round *round)
{
	if (!round->is_final && round->is_first)
		buffer_printf(out, "#%15s%s %18s unit events\n", "time",
			      round->is_by_cpu ? " CPU   " : "", "counts");
	if (!round->is_final)
		return;
	buffer_string(out, "\n Performance counter stats for '");
	buffer_string(out, round->file->features[FEATURE_CMDLINE].is_present ? "" : "pipe");
	vector_each(property, &round->file->trace->properties)
		if (!strcmp(property->name, "command"))
			buffer_plain(out, text_of(property->value));
	buffer_string(out, "':\n\n");
}

// Adds up the counts of each line in `lines`, and returns how many there are.
static size_t add_up(const struct stat_round *round, struct stat_count *lines, struct table *totals)
{
	for (size_t i = 0; i < round->count; i++) {
		const struct stat_count *count = &round->counts[i];
		int32_t cpu = round->is_by_cpu ? count->cpu : -1;
		struct stat_count *total = table_get(totals, total_key(count->event, cpu));

		if (!total) {
			total = &lines[totals->count];
			*total = (struct stat_count){ count->event, .cpu = cpu };
			table_put(totals, total_key(count->event, cpu), total);
		}
		total->value += count->value;
		total->time_enabled += count->time_enabled;
		total->time_running += count->time_running;
	}
	return totals->count;
}

void stat_print_report(struct buffer *out, const struct stat_round *round)
{
	AUTO_FREE struct stat_count *lines = allocate(round->count, sizeof(*lines));
	CLEANUP(table_deinit) struct table totals = { 0 };
	size_t line_count = add_up(round, lines, &totals);

	print_heading(out, round);
	for (size_t i = 0; i < line_count; i++)
		print_line(out,
			   &(struct stat_line){ round, &totals, lines[i].event, lines[i].cpu });
	if (round->is_final)
		buffer_printf(out, "\n %17.9f seconds time elapsed\n\n", (double)round->time / 1e9);
}
