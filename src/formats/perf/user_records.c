// The layouts of the records that the recorder adds.
#include "formats/perf/body_layout.h"

#define AUXTRACE_MESSAGE_SIZE 64

static void require(struct codec *codec, bool condition)
{
	if (!condition)
		cursor_fail(&codec->cursor);
}

static void build_id_layout(struct codec *codec, uint16_t misc, union record_body *body)
{
	struct bytes *id = &body->build_id.id;
	size_t written_size = misc & MISC_BUILD_ID_SIZE ? id->size : 0;

	codec_i32(codec, &body->build_id.pid);
	codec_bytes(codec, id, BUILD_ID_FIELD_SIZE);
	size_t size = (size_t)codec_uint(codec, written_size, 1);

	if (misc & MISC_BUILD_ID_SIZE)
		id->size = MIN(size, id->size);
	codec_pad(codec, 3);
	final_text_layout(codec, &body->build_id.path);
}

static void auxtrace_layout(struct codec *codec, struct auxtrace_record *auxtrace)
{
	codec_u64(codec, &auxtrace->size);
	codec_u64(codec, &auxtrace->offset);
	codec_u64(codec, &auxtrace->reference);
	codec_u32(codec, &auxtrace->index);
	codec_i32(codec, &auxtrace->tid);
	codec_i32(codec, &auxtrace->cpu);
}

static void auxtrace_error_layout(struct codec *codec, struct auxtrace_error_record *error)
{
	codec_u32(codec, &error->type);
	codec_u32(codec, &error->code);
	codec_i32(codec, &error->cpu);
	codec_i32(codec, &error->pid);
	codec_i32(codec, &error->tid);
	codec_u32(codec, &error->version);
	codec_u64(codec, &error->ip);
	if (error->version)
		codec_u64(codec, &error->time);
	codec_text(codec, &error->message,
		   codec_reading(codec) ? MIN(codec->cursor.left, AUXTRACE_MESSAGE_SIZE)
					: AUXTRACE_MESSAGE_SIZE);
}

static void thread_map_entry_layout(struct codec *codec, struct thread_map_entry *entry)
{
	codec_u64(codec, &entry->tid);
	codec_text(codec, &entry->comm, THREAD_MAP_ENTRY_SIZE - 8);
}

struct thread_map_entry thread_map_entry(const struct thread_map *map, size_t index)
{
	struct codec codec =
		codec_reader(bytes_slice(map->entries, index * THREAD_MAP_ENTRY_SIZE, SIZE_MAX),
			     map->big_endian);
	struct thread_map_entry entry = { .comm = TEXT("") };

	thread_map_entry_layout(&codec, &entry);
	return entry;
}

static void thread_map_layout(struct codec *codec, struct thread_map *map)
{
	uint64_t count = codec_uint(codec, map->entries.size / THREAD_MAP_ENTRY_SIZE, 8);

	if (codec_reading(codec)) {
		map->big_endian = codec->cursor.big_endian;
		codec_bytes(codec, &map->entries, MIN(count, UINT16_MAX) * THREAD_MAP_ENTRY_SIZE);
		return;
	}
	for (size_t i = 0; i < count; i++) {
		struct thread_map_entry entry = thread_map_entry(map, i);

		thread_map_entry_layout(codec, &entry);
	}
}

static void cpu_map_layout(struct codec *codec, struct cpu_map *map)
{
	codec_u16(codec, &map->type);
	if (map->type == CPU_MAP_RANGE) {
		codec_u8(codec, &map->has_any_cpu);
		codec_pad(codec, 1);
		codec_u16(codec, &map->first);
		codec_u16(codec, &map->last);
		return;
	}
	uint64_t count = codec_uint(codec, map->words.count, 2);
	uint64_t width = map->type == CPU_MAP_MASK ? codec_uint(codec, map->words.width, 2) : 2;

	require(codec, map->type == CPU_MAP_LIST ||
			       (map->type == CPU_MAP_MASK && (width == 4 || width == 8)));
	if (width == 8)
		codec_pad(codec, 4);
	if (!codec_overrun(codec))
		codec_words(codec, &map->words, count, (uint8_t)width);
}

static void event_update_layout(struct codec *codec, struct event_update_record *update)
{
	codec_u64(codec, &update->type);
	codec_u64(codec, &update->id);
	if (update->type == UPDATE_SCALE)
		codec_u64(codec, &update->scale_bits);
	else if (update->type == UPDATE_CPUS)
		cpu_map_layout(codec, &update->cpus);
	else
		final_text_layout(codec, &update->text);
}

static void stat_layout(struct codec *codec, struct stat_record *stat)
{
	codec_u64(codec, &stat->id);
	codec_i32(codec, &stat->cpu);
	codec_i32(codec, &stat->thread);
	codec_u64(codec, &stat->value);
	codec_u64(codec, &stat->time_enabled);
	codec_u64(codec, &stat->time_running);
}

static void time_conv_layout(struct codec *codec, struct time_conv_record *conversion)
{
	codec_u64(codec, &conversion->shift);
	codec_u64(codec, &conversion->multiplier);
	codec_u64(codec, &conversion->zero);
	if (codec_reading(codec))
		conversion->is_long = codec->cursor.left > 0;
	if (!conversion->is_long)
		return;
	codec_u64(codec, &conversion->cycles);
	codec_u64(codec, &conversion->mask);
	codec_u8(codec, &conversion->has_zero);
	codec_u8(codec, &conversion->is_short_counter);
}

static void list_layout(struct codec *codec, unsigned words_each, union record_body *body)
{
	codec_u64(codec, &body->list.count);
	final_words_layout(codec, &body->list.words);
	require(codec, body->list.count <= body->list.words.count / words_each);
}

void user_body_layout(struct codec *codec, const struct record_header *header,
		      union record_body *body)
{
	switch (header->type) {
	case RECORD_ATTR:
		attr_layout(codec, &body->attr.attr);
		final_words_layout(codec, &body->attr.ids);
		break;
	case RECORD_EVENT_TYPE:
		codec_u64(codec, &body->named.id);
		final_text_layout(codec, &body->named.name);
		break;
	case RECORD_TRACING_DATA:
		codec_u32(codec, &body->tracing_data_size);
		break;
	case RECORD_BUILD_ID:
		build_id_layout(codec, header->misc, body);
		break;
	case RECORD_FINISHED_ROUND:
	case RECORD_FINISHED_INIT:
		break;
	case RECORD_ID_INDEX:
	case RECORD_STAT_CONFIG:
		list_layout(codec, header->type == RECORD_ID_INDEX ? 4 : 2, body);
		break;
	case RECORD_AUXTRACE_INFO:
		codec_u32(codec, &body->auxtrace_info.type);
		codec_pad(codec, 4);
		final_words_layout(codec, &body->auxtrace_info.words);
		break;
	case RECORD_AUXTRACE:
		auxtrace_layout(codec, &body->auxtrace);
		break;
	case RECORD_AUXTRACE_ERROR:
		auxtrace_error_layout(codec, &body->auxtrace_error);
		break;
	case RECORD_THREAD_MAP:
		thread_map_layout(codec, &body->thread_map);
		break;
	case RECORD_CPU_MAP:
		cpu_map_layout(codec, &body->cpu_map);
		break;
	case RECORD_STAT:
		stat_layout(codec, &body->stat);
		break;
	case RECORD_STAT_ROUND:
		codec_u64(codec, &body->stat_round.type);
		codec_u64(codec, &body->stat_round.time);
		break;
	case RECORD_EVENT_UPDATE:
		event_update_layout(codec, &body->event_update);
		break;
	case RECORD_TIME_CONV:
		time_conv_layout(codec, &body->time_conv);
		break;
	case RECORD_FEATURE:
		codec_u64(codec, &body->feature.id);
		final_bytes_layout(codec, &body->feature.content);
		break;
	case RECORD_COMPRESSED2:
		counted_bytes_layout(codec, &body->bytes, 8);
		break;
	case RECORD_BPF_METADATA:
		codec_text(codec, &body->bpf_metadata.program, 512);
		codec_u64(codec, &body->bpf_metadata.count);
		final_bytes_layout(codec, &body->bpf_metadata.entries);
		break;
	case RECORD_SCHEDSTAT_CPU:
	case RECORD_SCHEDSTAT_DOMAIN:
		codec_u64(codec, &body->schedstat.time);
		codec_u32(codec, &body->schedstat.cpu);
		codec_u16(codec, &body->schedstat.version);
		codec_u16(codec, &body->schedstat.domain);
		final_bytes_layout(codec, &body->schedstat.counters);
		break;
	default:
		final_bytes_layout(codec, &body->bytes);
	}
}
