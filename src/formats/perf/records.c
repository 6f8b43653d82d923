#include "formats/perf/records.h"

#define BUILD_ID_FIELD_SIZE 20
#define AUXTRACE_MESSAGE_SIZE 64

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

void section_layout(struct codec *codec, struct section *section)
{
	codec_u64(codec, &section->offset);
	codec_u64(codec, &section->size);
}

void file_header_layout(struct codec *codec, struct file_header *header)
{
	codec_u64(codec, &header->magic);
	codec_u64(codec, &header->size);
	if (header->size == PIPE_HEADER_SIZE)
		return;
	codec_u64(codec, &header->attr_entry_size);
	section_layout(codec, &header->attrs);
	section_layout(codec, &header->data);
	section_layout(codec, &header->event_types);
	if (header->size < FILE_HEADER_SIZE) // from before there were features
		return;
	for (size_t i = 0; i < ARRAY_LENGTH(header->features); i++)
		codec_u64(codec, &header->features[i]);
}

// These three fill the rest of the body.
static void final_text_layout(struct codec *codec, struct text *text)
{
	codec_text(codec, text, codec_reading(codec) ? codec->cursor.left : text->length + 1);
}

static void final_bytes_layout(struct codec *codec, struct bytes *bytes)
{
	codec_bytes(codec, bytes, codec_reading(codec) ? codec->cursor.left : bytes->size);
}

static void final_words_layout(struct codec *codec, struct words *words)
{
	codec_words(codec, words, codec_reading(codec) ? codec->cursor.left / 8 : words->count, 8);
}

static void require(struct codec *codec, bool condition)
{
	if (!condition)
		cursor_fail(&codec->cursor);
}

// Before Linux 3.16, and in RHEL 7.0, the path came where the protection and flags now are.
static bool starts_with_path(const struct codec *codec)
{
	return codec->cursor.left &&
	       (*codec->cursor.position == '/' || *codec->cursor.position == '[');
}

static void mmap_layout(struct codec *codec, const struct record_header *header,
			struct mmap_record *mmap)
{
	codec_i32(codec, &mmap->pid);
	codec_i32(codec, &mmap->tid);
	codec_u64(codec, &mmap->start);
	codec_u64(codec, &mmap->size);
	codec_u64(codec, &mmap->file_offset);
	if (header->type == RECORD_MMAP2 && header->misc & MISC_MMAP_BUILD_ID) {
		size_t size = (size_t)codec_uint(codec, mmap->build_id.size, 1);

		codec_pad(codec, 3);
		codec_bytes(codec, &mmap->build_id, BUILD_ID_FIELD_SIZE);
		mmap->build_id.size = MIN(size, mmap->build_id.size);
	} else if (header->type == RECORD_MMAP2) {
		codec_u32(codec, &mmap->major);
		codec_u32(codec, &mmap->minor);
		codec_u64(codec, &mmap->inode);
		codec_u64(codec, &mmap->generation);
	}
	if (header->type == RECORD_MMAP2 && codec_reading(codec) && starts_with_path(codec)) {
		mmap->protection = MMAP_READ | (header->misc & MISC_MMAP_DATA ? 0 : MMAP_EXECUTE);
	} else if (header->type == RECORD_MMAP2) {
		codec_u32(codec, &mmap->protection);
		codec_u32(codec, &mmap->flags);
	}
	final_text_layout(codec, &mmap->path);
}

static void task_layout(struct codec *codec, struct task_record *task)
{
	codec_i32(codec, &task->pid);
	codec_i32(codec, &task->parent_pid);
	codec_i32(codec, &task->tid);
	codec_i32(codec, &task->parent_tid);
	if (!codec_reading(codec) || codec->cursor.left) // not in the first kernels
		codec_u64(codec, &task->time);
}

static void thread_layout(struct codec *codec, uint32_t type, union record_body *body)
{
	struct words *words = &body->thread.words;

	codec_i32(codec, &body->thread.pid);
	codec_i32(codec, &body->thread.tid);
	if (type == RECORD_COMM) {
		final_text_layout(codec, &body->thread.comm);
	} else if (type == RECORD_READ) {
		final_words_layout(codec, words);
	} else if (type == RECORD_NAMESPACES) {
		uint64_t count = codec_uint(codec, words->count / 2, 8);

		codec_words(codec, words, MIN(count, UINT16_MAX) * 2, 8);
	}
}

static void kernel_body_layout(struct codec *codec, const struct record_header *header,
			       union record_body *body)
{
	switch (header->type) {
	case RECORD_MMAP:
	case RECORD_MMAP2:
		mmap_layout(codec, header, &body->mmap);
		break;
	case RECORD_LOST:
	case RECORD_LOST_SAMPLES:
		if (header->type == RECORD_LOST)
			codec_u64(codec, &body->lost.id);
		codec_u64(codec, &body->lost.count);
		break;
	case RECORD_COMM:
	case RECORD_READ:
	case RECORD_ITRACE_START:
	case RECORD_SWITCH_CPU_WIDE:
	case RECORD_NAMESPACES:
		thread_layout(codec, header->type, body);
		break;
	case RECORD_EXIT:
	case RECORD_FORK:
		task_layout(codec, &body->task);
		break;
	case RECORD_THROTTLE:
	case RECORD_UNTHROTTLE:
		codec_u64(codec, &body->throttle.time);
		codec_u64(codec, &body->throttle.id);
		codec_u64(codec, &body->throttle.stream_id);
		break;
	case RECORD_AUX:
		codec_u64(codec, &body->aux.offset);
		codec_u64(codec, &body->aux.size);
		codec_u64(codec, &body->aux.flags);
		break;
	case RECORD_SWITCH:
		break;
	case RECORD_KSYMBOL:
		codec_u64(codec, &body->ksymbol.address);
		codec_u32(codec, &body->ksymbol.size);
		codec_u16(codec, &body->ksymbol.type);
		codec_u16(codec, &body->ksymbol.flags);
		final_text_layout(codec, &body->ksymbol.name);
		break;
	case RECORD_BPF_EVENT:
		codec_u16(codec, &body->bpf_event.type);
		codec_u16(codec, &body->bpf_event.flags);
		codec_u32(codec, &body->bpf_event.id);
		codec_bytes(codec, &body->bpf_event.tag, 8);
		break;
	case RECORD_CGROUP:
		codec_u64(codec, &body->named.id);
		final_text_layout(codec, &body->named.name);
		break;
	case RECORD_TEXT_POKE:
		codec_u64(codec, &body->text_poke.address);
		codec_u16(codec, &body->text_poke.old_size);
		codec_u16(codec, &body->text_poke.new_size);
		codec_bytes(codec, &body->text_poke.code,
			    (size_t)body->text_poke.old_size + body->text_poke.new_size);
		break;
	case RECORD_AUX_OUTPUT_HW_ID:
		codec_u64(codec, &body->hardware_id);
		break;
	case RECORD_CALLCHAIN_DEFERRED:
		codec_u64(codec, &body->deferred.cookie);
		codec_words(codec, &body->deferred.chain,
			    codec_uint(codec, body->deferred.chain.count, 8), 8);
		break;
	default:
		final_bytes_layout(codec, &body->bytes);
	}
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

void thread_map_entry_layout(struct codec *codec, struct thread_map_entry *entry)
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

static void user_body_layout(struct codec *codec, const struct record_header *header,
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
		codec_bytes(codec, &body->bytes, codec_uint(codec, body->bytes.size, 8));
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
