#include "formats/perf/record_text.h"

#include <inttypes.h>

#include "base/escape.h"

static void print_cpu_map(struct buffer *out, const struct cpu_map *map)
{
	struct cpu_list cpus = { 0 };

	cpu_map_expand(map, &cpus);
	for (size_t first = 0, last; first < cpus.count; first = last + 1) {
		for (last = first;
		     last + 1 < cpus.count && cpus.items[last + 1] == cpus.items[last] + 1;)
			last++;
		buffer_printf(out, "%s%" PRId32, first ? "," : "", cpus.items[first]);
		if (last > first)
			buffer_printf(out, "-%" PRId32, cpus.items[last]);
	}
	vector_deinit(&cpus);
}

static void print_mmap(struct buffer *out, struct record_header header,
		       const struct mmap_record *mmap)
{
	buffer_printf(out, " %" PRId32 "/%" PRId32 ": [%#" PRIx64 "(%#" PRIx64 ") @ %#" PRIx64,
		      mmap->pid, mmap->tid, mmap->start, mmap->size, mmap->file_offset);
	if (header.type == RECORD_MMAP) {
		buffer_string(out, header.misc & MISC_MMAP_DATA ? "]: r " : "]: x ");
	} else {
		if (header.misc & MISC_MMAP_BUILD_ID) {
			buffer_string(out, " <");
			buffer_hex_bytes(out, mmap->build_id);
			buffer_char(out, '>');
		} else {
			buffer_printf(out, " %02" PRIx32 ":%02" PRIx32 " %" PRIu64 " %" PRIu64,
				      mmap->major, mmap->minor, mmap->inode, mmap->generation);
		}
		buffer_printf(out, "]: %c%c%c%c ", mmap->protection & MMAP_READ ? 'r' : '-',
			      mmap->protection & MMAP_WRITE ? 'w' : '-',
			      mmap->protection & MMAP_EXECUTE ? 'x' : '-',
			      mmap->flags & MMAP_SHARED ? 's' : 'p');
	}
	buffer_plain(out, mmap->path);
}

static void print_switch(struct buffer *out, struct record_header header,
			 const union record_body *body)
{
	bool is_out = header.misc & MISC_SWITCH_OUT;

	buffer_string(out, !is_out                               ? " IN         "
			   : header.misc & MISC_SWITCH_PREEMPTED ? " OUT preempt"
								 : " OUT        ");
	if (header.type == RECORD_SWITCH_CPU_WIDE)
		buffer_printf(out, "  %s pid/tid: %5" PRId32 "/%-5" PRId32,
			      is_out ? "next" : "prev", body->thread.pid, body->thread.tid);
}

static void print_namespaces(struct buffer *out, const union record_body *body)
{
	static const char *const names[] = { "net", "uts", "ipc", "pid", "user", "mnt", "cgroup" };
	struct words links = body->thread.words;

	buffer_printf(out, " %" PRId32 "/%" PRId32 " - nr_namespaces: %" PRIu32 "\n\t\t[",
		      body->thread.pid, body->thread.tid, links.count / 2);
	for (size_t i = 0; i < links.count / 2; i++)
		buffer_printf(out, "%s%s%zu/%s: %" PRIu64 "/%#" PRIx64, i ? ", " : "",
			      i && i % 4 == 0 ? "\n\t\t " : "", i,
			      i < ARRAY_LENGTH(names) ? names[i] : "UNKNOWN",
			      words_at(links, 2 * i), words_at(links, 2 * i + 1));
	buffer_char(out, ']');
}

static void print_code(struct buffer *out, const char *age, struct bytes code)
{
	for (size_t i = 0; i < code.size; i++) {
		if (i % 16 == 0)
			buffer_printf(out, "\n            %s bytes:", age);
		buffer_printf(out, " %02x", code.data[i]);
	}
}

static void print_text_poke(struct buffer *out, const struct event *event,
			    const struct print_context *context, const union record_body *body)
{
	struct bytes code = body->text_poke.code;
	struct address_name name;

	buffer_printf(out, " %" PRIx64 " ", body->text_poke.address);
	if (context->name_address(context->namer, event, body->text_poke.address, &name))
		buffer_printf(out, "%.*s+0x%" PRIx64, TEXT_ARGUMENTS(name.symbol), name.offset);
	buffer_printf(out, " old len %u new len %u", body->text_poke.old_size,
		      body->text_poke.new_size);
	print_code(out, "Old", bytes_slice(code, 0, body->text_poke.old_size));
	print_code(out, "New", bytes_slice(code, body->text_poke.old_size, SIZE_MAX));
}

static void print_read(struct buffer *out, const struct perf_event *owner,
		       const union record_body *body)
{
	uint64_t format = owner ? owner->attr.read_format & ~(uint64_t)READ_GROUP : 0;

	if (!owner || body->thread.words.count < counter_time_words(format) + counter_words(format))
		return;
	struct counter counter = counter_at(body->thread.words, format, 0);

	buffer_printf(out, ": %" PRId32 " %" PRId32 " %s %" PRIu64, body->thread.pid,
		      body->thread.tid, owner->cls.name.plain.data, counter.value);
	if (format & READ_TIME_ENABLED)
		buffer_printf(out, "\n... time enabled : %" PRIu64, counter.time_enabled);
	if (format & READ_TIME_RUNNING)
		buffer_printf(out, "\n... time running : %" PRIu64, counter.time_running);
	if (format & READ_ID)
		buffer_printf(out, "\n... id           : %" PRIu64, counter.id);
	if (format & READ_LOST)
		buffer_printf(out, "\n... lost         : %" PRIu64, counter.lost);
}

static void print_kernel_record(struct buffer *out, struct record_header header,
				const union record_body *body)
{
	switch (header.type) {
	case RECORD_MMAP:
	case RECORD_MMAP2:
		print_mmap(out, header, &body->mmap);
		break;
	case RECORD_LOST:
	case RECORD_LOST_SAMPLES:
		buffer_printf(out, " lost %" PRIu64, body->lost.count);
		break;
	case RECORD_COMM:
		buffer_string(out, header.misc & MISC_COMM_EXEC ? " exec: " : ": ");
		buffer_plain(out, body->thread.comm);
		buffer_printf(out, ":%" PRId32 "/%" PRId32, body->thread.pid, body->thread.tid);
		break;
	case RECORD_FORK:
	case RECORD_EXIT:
		buffer_printf(out, "(%" PRId32 ":%" PRId32 "):(%" PRId32 ":%" PRId32 ")",
			      body->task.pid, body->task.tid, body->task.parent_pid,
			      body->task.parent_tid);
		break;
	case RECORD_AUX:
		buffer_printf(out, " offset: %#" PRIx64 " size: %#" PRIx64 " flags: %#" PRIx64 " [",
			      body->aux.offset, body->aux.size, body->aux.flags);
		for (unsigned bit = 0; bit < 3; bit++) // truncated, overwritten, partial
			buffer_repeat(out, "TOP"[bit], (body->aux.flags & BIT(bit)) != 0);
		buffer_char(out, ']');
		break;
	case RECORD_ITRACE_START:
		buffer_printf(out, " pid: %" PRIu32 " tid: %" PRIu32, (uint32_t)body->thread.pid,
			      (uint32_t)body->thread.tid);
		break;
	case RECORD_SWITCH:
	case RECORD_SWITCH_CPU_WIDE:
		print_switch(out, header, body);
		break;
	case RECORD_NAMESPACES:
		print_namespaces(out, body);
		break;
	case RECORD_KSYMBOL:
		buffer_printf(out, " addr %" PRIx64 " len %" PRIu32 " type %u flags 0x%x name ",
			      body->ksymbol.address, body->ksymbol.size, body->ksymbol.type,
			      body->ksymbol.flags);
		buffer_plain(out, body->ksymbol.name);
		break;
	case RECORD_BPF_EVENT:
		buffer_printf(out, " type %u, flags %u, id %" PRIu32, body->bpf_event.type,
			      body->bpf_event.flags, body->bpf_event.id);
		break;
	case RECORD_CGROUP:
		buffer_printf(out, " cgroup: %" PRIu64 " ", body->named.id);
		buffer_plain(out, body->named.name);
		break;
	case RECORD_AUX_OUTPUT_HW_ID:
		buffer_printf(out, " hw_id: %#" PRIx64, body->hardware_id);
		break;
	case RECORD_CALLCHAIN_DEFERRED:
		buffer_printf(out, " cookie: %#" PRIx64 " nr: %" PRIu32, body->deferred.cookie,
			      body->deferred.chain.count);
		break;
	default:
		break;
	}
}

static void print_id_index(struct buffer *out, const union record_body *body)
{
	struct words words = body->list.words;
	size_t count = (size_t)body->list.count;

	buffer_printf(out, " nr: %zu", count);
	for (size_t i = 0; i < count; i++) {
		buffer_printf(
			out,
			"\n ... id: %" PRIu64 "  idx: %" PRIu64 "  cpu: %" PRId64 "  tid: %" PRId64,
			words_at(words, 4 * i), words_at(words, 4 * i + 1),
			(int64_t)words_at(words, 4 * i + 2), (int64_t)words_at(words, 4 * i + 3));
		if (words.count >= 6 * count)
			buffer_printf(out, "  machine_pid: %" PRId64 "  vcpu: %" PRId64,
				      (int64_t)words_at(words, 4 * count + 2 * i),
				      (int64_t)words_at(words, 4 * count + 2 * i + 1));
	}
}

static void print_thread_map(struct buffer *out, const struct thread_map *map)
{
	size_t count = map->entries.size / THREAD_MAP_ENTRY_SIZE;

	buffer_printf(out, " nr: %zu thread%s: ", count, count > 1 ? "s" : "");
	for (size_t i = 0; i < count; i++)
		buffer_printf(out, "%s%" PRId32, i ? ", " : "",
			      (int32_t)thread_map_entry(map, i).tid);
}

static void print_event_update(struct buffer *out, const struct event_update_record *update)
{
	buffer_printf(out, "\n... id:    %" PRIu64 "\n... ", update->id);
	if (update->type == UPDATE_SCALE) {
		buffer_printf(out, "scale: %f", update->scale);
	} else if (update->type == UPDATE_CPUS) {
		print_cpu_map(out, &update->cpus);
	} else if (update->type == UPDATE_UNIT || update->type == UPDATE_NAME) {
		buffer_string(out, update->type == UPDATE_UNIT ? "unit:  " : "name:  ");
		buffer_plain(out, update->text);
	} else {
		buffer_string(out, "unknown type");
	}
}

// The spelling is perf's.
static void print_time_conv(struct buffer *out, const struct time_conv_record *conversion)
{
	buffer_printf(out,
		      "\n... Time Shift      %" PRIu64 "\n... Time Muliplier  %" PRIu64
		      "\n... Time Zero       %" PRIu64,
		      conversion->shift, conversion->multiplier, conversion->zero);
	if (conversion->is_long)
		buffer_printf(out,
			      "\n... Time Cycles     %" PRIu64 "\n... Time Mask       %#" PRIx64
			      "\n... Cap Time Zero   %u\n... Cap Time Short  %u",
			      conversion->cycles, conversion->mask, conversion->has_zero,
			      conversion->is_short_counter);
}

static void print_user_record(struct buffer *out, uint32_t type, const union record_body *body)
{
	const struct auxtrace_record *auxtrace = &body->auxtrace;

	switch (type) {
	case RECORD_ID_INDEX:
		print_id_index(out, body);
		break;
	case RECORD_AUXTRACE_INFO:
		buffer_printf(out, " type: %" PRIu32, body->auxtrace_info.type);
		break;
	case RECORD_AUXTRACE:
		buffer_printf(out,
			      " size: %#" PRIx64 "  offset: %#" PRIx64 "  ref: %#" PRIx64
			      "  idx: %" PRIu32 "  tid: %" PRId32 "  cpu: %" PRId32,
			      auxtrace->size, auxtrace->offset, auxtrace->reference,
			      auxtrace->index, auxtrace->tid, auxtrace->cpu);
		break;
	case RECORD_AUXTRACE_ERROR:
		buffer_printf(out, " type %" PRIu32 " code %" PRIu32 ": ",
			      body->auxtrace_error.type, body->auxtrace_error.code);
		buffer_plain(out, body->auxtrace_error.message);
		break;
	case RECORD_THREAD_MAP:
		print_thread_map(out, &body->thread_map);
		break;
	case RECORD_CPU_MAP:
		buffer_string(out, ": ");
		print_cpu_map(out, &body->cpu_map);
		break;
	case RECORD_STAT_CONFIG:
		buffer_printf(out,
			      "\n... aggr_mode %" PRIu64 "\n... scale     %" PRIu64
			      "\n... interval  %" PRIu64,
			      stat_config_term(body, STAT_AGGREGATION),
			      stat_config_term(body, STAT_SCALE),
			      stat_config_term(body, STAT_INTERVAL));
		break;
	case RECORD_STAT:
		buffer_printf(out,
			      "\n... id %" PRIu64 ", cpu %" PRId32 ", thread %" PRId32
			      "\n... value %" PRIu64 ", enabled %" PRIu64 ", running %" PRIu64,
			      body->stat.id, body->stat.cpu, body->stat.thread, body->stat.value,
			      body->stat.time_enabled, body->stat.time_running);
		break;
	case RECORD_STAT_ROUND:
		buffer_printf(out, "\n... time %" PRIu64 ", type %s", body->stat_round.time,
			      body->stat_round.type == STAT_ROUND_FINAL ? "FINAL" : "INTERVAL");
		break;
	case RECORD_EVENT_UPDATE:
		print_event_update(out, &body->event_update);
		break;
	case RECORD_TIME_CONV:
		print_time_conv(out, &body->time_conv);
		break;
	default:
		break;
	}
}

void perf_record_print(const struct event *event, const struct print_context *context,
		       struct buffer *out)
{
	union record_body body;
	struct record_header header = perf_record_of(event, &body);

	if (header.type == RECORD_TEXT_POKE)
		print_text_poke(out, event, context, &body);
	else if (header.type == RECORD_READ)
		print_read(out, perf_record_owner(event), &body);
	else if (header.type < RECORD_FIRST_USER_TYPE)
		print_kernel_record(out, header, &body);
	else
		print_user_record(out, header.type, &body);
}
