// Fills an event's header from the fields that have roles, and announces threads' names.
#include "formats/ctf/events.h"

#include "base/text.h"
#include "event/sample.h"

#define LONGEST_THREAD_NAME 64 // Linux allows 15 bytes

struct thread_name {
	uint8_t length;
	char characters[LONGEST_THREAD_NAME];
};

void ctf_event_maker_init(struct ctf_event_maker *maker, struct trace *trace)
{
	*maker = (struct ctf_event_maker){
		.comm_class = trace_new_class(trace, EVENT_COMM, "comm"),
		.lost_class = trace_new_class(trace, EVENT_LOST, "lost"),
		.mapping_class = trace_new_class(trace, EVENT_MAPPING, "mapping"),
	};
}

void ctf_event_maker_deinit(struct ctf_event_maker *maker)
{
	table_deinit(&maker->thread_names);
	arena_deinit(&maker->arena);
}

const struct ctf_packet *ctf_share_packet(const struct ctf_stream *stream, struct batch *batch)
{
	struct ctf_packet *packet = arena_take(
		&batch->arena, sizeof(*packet) + stream->cls->shown_count * sizeof(struct value));

	packet->bytes = stream->decoder.packet;
	packet->end = stream->decoder.end;
	ctf_stream_read_context(stream, &batch->arena, packet->context);
	return packet;
}

ALWAYS_INLINE bool has_role(const struct ctf_stream *stream, enum ctf_role role)
{
	return stream->event->roles & BIT(role);
}

// -1 if the event lacks it, or if it is no number that a CPU or a thread could have.
ALWAYS_INLINE int32_t identifier(const struct ctf_stream *stream, enum ctf_role role)
{
	uint64_t number = stream->decoder.slots[role];

	return has_role(stream, role) && number <= INT32_MAX ? (int32_t)number : -1;
}

ALWAYS_INLINE int32_t process_id(const struct ctf_stream *stream)
{
	return has_role(stream, CTF_PID) ? identifier(stream, CTF_PID) : stream->layout->pid;
}

ALWAYS_INLINE uint8_t known_parts(const struct event *event, const struct ctf_stream *stream)
{
	return (uint8_t)((stream->cls->clock ? HAS_TIME : 0) | (event->cpu >= 0 ? HAS_CPU : 0) |
			 (event->pid >= 0 ? HAS_PID : 0) | (event->tid >= 0 ? HAS_TID : 0));
}

// Whether that is news. Where the trace has no tids, a process has the name of its latest thread.
static bool rename_thread(struct ctf_event_maker *maker, const struct task_change *change)
{
	uint64_t key = change->tid >= 0 ? (uint32_t)change->tid : BIT(32) | (uint32_t)change->pid;
	struct thread_name *name = table_get(&maker->thread_names, key);
	struct text comm = { change->comm.data, MIN(change->comm.length, LONGEST_THREAD_NAME) };

	if (name && text_equal((struct text){ name->characters, name->length }, comm))
		return false;
	if (!name) {
		name = ARENA_NEW(&maker->arena, struct thread_name);
		table_put(&maker->thread_names, key, name);
	}
	name->length = (uint8_t)comm.length;
	put_text(name->characters, comm);
	return true;
}

static void announce_name(struct ctf_event_maker *maker, const struct ctf_stream *stream,
			  enum ctf_role tid_role, enum ctf_role comm_role, struct batch *batch)
{
	int32_t tid = identifier(stream, tid_role);

	if (!has_role(stream, comm_role) || (tid < 0 && tid_role != CTF_TID))
		return;
	struct text comm = text_of_bytes(stream->spans[comm_role]);
	struct task_change change = {
		.pid = tid == identifier(stream, CTF_TID) ? process_id(stream) : -1,
		.tid = tid,
		.other_pid = -1,
		.other_tid = -1,
		.comm = comm,
	};

	// Every CPU's idle thread is number 0, so "swapper/3" loses its CPU.
	if (!tid)
		text_split(&comm, '/', &change.comm);
	if (!change.comm.length || !rename_thread(maker, &change))
		return;
	struct event *event = batch_add(batch, maker->comm_class);

	event->time = stream->event_time;
	event->pid = change.pid;
	event->tid = tid;
	event->has = known_parts(event, stream);
	event->task_change = arena_copy(&batch->arena, &change, sizeof(change));
}

// CTF has no mappings, so the kernel gets every address that is known to be its own.
static void map_kernel(struct ctf_event_maker *maker, const struct ctf_stream *stream,
		       struct batch *batch)
{
	static const struct mapping_change everything = MAPPING_OF_EVERYTHING(KERNEL_NAME);
	struct event *event = batch_add(batch, maker->mapping_class);

	event->time = stream->event_time;
	event->has = known_parts(event, stream) & HAS_TIME;
	event->mode = MODE_KERNEL;
	event->mapping = &everything;
	maker->has_mapped_kernel = true;
}

// A chain from perf begins with a marker that says where the CPU was.
static enum cpu_mode mode_of_chain(uint64_t first, enum cpu_mode otherwise)
{
	return first == CHAIN_USER ? MODE_USER : first == CHAIN_KERNEL ? MODE_KERNEL : otherwise;
}

ALWAYS_INLINE void fill_header(struct event *event, const struct ctf_stream *stream)
{
	const uint64_t *slots = stream->decoder.slots;

	event->time = stream->event_time;
	event->cpu = identifier(stream, CTF_CPU);
	event->pid = process_id(stream);
	event->tid = identifier(stream, CTF_TID);
	event->has = known_parts(event, stream);
	if (has_role(stream, CTF_IP)) {
		event->has |= HAS_IP;
		event->ip = slots[CTF_IP];
		// CTF does not record the mode, but only a kernel runs in the top half of 64 bits.
		event->mode = event->ip >> 63 ? MODE_KERNEL : MODE_UNKNOWN;
	}
	if (has_role(stream, CTF_PERIOD)) {
		event->has |= HAS_PERIOD;
		event->period = slots[CTF_PERIOD];
	}
	if (has_role(stream, CTF_CHAIN)) {
		event->has |= HAS_CHAIN;
		event->chain = stream->event->chain;
		event->chain.data = stream->spans[CTF_CHAIN].data;
		event->chain.count = (uint32_t)(stream->spans[CTF_CHAIN].size / event->chain.width);
		if (event->chain.count)
			event->mode =
				(uint8_t)mode_of_chain(words_at(event->chain, 0), event->mode);
	}
}

void ctf_add_event(struct ctf_event_maker *maker, struct ctf_stream *stream,
		   const struct ctf_packet *packet, struct batch *batch)
{
	const struct ctf_decoder *decoder = &stream->decoder;
	const struct ctf_event_layout *layout = stream->event;
	uint64_t start = decoder->position;

	if (unlikely(!ctf_stream_scan_event(stream)))
		return;
	if (unlikely(layout->roles & (BIT(CTF_IP) | BIT(CTF_CHAIN)) && !maker->has_mapped_kernel))
		map_kernel(maker, stream, batch);
	if (layout->roles >= BIT(CTF_PROCNAME)) {
		announce_name(maker, stream, CTF_FIRST_TID, CTF_FIRST_COMM, batch);
		announce_name(maker, stream, CTF_SECOND_TID, CTF_SECOND_COMM, batch);
		announce_name(maker, stream, CTF_TID, CTF_PROCNAME, batch);
	}
	struct event *event = batch_add(batch, &layout->cls);
	struct ctf_record *record = arena_take(
		&batch->arena,
		sizeof(*record) + (layout->reads_outer_slots ? CTF_OUTER_SLOTS_SIZE : 0));

	record->packet = packet;
	record->position = start;
	record->cycles = decoder->slots[CTF_CLOCK];
	if (unlikely(layout->reads_outer_slots))
		memcpy(record->outer_slots, &decoder->slots[CTF_TRACE_SLOTS], CTF_OUTER_SLOTS_SIZE);
	fill_header(event, stream);
	event->record = record;
	event->offset = ctf_stream_event_offset(stream);
	event->payload = (struct bytes){ decoder->packet.data + start / 8,
					 (size_t)((decoder->position + 7) / 8 - start / 8) };
	ctf_stream_next_event(stream);
}

void ctf_add_loss(const struct ctf_event_maker *maker, const struct ctf_stream *stream,
		  uint64_t time, uint64_t count, struct batch *batch)
{
	struct event *event = batch_add(batch, maker->lost_class);
	uint64_t cpu = stream->decoder.slots[CTF_CPU];

	event->time = time;
	event->lost = count;
	event->offset = stream->packet_offset;
	event->cpu = stream->cls->has_packet_cpu && cpu <= INT32_MAX ? (int32_t)cpu : -1;
	event->has = known_parts(event, stream);
}
