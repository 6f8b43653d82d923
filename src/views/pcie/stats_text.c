#include "views/pcie/stats_text.h"

#include <inttypes.h>

#include "base/escape.h"
#include "formats/pcie/tlp_text.h"

static const char *direction_name(struct ptt_setup setup)
{
	static const char *const names[2][4] = {
		{ "inbound only", "outbound only",
		  "outbound, with inbound requests and class B completions",
		  "outbound, with inbound class A completions" },
		{ "reserved", "outbound only", "inbound requests and class B completions only",
		  "inbound class A completions only" },
	};

	return setup.direction < 4 ? names[setup.is_8dw][setup.direction] : "reserved";
}

void print_ptt_setup(struct buffer *out, const char *event_name, struct ptt_setup setup)
{
	if (*event_name) {
		buffer_string(out, "# event:     ");
		buffer_plain(out, text_of(event_name));
		buffer_char(out, '\n');
	}
	buffer_printf(out, "# entries:   %s\n",
		      setup.is_8dw ? "8DW" : "4DW, which do not record attributes or poisoning");
	if (setup.traffic)
		buffer_printf(out, "# direction: %s\n# types:    %s%s%s\n", direction_name(setup),
			      setup.traffic & PTT_POSTED ? " posted" : "",
			      setup.traffic & PTT_NON_POSTED ? " non-posted" : "",
			      setup.traffic & PTT_COMPLETIONS ? " completion" : "");
}

static uint64_t device_packets(const struct device_traffic *device)
{
	uint64_t count = 0;

	for (enum tlp_kind kind = 0; kind < TLP_KIND_COUNT; kind++)
		count += kind_packets(device->kinds[kind]);
	return count;
}

static void print_device_title(struct buffer *out, const struct device_traffic *device,
			       const struct pcie_options *options, uint64_t all_payload)
{
	struct text name = device_name(&options->names, device->id);
	uint64_t payload = device_payload(device);

	buffer_char(out, '\n');
	device_print_id(out, device);
	buffer_string(out, name.length ? "  " : "");
	buffer_plain(out, name);
	buffer_printf(out, "\n  packets: %" PRIu64 ", payload bytes: %" PRIu64,
		      device_packets(device), payload);
	if (all_payload)
		buffer_printf(out, " (%.1f%%)", 100.0 * (double)payload / (double)all_payload);
	buffer_char(out, '\n');
}

// The width of a column of the histogram; 0 if it is empty.
static int size_column_width(const struct device_traffic *device, unsigned size_class)
{
	uint64_t most = 0;

	for (enum tlp_kind kind = 0; kind < TLP_KIND_COUNT; kind++)
		if (device->kinds[kind])
			most = MAX(most, device->kinds[kind]->packets_by_size[size_class]);
	return most ? (int)MAX(decimal_length(most), sizeof("<=4096") - 1) + 1 : 0;
}

static void print_kinds(struct buffer *out, const struct device_traffic *device)
{
	int widths[SIZE_CLASS_COUNT];

	buffer_printf(out, "  %-8s %10s %13s", "kind", "packets", "bytes");
	for (unsigned i = 0; i < SIZE_CLASS_COUNT; i++) {
		unsigned limit = size_class_limit(i);

		widths[i] = size_column_width(device, i);
		if (widths[i])
			buffer_printf(out, "%*s%u", widths[i] - (int)decimal_length(limit),
				      limit ? "<=" : "", limit);
	}
	for (enum tlp_kind kind = 0; kind < TLP_KIND_COUNT; kind++) {
		const struct kind_traffic *counts = device->kinds[kind];

		if (!counts)
			continue;
		buffer_printf(out, "\n  %-8s %10" PRIu64 " %13" PRIu64, tlp_kind_name(kind).data,
			      kind_packets(counts), counts->bytes);
		for (unsigned i = 0; i < SIZE_CLASS_COUNT; i++)
			if (widths[i])
				buffer_printf(out, "%*" PRIu64, widths[i],
					      counts->packets_by_size[i]);
	}
	buffer_char(out, '\n');
}

static int compare_bytes(const void *a, const void *b)
{
	const struct bin *first = a, *second = b;

	if (first->bytes != second->bytes)
		return COMPARE(second->bytes, first->bytes);
	return COMPARE(first->index, second->index);
}

static void print_ranges(struct buffer *out, const struct tally *pages, uint64_t wanted)
{
	AUTO_FREE struct bin *bins = tally_sorted(pages, compare_bytes);
	size_t count = (size_t)MIN(wanted, pages->bins.count);

	if (count)
		buffer_printf(out, "  busiest address ranges (%zu of %zu):\n", count,
			      pages->bins.count);
	for (size_t i = 0; i < count; i++) {
		uint64_t first = bins[i].index << pages->shift;

		buffer_printf(
			out, "  %8s %10" PRIu64 " %13" PRIu64 "  0x%" PRIx64 "-0x%" PRIx64 "\n", "",
			bins[i].count, bins[i].bytes, first, first + (BIT(pages->shift) - 1));
	}
}

static void print_errors(struct buffer *out, const struct device_traffic *device)
{
	const char *title = "  errors:\n";

	for (unsigned problem = 0; problem < TLP_PROBLEM_COUNT; problem++) {
		if (!device->problems[problem])
			continue;
		buffer_printf(out, "%s  %19" PRIu64 "  ", title, device->problems[problem]);
		buffer_commit(out, put_tlp_problems(buffer_reserve(out, TLP_TEXT_MAX_LENGTH),
						    1U << problem));
		buffer_char(out, '\n');
		title = "";
	}
}

static void print_endings(struct buffer *out, const struct device_traffic *device)
{
	static const char *const meanings[ENDING_COUNT] = {
		[ENDED_COMPLETED] = "answered",
		[ENDED_NOT_TRACED] = "without a completion, which the settings may leave out",
		[ENDED_TAG_REUSED] = "unanswered when the tag was used again",
		[ENDED_TRACE_ENDED] = "unanswered at the end of the trace",
		[ENDED_NO_REQUEST] = "completions without a request in the trace",
	};
	const char *title = "  transactions:\n";

	for (size_t ending = 0; ending < ENDING_COUNT; ending++) {
		if (!device->endings[ending])
			continue;
		buffer_printf(out, "%s  %19" PRIu64 "  %s\n", title, device->endings[ending],
			      meanings[ending]);
		title = "";
	}
}

static void print_duration(struct buffer *out, const char *label, const struct ptt_clock *clock,
			   uint64_t ticks)
{
	buffer_string(out, label);
	buffer_commit(out, put_duration(buffer_reserve(out, DURATION_MAX_LENGTH), clock, ticks));
}

static void print_latency(struct buffer *out, const struct latencies *latencies,
			  const struct ptt_clock *clock)
{
	print_duration(out, "  latency: min ", clock, latencies_percentile(latencies, 0));
	print_duration(out, ", p50 ", clock, latencies_percentile(latencies, 50));
	print_duration(out, ", p90 ", clock, latencies_percentile(latencies, 90));
	print_duration(out, ", p99 ", clock, latencies_percentile(latencies, 99));
	print_duration(out, ", max ", clock, latencies->longest);
	buffer_char(out, '\n');
}

void print_traffic(struct buffer *out, const struct traffic *traffic,
		   const struct pcie_options *options)
{
	uint64_t packets = traffic->undefined_count, payload = 0, answered = 0;

	vector_each(device, &traffic->devices) {
		packets += device_packets(*device);
		payload += device_payload(*device);
		answered += (*device)->endings[ENDED_COMPLETED];
	}
	buffer_printf(out, "# packets:   %" PRIu64 ", each counted for its requester\n", packets);
	if (traffic->undefined_count)
		buffer_printf(out,
			      "# malformed: %" PRIu64 " of undefined type, from no known device\n",
			      traffic->undefined_count);
	if (answered && !options->clock.reading)
		buffer_string(out,
			      "# latency:   needs --time-field counter or --time-field delta\n");
	vector_each(device, &traffic->devices) {
		print_device_title(out, *device, options, payload);
		print_kinds(out, *device);
		print_ranges(out, &(*device)->pages, options->range_count);
		print_errors(out, *device);
		print_endings(out, *device);
		if ((*device)->latencies.count)
			print_latency(out, &(*device)->latencies, &options->clock);
	}
}

static void print_kind_row(struct buffer *out, const struct device_traffic *device,
			   enum tlp_kind kind, const struct pcie_options *options)
{
	const struct kind_traffic *counts = device->kinds[kind];

	device_print_id(out, device);
	buffer_char(out, ',');
	buffer_csv_cell(out, device_name(&options->names, device->id));
	buffer_printf(out, ",%s,%" PRIu64 ",%" PRIu64, tlp_kind_name(kind).data,
		      kind_packets(counts), counts->bytes);
	for (unsigned i = 0; i < SIZE_CLASS_COUNT; i++)
		buffer_printf(out, ",%" PRIu64, counts->packets_by_size[i]);
	buffer_char(out, '\n');
}

void print_traffic_csv(struct buffer *out, const struct traffic *traffic,
		       const struct pcie_options *options)
{
	buffer_string(out, "requester,name,kind,packets,bytes");
	for (unsigned i = 0; i < SIZE_CLASS_COUNT; i++)
		buffer_printf(out, ",up_to_%u", size_class_limit(i));
	buffer_char(out, '\n');
	vector_each(device, &traffic->devices)
		for (enum tlp_kind kind = 0; kind < TLP_KIND_COUNT; kind++)
			if ((*device)->kinds[kind])
				print_kind_row(out, *device, kind, options);
	if (traffic->undefined_count) {
		buffer_printf(out, ",,invalid,%" PRIu64, traffic->undefined_count);
		buffer_repeat(out, ',', 1 + SIZE_CLASS_COUNT);
		buffer_char(out, '\n');
	}
}
