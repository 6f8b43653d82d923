#include "formats/perf/records.h"

#include "base/vector.h"
#include "formats/perf/body_layout.h"

const char *record_type_name(uint32_t type)
{
#define NAMED(name) [RECORD_##name] = #name
	static const char *const names[RECORD_TYPE_COUNT] = {
		NAMED(MMAP),
		NAMED(LOST),
		NAMED(COMM),
		NAMED(EXIT),
		NAMED(THROTTLE),
		NAMED(UNTHROTTLE),
		NAMED(FORK),
		NAMED(READ),
		NAMED(SAMPLE),
		NAMED(MMAP2),
		NAMED(AUX),
		NAMED(ITRACE_START),
		NAMED(LOST_SAMPLES),
		NAMED(SWITCH),
		NAMED(SWITCH_CPU_WIDE),
		NAMED(NAMESPACES),
		NAMED(KSYMBOL),
		NAMED(BPF_EVENT),
		NAMED(CGROUP),
		NAMED(TEXT_POKE),
		NAMED(AUX_OUTPUT_HW_ID),
		NAMED(CALLCHAIN_DEFERRED),
		NAMED(ATTR),
		NAMED(EVENT_TYPE),
		NAMED(TRACING_DATA),
		NAMED(BUILD_ID),
		NAMED(FINISHED_ROUND),
		NAMED(ID_INDEX),
		NAMED(AUXTRACE_INFO),
		NAMED(AUXTRACE),
		NAMED(AUXTRACE_ERROR),
		NAMED(THREAD_MAP),
		NAMED(CPU_MAP),
		NAMED(STAT_CONFIG),
		NAMED(STAT),
		NAMED(STAT_ROUND),
		NAMED(EVENT_UPDATE),
		NAMED(TIME_CONV),
		NAMED(FEATURE),
		NAMED(COMPRESSED),
		NAMED(FINISHED_INIT),
		NAMED(COMPRESSED2),
		NAMED(BPF_METADATA),
		NAMED(SCHEDSTAT_CPU),
		NAMED(SCHEDSTAT_DOMAIN),
	};
#undef NAMED

	return type < RECORD_TYPE_COUNT ? names[type] : NULL;
}

void record_body_layout(struct codec *codec, const struct record_header *header,
			union record_body *body)
{
	if (header->type < RECORD_FIRST_USER_TYPE)
		kernel_body_layout(codec, header, body);
	else
		user_body_layout(codec, header, body);
	// Padding after the first kind of compressed record would become part of the stream.
	if (!codec_reading(codec) && header->type != RECORD_COMPRESSED)
		codec_align(codec, 8);
}

uint64_t record_payload_size(const struct record_header *header, const union record_body *body)
{
	if (header->type == RECORD_AUXTRACE)
		return body->auxtrace.size;
	// simpleperf puts the tracing data inside the record.
	if (header->type == RECORD_TRACING_DATA && header->size <= RECORD_HEADER_SIZE + 8)
		return align_up(body->tracing_data_size, 8);
	return 0;
}

uint64_t stat_config_term(const union record_body *body, enum stat_config_term term)
{
	for (size_t i = 0; i < body->list.count; i++)
		if (words_at(body->list.words, 2 * i) == term)
			return words_at(body->list.words, 2 * i + 1);
	return 0;
}

void cpu_map_expand(const struct cpu_map *map, struct cpu_list *cpus)
{
	if (map->type == CPU_MAP_RANGE) {
		if (map->has_any_cpu)
			vector_push(cpus, -1);
		for (int32_t cpu = map->first; cpu <= map->last; cpu++)
			vector_push(cpus, cpu);
	}
	for (uint32_t i = 0; i < map->words.count; i++) {
		uint64_t word = words_at(map->words, i);

		if (map->type == CPU_MAP_LIST)
			vector_push(cpus, word == UINT16_MAX ? -1 : (int32_t)word);
		for (; map->type == CPU_MAP_MASK && word; word &= word - 1)
			vector_push(cpus,
				    (int32_t)(i * map->words.width * 8) + __builtin_ctzll(word));
	}
}
