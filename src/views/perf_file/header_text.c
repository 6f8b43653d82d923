// --header: the header features, a line or a few for each.
#include <inttypes.h>
#include <sys/stat.h>
#include <time.h>

#include "base/escape.h"
#include "views/data_source.h"
#include "views/perf_file/perf_file.h"

struct header {
	struct buffer *out;
	const struct perf_file *file;
	struct feature_values values; // of the feature being printed
};

static uint64_t number(struct header *header)
{
	return feature_number(&header->values);
}

// The next value, which is text, between two others.
static void print_text(struct header *header, const char *before, const char *after)
{
	buffer_string(header->out, before);
	buffer_plain(header->out, feature_text(&header->values));
	buffer_string(header->out, after);
}

static void print_cpu_counts(struct header *header)
{
	uint64_t available = number(header), online = number(header);

	buffer_printf(header->out, "# nrcpus online : %" PRIu64 "\n# nrcpus avail : %" PRIu64 "\n",
		      online, available);
}

static void print_command_line(struct header *header)
{
	buffer_string(header->out, "# cmdline : ");
	for (uint64_t left = number(header); left; left--)
		print_text(header, "", " ");
	buffer_char(header->out, '\n');
}

static void print_events(struct header *header)
{
	vector_each(event, &header->file->events) {
		buffer_printf(header->out, "# event : name = %s, ", (*event)->cls.name.plain.data);
		vector_each(id, &(*event)->ids)
			buffer_printf(header->out, "%s %" PRIu64,
				      id == (*event)->ids.items ? ", id = {" : ",", *id);
		buffer_string(header->out, (*event)->ids.count ? " }," : ",");
		attr_print_fields(header->out, header->file, *event, " = ");
		buffer_char(header->out, '\n');
	}
}

static void print_siblings(struct header *header, const char *heading)
{
	for (uint64_t left = number(header); left; left--)
		print_text(header, heading, "\n");
}

static void skip(struct header *header, uint64_t count)
{
	for (; count && header->values.count; count--)
		number(header);
}

// The file has sockets, threads, each CPU, dies, each CPU's die; perf shows the dies second.
static void print_cpu_topology(struct header *header)
{
	uint64_t cpu_count = header->file->trace->cpu_count;

	print_siblings(header, "# sibling sockets : ");
	struct header dies = *header;

	skip(&dies, number(&dies));
	skip(&dies, 2 * cpu_count);
	print_siblings(&dies, "# sibling dies    : ");
	print_siblings(header, "# sibling threads : ");
	if (!header->values.count)
		buffer_string(header->out,
			      "# Core ID and Socket ID information is not available\n");
	for (uint64_t cpu = 0; cpu < cpu_count && header->values.count; cpu++) {
		buffer_printf(header->out, "# CPU %" PRIu64 ": Core ID %" PRId32 ", ", cpu,
			      (int32_t)number(header));
		if (dies.values.count)
			buffer_printf(header->out, "Die ID %" PRId32 ", ", (int32_t)number(&dies));
		buffer_printf(header->out, "Socket ID %" PRId32 "\n", (int32_t)number(header));
	}
}

static void print_numa_topology(struct header *header)
{
	for (uint64_t left = number(header); left; left--) {
		uint64_t node = number(header), total = number(header), unused = number(header);

		buffer_printf(header->out,
			      "# node%" PRIu64 " meminfo  : total = %" PRIu64 " kB, free = %" PRIu64
			      " kB\n# node%" PRIu64 " cpu list : ",
			      node, total, unused, node);
		print_text(header, "", "\n");
	}
}

static void print_pmu_mappings(struct header *header)
{
	uint64_t count = number(header);

	buffer_string(header->out, count ? "# pmu mappings: " : "# pmu mappings: not available");
	for (uint64_t i = 0; i < count; i++) {
		uint64_t type = number(header);

		print_text(header, i ? ", " : "", " = ");
		buffer_unsigned(header->out, type);
	}
	buffer_char(header->out, '\n');
}

static void print_groups(struct header *header)
{
	vector_each(event, &header->file->events) {
		if ((*event)->cls.group_leader != &(*event)->cls)
			continue;
		buffer_string(header->out, "# group: ");
		print_group(header->out, header->file, *event);
		buffer_char(header->out, '\n');
	}
}

static void print_caches(struct header *header)
{
	skip(header, 1);
	buffer_string(header->out, "# CPU cache info:\n");
	for (uint64_t left = number(header); left; left--) {
		AUTO_BUFFER kind = { 0 }, size = { 0 };
		uint64_t level = number(header);

		skip(header, 3);
		buffer_plain(&kind, feature_text(&header->values));
		buffer_plain(&size, feature_text(&header->values));
		buffer_printf(header->out, "#  L%" PRIu64 " %-15s %8s", level,
			      buffer_terminate(&kind), buffer_terminate(&size));
		print_text(header, " [", "]\n");
	}
}

static void print_sample_times(struct header *header)
{
	uint64_t first = number(header), last = number(header);

	buffer_string(header->out, "# time of first sample : ");
	buffer_seconds(header->out, first, 0, false);
	buffer_string(header->out, "\n# time of last sample : ");
	buffer_seconds(header->out, last, 0, false);
	buffer_printf(header->out, "\n# sample duration : %10.3f ms\n",
		      (double)(last - first) / NS_PER_MS);
}

// "0-3,8", from a count of bits and the words that hold them
static void print_bitmap(struct header *header)
{
	uint64_t size = number(header), word = 0, run = 0;
	const char *separator = "";

	for (uint64_t bit = 0; bit <= size; bit++) {
		if (bit % 64 == 0 && bit < size)
			word = number(header);
		if (bit < size && word & BIT(bit % 64)) {
			run++;
		} else if (run) {
			buffer_printf(header->out, "%s%" PRIu64, separator, bit - run);
			if (run > 1)
				buffer_printf(header->out, "-%" PRIu64, bit - 1);
			separator = ",";
			run = 0;
		}
	}
}

static void print_memory_topology(struct header *header)
{
	skip(header, 1);
	uint64_t block_size = number(header), count = number(header);

	buffer_printf(header->out, "# memory nodes (nr %" PRIu64 ", block size 0x%" PRIx64 "):\n",
		      count, block_size);
	for (; count; count--) {
		uint64_t node = number(header), blocks = 0;

		skip(header, 1);
		struct header words = *header;

		for (uint64_t left = align_up(number(&words), 64) / 64; left; left--)
			blocks += (uint64_t)__builtin_popcountll(number(&words));
		buffer_printf(header->out, "#  %3" PRIu64 " [", node);
		page_size_print(header->out, blocks * block_size);
		buffer_string(header->out, "]: ");
		print_bitmap(header);
		buffer_char(header->out, '\n');
	}
}

static void print_clock_resolution(struct header *header)
{
	buffer_printf(header->out, "# clockid frequency: %" PRIu64 " MHz\n", number(header) * 1000);
}

static void print_compression(struct header *header)
{
	skip(header, 1);
	uint64_t type = number(header), level = number(header), ratio = number(header);

	buffer_printf(header->out, "# compressed : %s, level = %" PRIu64 ", ratio = %" PRIu64 "\n",
		      type == 1 ? "Zstd" : "Unknown", level, ratio);
}

static void print_capabilities(struct header *header)
{
	uint64_t count = number(header);

	buffer_string(header->out,
		      count ? " pmu capabilities: " : " pmu capabilities: not available");
	for (uint64_t i = 0; i < count; i++) {
		print_text(header, i ? ", " : "", "=");
		print_text(header, "", "");
	}
	buffer_char(header->out, '\n');
}

static void print_cpu_capabilities(struct header *header)
{
	buffer_string(header->out, "# cpu");
	print_capabilities(header);
}

static void print_pmu_capabilities(struct header *header)
{
	for (uint64_t left = number(header); left; left--) {
		struct header capabilities = *header;

		skip(header, 2 * number(header));
		print_text(header, "# ", "");
		print_capabilities(&capabilities);
	}
}

static void print_clock_data(struct header *header)
{
	skip(header, 1);
	uint64_t id = number(header), time_of_day = number(header), reading = number(header);
	const char *name = perf_clock_name(id) ? perf_clock_name(id) : "(not found)";
	struct buffer *out = header->out;

	buffer_printf(out, "# clockid: %s (%" PRIu64 ")\n# reference time: ", name, id);
	buffer_date(out, time_of_day, false);
	buffer_printf(out, ".%06" PRIu64 " = ", time_of_day % NS_PER_SECOND / 1000);
	buffer_seconds(out, time_of_day, 0, false);
	buffer_string(out, " (TOD) = ");
	buffer_seconds(out, reading, 0, true);
	buffer_printf(out, " (%s)\n", name);
}

static void print_hybrid_topology(struct header *header)
{
	buffer_string(header->out, "# hybrid cpu system:\n");
	for (uint64_t left = number(header); left; left--) {
		print_text(header, "# ", " cpu list : ");
		print_text(header, "", "\n");
	}
}

// A feature has a function of its own, or else prints `before`, its one value if any, and `after`.
static const struct printer {
	void (*print)(struct header *header);
	bool is_long; // only shown in full
	const char *before, *after;
} printers[FEATURE_KNOWN_COUNT] = {
	[FEATURE_HOSTNAME] = { .before = "hostname : " },
	[FEATURE_OSRELEASE] = { .before = "os release : " },
	[FEATURE_VERSION] = { .before = "perf version : " },
	[FEATURE_ARCH] = { .before = "arch : " },
	[FEATURE_NRCPUS] = { .print = print_cpu_counts },
	[FEATURE_CPUDESC] = { .before = "cpudesc : " },
	[FEATURE_CPUID] = { .before = "cpuid : " },
	[FEATURE_TOTAL_MEM] = { .before = "total memory : ", .after = " kB" },
	[FEATURE_CMDLINE] = { .print = print_command_line },
	[FEATURE_EVENT_DESC] = { .print = print_events },
	[FEATURE_CPU_TOPOLOGY] = { .print = print_cpu_topology, .is_long = true },
	[FEATURE_NUMA_TOPOLOGY] = { .print = print_numa_topology, .is_long = true },
	[FEATURE_BRANCH_STACK] = { .before = "contains samples with branch stack" },
	[FEATURE_PMU_MAPPINGS] = { .print = print_pmu_mappings },
	[FEATURE_GROUP_DESC] = { .print = print_groups },
	[FEATURE_AUXTRACE] = { .before = "contains AUX area data (e.g. instruction trace)" },
	[FEATURE_STAT] = { .before = "contains stat data" },
	[FEATURE_CACHE] = { .print = print_caches, .is_long = true },
	[FEATURE_SAMPLE_TIME] = { .print = print_sample_times },
	[FEATURE_MEM_TOPOLOGY] = { .print = print_memory_topology, .is_long = true },
	[FEATURE_CLOCKID] = { .print = print_clock_resolution },
	[FEATURE_DIR_FORMAT] = { .before = "directory data version : " },
	[FEATURE_COMPRESSED] = { .print = print_compression },
	[FEATURE_CPU_PMU_CAPS] = { .print = print_cpu_capabilities },
	[FEATURE_CLOCK_DATA] = { .print = print_clock_data },
	[FEATURE_HYBRID_TOPOLOGY] = { .print = print_hybrid_topology, .is_long = true },
	[FEATURE_PMU_CAPS] = { .print = print_pmu_capabilities },
	[FEATURE_E_MACHINE] = { .before = "e_machine : " },
	[FEATURE_CLN_SIZE] = { .before = "cacheline size : " },
};

static void print_feature(struct header *header, unsigned id, bool in_full)
{
	const struct printer *printer = &printers[id];
	const struct feature_value *value = header->values.items;

	if (printer->is_long && !in_full) {
		buffer_printf(header->out, "# %s info available, use -I to display\n",
			      feature_name(id));
	} else if (printer->print) {
		printer->print(header);
	} else if (printer->before) {
		buffer_printf(header->out, "# %s", printer->before);
		if (header->values.count && value->text.length)
			buffer_plain(header->out, value->text);
		else if (header->values.count && value->number && id != FEATURE_AUXTRACE)
			buffer_unsigned(header->out, value->number);
		buffer_printf(header->out, "%s\n", printer->after ? printer->after : "");
	}
}

static void print_layout(struct buffer *out, const struct perf_file *file)
{
	struct section data = file->header.data;
	struct stat status;
	char date[32];

	// All that perf has to go by, too.
	if (strcmp(file->trace->path, "-") != 0 && !stat(file->trace->path, &status) &&
	    ctime_r(&status.st_mtime, date))
		buffer_printf(out, "# captured on    : %s", date);
	buffer_printf(out,
		      "# header version : %d\n# data offset    : %" PRIu64
		      "\n# data size      : %" PRIu64 "\n# feat offset    : %" PRIu64 "\n",
		      file->header.magic == PERF_MAGIC, data.offset, data.size,
		      data.offset + data.size);
}

void header_print(struct buffer *out, const struct perf_file *file, bool in_full)
{
	static const char rule[] = "# ========\n";
	unsigned unknown = 0;

	buffer_string(out, rule);
	print_layout(out, file);
	if (file->is_pipe)
		buffer_printf(out, "%s#\n", rule);
	for (unsigned id = 0; id < FEATURE_COUNT; id++) {
		struct header header = { out, file, file->features[id].values };

		if (file->features[id].is_present && feature_name(id))
			print_feature(&header, id, in_full);
		else
			unknown += file->features[id].is_present;
	}
	if (unknown)
		buffer_printf(out, "# unknown features, skipped : %u\n", unknown);
	if (file->is_pipe)
		return;
	buffer_string(out, "# missing features: ");
	for (unsigned id = FEATURE_TRACING_DATA; id <= FEATURE_PMU_CAPS; id++)
		if (!file->features[id].is_present)
			buffer_printf(out, "%s ", feature_name(id));
	buffer_printf(out, "\n%s#\n", rule);
}
