#include "formats/rtems/player.h"

#include <inttypes.h>
#include <stdio.h>

#include "base/heap.h"
#include "formats/rtems/timeline.h"

#define MAX_EVENTS_PER_ITEM 2
#define THREAD_NAME_SIZE 32
#define STATE_IDLE 1026 // Linux's TASK_IDLE
#define IRQ_HANDLED 1

struct thread {
	int32_t tid;
	char name[THREAD_NAME_SIZE]; // filled with zeros
};

// A processor, or the header, which belongs to none.
struct lane {
	struct rtems_timeline timeline;
	int32_t cpu;
	int32_t tid; // of the running thread; -1 until a switch shows it
	uint8_t has; // enum event_has, of a timed item
	bool is_switching;
	struct thread *named_thread; // that THREAD_NAME items apply to
	struct thread idle_thread;
};

struct rtems_player {
	const struct rtems_stream *stream;
	const struct rtems_classes *classes;
	const struct event_class *const *samples; // by event
	struct lane *lanes;                       // the header's comes last
	struct heap merge;                        // of the lanes that have items left
	struct table threads;                     // by tid
	struct arena arena;
	uint64_t longest_step_back;
};

// ---- threads

// Idle threads are the ones of RTEMS's internal API. As in Linux, they all go by tid 0.
static int32_t tid_of(uint64_t thread_id)
{
	return bits_at(thread_id, 24, 3) == 1 ? 0 : (int32_t)thread_id;
}

static void set_running_thread(struct lane *lane, int32_t tid)
{
	lane->tid = tid;
	lane->has = HAS_TIME | HAS_CPU | (tid == -1 ? 0 : HAS_TID);
}

static void start_naming(struct rtems_player *player, struct lane *lane)
{
	int32_t tid = tid_of(lane->timeline.item->data);
	struct thread *thread = table_get(&player->threads, (uint32_t)tid);

	if (!thread) {
		thread = ARENA_NEW(&player->arena, struct thread);
		table_put(&player->threads, (uint32_t)tid, thread);
	}
	*thread = (struct thread){ .tid = tid };
	lane->named_thread = thread;
}

ALWAYS_INLINE void describe_thread(const struct rtems_player *player, const struct lane *lane,
				   int32_t tid, struct rtems_switch_side *ret)
{
	const struct thread *thread =
		tid ? table_get(&player->threads, (uint32_t)tid) : &lane->idle_thread;

	*ret = (struct rtems_switch_side){ .tid = tid };
	if (thread)
		memcpy(ret->comm, thread->name, sizeof(ret->comm));
}

// ---- events

ALWAYS_INLINE struct event *add_event(const struct lane *lane, const struct event_class *cls,
				      struct batch *batch)
{
	struct event *event = batch_add(batch, cls);

	event->time = lane->timeline.item->time;
	event->cpu = lane->cpu;
	event->tid = lane->tid;
	event->has = lane->has;
	event->mode = MODE_KERNEL;
	return event;
}

ALWAYS_INLINE void *add_payload(struct event *event, size_t size, struct batch *batch)
{
	uint8_t *payload = arena_take(&batch->arena, size);

	event->payload = (struct bytes){ payload, size };
	return payload;
}

ALWAYS_INLINE struct event *add_item(const struct rtems_player *player, const struct lane *lane,
				     struct batch *batch)
{
	const struct rtems_timed_item *item = lane->timeline.item;
	struct event *event = add_event(lane, player->samples[item->event], batch);
	struct rtems_item_payload *payload = add_payload(event, sizeof(*payload), batch);

	*payload = (struct rtems_item_payload){ item->data, item->event };
	if (item->role == ROLE_CODE_ADDRESS) {
		event->ip = item->data;
		event->has |= HAS_IP;
	}
	return event;
}

static struct task_change *add_task_change(const struct lane *lane, const struct event_class *cls,
					   int32_t tid, struct batch *batch)
{
	struct task_change *change = arena_take(&batch->arena, sizeof(*change));

	*change = (struct task_change){ .pid = -1, .tid = tid, .other_pid = -1, .other_tid = -1 };
	add_event(lane, cls, batch)->task_change = change;
	return change;
}

static void announce_name_if_whole(const struct rtems_player *player, const struct lane *lane,
				   struct batch *batch)
{
	const struct thread *thread = lane->named_thread;
	const struct rtems_timed_item *item = lane->timeline.item, *next = item + 1;

	while (next < item + RTEMS_LOOKAHEAD && next->role >= ROLE_FIRST_FRAMING &&
	       next->role < ROLE_LOSS)
		next++;
	if (next->role == ROLE_THREAD_NAME)
		return;
	// A nameless thread is announced too, lest it inherit the name of its ID's last owner.
	add_task_change(lane, player->classes->comm, thread->tid, batch)->comm =
		text_of(*thread->name ? arena_string(&batch->arena, text_of(thread->name))
				      : arena_printf(&batch->arena, ":%" PRId32, thread->tid));
}

// What an item means for the threads, in either form of output.
static void follow_rare_item(struct rtems_player *player, struct lane *lane, struct batch *batch)
{
	const struct rtems_timed_item *item = lane->timeline.item;

	if (item->role == ROLE_LOSS) {
		set_running_thread(lane, -1);
		lane->named_thread = NULL;
		add_event(lane, player->classes->lost, batch)->lost = item->data;
	} else if (item->role == ROLE_THREAD_ID || item->role == ROLE_THREAD_CREATE) {
		start_naming(player, lane);
		announce_name_if_whole(player, lane, batch);
	} else if (item->role == ROLE_THREAD_NAME && lane->named_thread) {
		rtems_append_characters(lane->named_thread->name, THREAD_NAME_SIZE, item->data);
		announce_name_if_whole(player, lane, batch);
	}
}

ALWAYS_INLINE void play_raw_item(struct rtems_player *player, struct lane *lane,
				 struct batch *batch)
{
	const struct rtems_timed_item *item = lane->timeline.item;

	if (item->role == ROLE_SWITCH_OUT || item->role == ROLE_SWITCH_IN)
		set_running_thread(lane, tid_of(item->data));
	if (likely(item->role < ROLE_FIRST_UNTIMED)) {
		add_item(player, lane, batch);
	} else if (item->role != ROLE_LOSS) {
		struct event *event = add_item(player, lane, batch);

		event->has &= (uint8_t)~HAS_TIME;
		event->time = 0;
	}
	if (unlikely(item->role >= ROLE_THREAD_CREATE))
		follow_rare_item(player, lane, batch);
}

// A THREAD_STACK_CURRENT usually comes between the two halves of a switch.
ALWAYS_INLINE bool switch_in_follows(const struct rtems_timed_item *out)
{
	const struct rtems_timed_item *in = out + (out[1].role == ROLE_PLAIN ? 2 : 1);

	return in->role == ROLE_SWITCH_IN && in->time == out->time;
}

// Where a loss or the end cuts a switch in two, the half that is left makes no sched_switch.
ALWAYS_INLINE void play_switch_out(const struct rtems_player *player, struct lane *lane,
				   struct batch *batch)
{
	set_running_thread(lane, tid_of(lane->timeline.item->data));
	lane->is_switching = switch_in_follows(lane->timeline.item);
	if (unlikely(!lane->is_switching))
		add_task_change(lane, player->classes->half_switch, lane->tid, batch)->is_out =
			true;
}

ALWAYS_INLINE void play_switch_in(const struct rtems_player *player, struct lane *lane,
				  struct batch *batch)
{
	const struct rtems_timed_item *item = lane->timeline.item;
	int32_t tid = tid_of(item->data);

	if (likely(lane->is_switching)) {
		struct event *event = add_event(lane, player->samples[item->event], batch);
		struct rtems_switch_payload *payload = add_payload(event, sizeof(*payload), batch);

		describe_thread(player, lane, lane->tid, &payload->previous);
		payload->previous_state = lane->tid ? 0 : STATE_IDLE;
		describe_thread(player, lane, tid, &payload->next);
	}
	set_running_thread(lane, tid);
	if (unlikely(!lane->is_switching))
		add_task_change(lane, player->classes->half_switch, tid, batch);
	lane->is_switching = false;
}

ALWAYS_INLINE void play_interrupt(const struct rtems_player *player, const struct lane *lane,
				  struct batch *batch)
{
	const struct rtems_timed_item *item = lane->timeline.item;
	struct event *event = add_event(lane, player->samples[item->event], batch);
	struct rtems_interrupt_payload *payload = add_payload(event, sizeof(*payload), batch);

	*payload = (struct rtems_interrupt_payload){ (int32_t)item->data, IRQ_HANDLED };
}

ALWAYS_INLINE void play_item(struct rtems_player *player, struct lane *lane, struct batch *batch)
{
	switch (lane->timeline.item->role) {
	case ROLE_PLAIN:
	case ROLE_CODE_ADDRESS:
		add_item(player, lane, batch);
		break;
	case ROLE_SWITCH_OUT:
		play_switch_out(player, lane, batch);
		break;
	case ROLE_SWITCH_IN:
		play_switch_in(player, lane, batch);
		break;
	case ROLE_INTERRUPT_ENTRY:
	case ROLE_INTERRUPT_EXIT:
		play_interrupt(player, lane, batch);
		break;
	case ROLE_THREAD_CREATE:
		add_item(player, lane, batch);
		follow_rare_item(player, lane, batch);
		break;
	default:
		follow_rare_item(player, lane, batch);
	}
}

// ---- merging

size_t rtems_player_fill(struct rtems_player *player, struct batch *batch)
{
	struct heap *merge = &player->merge;
	bool is_raw = player->classes->is_raw;
	size_t item_count = 0;

	for (; merge->count && batch->count <= BATCH_CAPACITY - MAX_EVENTS_PER_ITEM; item_count++) {
		struct lane *lane = merge->items[0].item;
		uint64_t time = lane->timeline.item->time;

		if (is_raw)
			play_raw_item(player, lane, batch);
		else
			play_item(player, lane, batch);
		rtems_timeline_advance(&lane->timeline);
		const struct rtems_timed_item *next = lane->timeline.item;

		if (next->time > time)
			heap_update_top(merge, next->time);
		else if (unlikely(next->role == ROLE_END))
			heap_pop(merge);
		else if (unlikely(time - next->time > player->longest_step_back))
			player->longest_step_back = time - next->time;
	}
	return item_count * rtems_item_size(player->stream->encoding);
}

static void start_lane(struct rtems_player *player, struct lane *lane, const struct rtems_run *runs,
		       size_t run_count)
{
	rtems_timeline_init(&lane->timeline, player->stream, runs, run_count);
	if (lane->timeline.item->role != ROLE_END)
		heap_push(&player->merge, (struct heap_entry){ lane->timeline.item->time,
							       player->merge.count, lane });
}

struct rtems_player *rtems_player_create(const struct rtems_stream *stream,
					 const struct rtems_classes *classes)
{
	struct rtems_player *player = NEW(struct rtems_player);
	uint32_t count = stream->processor_count;

	player->stream = stream;
	player->classes = classes;
	player->samples = classes->samples[stream->version];
	player->lanes = ARENA_ARRAY(&player->arena, struct lane, count + 1);
	player->lanes[count] = (struct lane){ .cpu = -1, .tid = -1 };
	start_lane(player, &player->lanes[count], &stream->header, 1);
	for (uint32_t cpu = 0; cpu < count; cpu++) {
		struct lane *lane = &player->lanes[cpu];

		lane->cpu = (int32_t)cpu;
		set_running_thread(lane, -1);
		snprintf(lane->idle_thread.name, THREAD_NAME_SIZE, "IDLE/%" PRIu32, cpu);
		start_lane(player, lane, stream->runs[cpu].items, stream->runs[cpu].count);
	}
	return player;
}

void rtems_player_destroy(struct rtems_player *player)
{
	if (!player)
		return;
	vector_deinit(&player->merge);
	table_deinit(&player->threads);
	arena_deinit(&player->arena);
	free(player);
}

void rtems_player_advise(const struct rtems_player *player)
{
	struct trace *trace = player->classes->trace;
	uint64_t unanchored_count = 0;

	for (uint32_t cpu = 0; cpu < player->stream->processor_count; cpu++)
		unanchored_count += player->lanes[cpu].timeline.unanchored_count;
	if (unanchored_count)
		trace_note(trace,
			   "%s: %" PRIu64 " items have no uptime to go by, so only the differences "
			   "between their times, on one processor, are right; a larger "
			   "CONFIGURE_RECORD_PER_PROCESSOR_ITEMS keeps uptimes in the rings",
			   trace->path, unanchored_count);
	// Less than this is the counter's drift and rounding.
	if (player->longest_step_back > NS_PER_SECOND / 1000)
		trace_note(trace,
			   "%s: time steps back by up to %" PRIu64 " us on a processor, as it does "
			   "when a full ring is overwritten while it is sent",
			   trace->path, player->longest_step_back / 1000);
}
