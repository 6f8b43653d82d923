// Writes the parts of the payload. web/recording.js has their types.
#include "views/page/findings.h"

#include <inttypes.h>

#include "base/escape.h"
#include "formats/pcie/tlp_text.h"
#include "views/page/payload.h"
#include "views/page/stacks.h"

// Appends `before` as it is, then the text as a JSON string.
static void add_string(struct buffer *payload, const char *before, struct text text)
{
	AUTO_BUFFER plain = { 0 };

	buffer_plain(&plain, text);
	buffer_string(payload, before);
	buffer_json_string(payload, buffer_as_text(&plain));
}

static void describe_summary(struct summary *summary, struct buffer *payload)
{
	AUTO_BUFFER text = { 0 };

	summary_print(summary, true, &text);
	payload_begin_value(payload, "summary");
	buffer_json_string(payload, buffer_as_text(&text));
	payload_end_value(payload);
}

static void describe_traffic(const struct traffic *traffic, struct buffer *payload)
{
	vector_each(device, &traffic->devices) {
		for (enum tlp_kind kind = 0; kind < TLP_KIND_COUNT; kind++) {
			const struct kind_traffic *counts = (*device)->kinds[kind];

			if (!counts)
				continue;
			payload_next_item(payload);
			buffer_string(payload, "{\"device\":\"");
			device_print_id(payload, *device);
			buffer_printf(
				payload,
				"\",\"kind\":\"%s\",\"packets\":%" PRIu64 ",\"bytes\":%" PRIu64 "}",
				tlp_kind_name(kind).data, kind_packets(counts), counts->bytes);
		}
	}
}

static void describe_inputs(struct findings *findings, struct buffer *payload)
{
	payload_begin_list(payload, "inputs");
	vector_each(item, &findings->catalog->traces) {
		const struct trace *trace = *item;
		const struct traffic *traffic = *vector_slot(&findings->traffic, trace->index);

		payload_next_item(payload);
		add_string(payload, "{\"path\":", text_of(trace->path));
		add_string(payload, ",\"format\":", text_of(trace->format));
		add_string(payload, ",\"machine\":", text_of(trace->machine ? trace->machine : ""));
		buffer_printf(payload, ",\"countsTicks\":%s,\"traffic\":[",
			      trace->clock.counts_ticks ? "true" : "false");
		if (traffic)
			describe_traffic(traffic, payload);
		buffer_string(payload, "]}");
	}
	payload_end_list(payload);
}

static void describe_events(const struct catalog *catalog, struct buffer *payload)
{
	payload_begin_list(payload, "events");
	vector_each(cls, &catalog->classes) {
		payload_next_item(payload);
		add_string(payload, "{\"name\":", (*cls)->name.raw);
		buffer_printf(payload, ",\"input\":%" PRIu32 ",\"isTrace\":%s}",
			      (*cls)->trace->index,
			      (*cls)->family == FAMILY_TRACE ? "true" : "false");
	}
	payload_end_list(payload);
}

static void describe_contexts(const struct findings *findings, struct buffer *payload)
{
	payload_begin_list(payload, "contexts");
	vector_each(item, &findings->contexts) {
		const struct context *context = *item;

		payload_next_item(payload);
		buffer_printf(payload, "[%" PRIu32 ",%d,%" PRId32 ",%" PRId32 ",%s,",
			      context->trace->index, context->cls ? (int)context->cls->index : -1,
			      context->cpu, context->tid, context->has_time ? "true" : "false");
		buffer_json_string(payload, context->comm->plain);
		buffer_char(payload, ']');
	}
	payload_end_list(payload);
}

static void describe_gap_places(const struct gaps *gaps, struct buffer *payload)
{
	payload_begin_list(payload, "gapPlaces");
	vector_each(place, &gaps->places) {
		payload_next_item(payload);
		buffer_printf(payload, "[%" PRIu32 ",%" PRId32 "]", (*place)->trace->index,
			      (*place)->cpu);
	}
	payload_end_list(payload);
}

// A time is a step from the row before, with its sign in the lowest bit.
static void describe_rows(struct bins *bins, const char *name, struct buffer *payload)
{
	static const char *const fields[] = { "time", "context", "stack", "count", "weight" };
	column columns[ARRAY_LENGTH(fields)] = { 0 };
	uint64_t previous = 0;

	bins_limit_rows(bins, PAGE_MAX_ROWS);
	unsigned time_shift = bins->weighs_time ? 0 : bins->shift;

	vector_each(row, &bins->rows) {
		uint64_t time = (uint64_t)(row->time >> time_shift), step = time - previous;
		uint64_t values[] = { step << 1 ^ -(step >> 63), row->series->key >> 32,
				      (uint32_t)row->series->key, row->count, row->weight };

		for (size_t i = 0; i < ARRAY_LENGTH(fields); i++)
			vector_push(&columns[i], values[i]);
		previous = time;
	}
	payload_begin_value(payload, name);
	buffer_printf(payload,
		      "{\"bin\":%" PRIu64 ",\"timeUnit\":%" PRIu64 ",\"first\":%" PRId64
		      ",\"last\":%" PRId64 "}",
		      BIT(bins->shift), BIT(time_shift), bins->first, bins->last);
	payload_end_value(payload);
	for (size_t i = 0; i < ARRAY_LENGTH(fields); i++) {
		AUTO_FREE char *column_name = format_string("%s.%s", name, fields[i]);

		payload_add_column(payload, column_name, &columns[i]);
	}
}

void findings_describe(struct findings *findings, struct buffer *payload)
{
	describe_summary(findings->summary, payload);
	describe_inputs(findings, payload);
	describe_events(findings->catalog, payload);
	describe_contexts(findings, payload);
	describe_stacks(payload, &findings->stacks, &findings->samples);
	describe_rows(&findings->samples, "samples", payload);
	describe_rows(&findings->runs, "runs", payload);
	describe_gap_places(&findings->gaps, payload);
	describe_rows(&findings->gaps.rows, "gaps", payload);
}
