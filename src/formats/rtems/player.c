#include "formats/rtems/player.h"

#include <inttypes.h>
#include <stdio.h>

#include "formats/rtems/timeline.h"
#include "formats/rtems/tournament.h"

#define MAX_EVENTS_PER_TURN 2
#define RECENT_THREAD_COUNT 256
#define THREAD_NAME_SIZE 32
#define STATE_IDLE 1026 // Linux's TASK_IDLE
#define IRQ_HANDLED 1

struct thread {
	uint32_t id;
	int32_t tid;
	char name[THREAD_NAME_SIZE]; // filled with zeros
};

// A processor, or the header, which belongs to none.
struct lane {
	struct rtems_timeline timeline;
	int32_t cpu;
	int32_t tid;                 // of the running thread; -1 until a switch shows it
	uint8_t has;                 // enum event_has, of a timed item
	struct thread *named_thread; // that THREAD_NAME items apply to
	char idle_name[RTEMS_COMM_SIZE];
};

struct rtems_player {
	const struct rtems_stream *stream;
	const struct rtems_classes *classes;
	const struct event_class *const *samples; // by event
	struct lane *lanes;                       // by processor
	struct lane header;
	struct tournament merge;
	struct tournament namings; // by rtems_timeline_next_naming
	struct table threads;      // by ID
	struct thread *recent_threads[RECENT_THREAD_COUNT];
	struct rtems_item_payload *payloads; // of the batch, by event
	struct arena arena;
	uint64_t longest_step_back;
};

// ---- threads

// Idle threads are the ones of RTEMS's internal API. As in Linux, they all go by tid 0.
ALWAYS_INLINE int32_t tid_of(uint64_t thread_id)
{
	return bits_at(thread_id, 24, 3) == 1 ? 0 : (int32_t)thread_id;
}

static struct thread *add_thread(struct rtems_player *player, uint32_t id)
{
	struct thread *thread = ARENA_NEW(&player->arena, struct thread);

	*thread = (struct thread){ .id = id, .tid = tid_of(id) };
	table_put(&player->threads, id, thread);
	return thread;
}

// The one that the item's data names.
ALWAYS_INLINE struct thread *find_thread(struct rtems_player *player,
					 const struct rtems_timed_item *item)
{
	uint32_t id = (uint32_t)item->data;
	// An ID has its index at the bottom and its API at bit 24.
	struct thread **recent = &player->recent_threads[(id ^ id >> 18) % RECENT_THREAD_COUNT];

	if (unlikely(!*recent || (*recent)->id != id))
		*recent = table_get(&player->threads, id);
	if (unlikely(!*recent))
		*recent = add_thread(player, id);
	return *recent;
}

ALWAYS_INLINE void set_running_thread(struct lane *lane, int32_t tid)
{
	lane->tid = tid;
	lane->has = HAS_TIME | HAS_CPU | (tid == -1 ? 0 : HAS_TID);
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

ALWAYS_INLINE struct event *add_item(struct rtems_player *player, const struct lane *lane,
				     struct batch *batch)
{
	struct rtems_timed_item item = *lane->timeline.item;
	struct rtems_item_payload *payload = &player->payloads[batch->count];
	struct event *event = add_event(lane, player->samples[item.event], batch);
	bool is_code = item.role == ROLE_CODE_ADDRESS;

	*payload = (struct rtems_item_payload){ { item.data }, item.event, IRQ_HANDLED };
	event->payload = (struct bytes){ (const uint8_t *)payload, sizeof(*payload) };
	event->ip = item.data * is_code;
	event->has |= (uint8_t)(HAS_IP * is_code);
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

// In either form of output.
static void follow_names_and_losses(struct rtems_player *player, struct lane *lane,
				    struct batch *batch)
{
	const struct rtems_timed_item *item = lane->timeline.item;

	if (item->role == ROLE_LOSS) {
		set_running_thread(lane, -1);
		lane->named_thread = NULL;
		add_event(lane, player->classes->lost, batch)->lost = item->data;
	} else if (item->role == ROLE_THREAD_ID || item->role == ROLE_THREAD_CREATE) {
		lane->named_thread = find_thread(player, item);
		memset(lane->named_thread->name, 0, THREAD_NAME_SIZE);
		announce_name_if_whole(player, lane, batch);
	} else if (item->role == ROLE_THREAD_NAME && lane->named_thread) {
		rtems_append_characters(lane->named_thread->name, THREAD_NAME_SIZE, item->data);
		announce_name_if_whole(player, lane, batch);
	}
}

ALWAYS_INLINE void describe_side(const struct lane *lane, const struct thread *thread,
				 struct rtems_switch_side *ret)
{
	const char *const names[] = { lane->idle_name, thread->name };

	memcpy(ret->comm, names[thread->tid != 0], sizeof(ret->comm));
	ret->tid = thread->tid;
	ret->priority = 0;
}

// Plays a THREAD_SWITCH_OUT, the THREAD_STACK_CURRENT that usually follows, and the
// THREAD_SWITCH_IN, which it stops at. False if these are not what comes next.
ALWAYS_INLINE bool play_whole_switch(struct rtems_player *player, struct lane *lane,
				     struct batch *batch)
{
	const struct rtems_timed_item *out = lane->timeline.item;
	const struct rtems_timed_item *in = out + (out[1].role == ROLE_PLAIN ? 2 : 1);

	if (unlikely(out->role != ROLE_SWITCH_OUT || in->role != ROLE_SWITCH_IN ||
		     in->time != out->time))
		return false;
	const struct thread *previous = find_thread(player, out), *next = find_thread(player, in);
	const struct event_class *cls = player->samples[in->event];
	struct rtems_switch_payload *payload = arena_take(&batch->arena, sizeof(*payload));

	describe_side(lane, previous, &payload->previous);
	payload->previous_state = STATE_IDLE * (int64_t)!previous->tid;
	describe_side(lane, next, &payload->next);
	set_running_thread(lane, previous->tid);
	if (in > out + 1) {
		rtems_timeline_advance(&lane->timeline);
		add_item(player, lane, batch);
	}
	rtems_timeline_advance(&lane->timeline);
	add_event(lane, cls, batch)->payload =
		(struct bytes){ (const uint8_t *)payload, sizeof(*payload) };
	set_running_thread(lane, next->tid);
	return true;
}

static void play_stateful_item(struct rtems_player *player, struct lane *lane, struct batch *batch)
{
	const struct rtems_timed_item *item = lane->timeline.item;
	bool is_switch = item->role == ROLE_SWITCH_OUT || item->role == ROLE_SWITCH_IN;

	if (is_switch)
		set_running_thread(lane, tid_of(item->data));
	// A loss or the end has cut the switch in two, and one half makes no sched_switch.
	if (is_switch && !player->classes->is_raw) {
		add_task_change(lane, player->classes->half_switch, lane->tid, batch)->is_out =
			item->role == ROLE_SWITCH_OUT;
	} else if (item->role != ROLE_LOSS && player->samples[item->event]) {
		struct event *event = add_item(player, lane, batch);

		if (item->role >= ROLE_FIRST_UNTIMED) {
			event->has &= (uint8_t)~HAS_TIME;
			event->time = 0;
		}
	}
	follow_names_and_losses(player, lane, batch);
}

// ---- merging

ALWAYS_INLINE bool has_room(const struct batch *batch)
{
	return batch->count <= BATCH_CAPACITY - MAX_EVENTS_PER_TURN;
}

// Plays the lane's present item, and those after it that are earlier than `horizon`. Returns the
// time of the next.
ALWAYS_INLINE uint64_t play_lane(struct rtems_player *player, struct lane *lane, uint64_t horizon,
				 struct batch *batch)
{
	uint64_t time = lane->timeline.item->time;

	do {
		uint64_t earlier = time;

		if (lane->timeline.item->role < ROLE_FIRST_STATEFUL)
			add_item(player, lane, batch);
		else if (player->classes->is_raw || !play_whole_switch(player, lane, batch))
			play_stateful_item(player, lane, batch);
		rtems_timeline_advance(&lane->timeline);
		time = lane->timeline.item->time;
		if (unlikely(time < earlier))
			player->longest_step_back = MAX(player->longest_step_back, earlier - time);
	} while (time < horizon && has_room(batch));
	return time;
}

// Returns the time up to which no processor names a thread.
static uint64_t update_namings(struct rtems_player *player, size_t cpu)
{
	struct contender naming = { rtems_timeline_next_naming(&player->lanes[cpu].timeline), cpu };

	return tournament_update(player->namings, naming).time;
}

// Processors share only the names of threads, so between two namings one may run ahead.
void rtems_player_fill(struct rtems_player *player, bool may_group_by_cpu, struct batch *batch)
{
	struct tournament merge = player->merge;
	struct lane *lanes = player->lanes, *header = &player->header;
	uint64_t horizon = may_group_by_cpu ? tournament_winner(player->namings).time : 0;

	player->payloads = arena_take(&batch->arena, BATCH_CAPACITY * sizeof(*player->payloads));
	for (; header->timeline.item->role != ROLE_END && has_room(batch);
	     rtems_timeline_advance(&header->timeline))
		play_stateful_item(player, header, batch);
	for (struct contender turn = tournament_winner(merge);
	     turn.time != RTEMS_END_TIME && has_room(batch);
	     turn = tournament_update(merge, turn)) {
		turn.time = play_lane(player, &lanes[turn.index], horizon, batch);
		if (may_group_by_cpu)
			horizon = update_namings(player, turn.index);
	}
}

struct rtems_player *rtems_player_create(const struct rtems_stream *stream,
					 const struct rtems_classes *classes)
{
	struct rtems_player *player = NEW(struct rtems_player);

	player->stream = stream;
	player->classes = classes;
	player->samples = classes->samples[stream->version];
	player->header.cpu = player->header.tid = -1;
	rtems_timeline_init(&player->header.timeline, stream, &stream->header, 1);
	player->lanes = ARENA_ARRAY(&player->arena, struct lane, stream->processor_count);
	player->merge = tournament_create(stream->processor_count, RTEMS_END_TIME, &player->arena);
	player->namings =
		tournament_create(stream->processor_count, RTEMS_END_TIME, &player->arena);
	for (uint32_t cpu = 0; cpu < stream->processor_count; cpu++) {
		struct lane *lane = &player->lanes[cpu];

		lane->cpu = (int32_t)cpu;
		set_running_thread(lane, -1);
		snprintf(lane->idle_name, RTEMS_COMM_SIZE, "IDLE/%" PRIu32, cpu);
		rtems_timeline_init(&lane->timeline, stream, stream->runs[cpu].items,
				    stream->runs[cpu].count);
		tournament_update(player->merge,
				  (struct contender){ lane->timeline.item->time, cpu });
		update_namings(player, cpu);
	}
	return player;
}

void rtems_player_destroy(struct rtems_player *player)
{
	if (!player)
		return;
	table_deinit(&player->threads);
	arena_deinit(&player->arena);
	free(player);
}

uint64_t rtems_player_progress(const struct rtems_player *player)
{
	uint64_t count = 0;

	for (uint32_t cpu = 0; cpu < player->stream->processor_count; cpu++)
		count += player->lanes[cpu].timeline.passed_count;
	return count * rtems_item_size(player->stream->encoding);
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
	if (player->longest_step_back > NS_PER_MS)
		trace_note(trace,
			   "%s: time steps back by up to %" PRIu64 " us on a processor, as it does "
			   "when a full ring is overwritten while it is sent",
			   trace->path, player->longest_step_back / 1000);
}
