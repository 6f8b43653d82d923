#include "formats/perf/samples.h"

ALWAYS_INLINE struct event *add_sample(struct batch *batch, const struct perf_event *owner,
				       const struct record *record, const uint8_t *data,
				       const struct sample *sample, bool big_endian)
{
	struct event *event = batch_add(batch, &owner->cls);
	uint64_t parts = owner->shape.parts;

	event_set_context(event, parts, sample);
	event->has |= (parts & SAMPLE_IP ? HAS_IP : 0) | (parts & SAMPLE_CALLCHAIN ? HAS_CHAIN : 0);
	if (parts & SAMPLE_IP)
		event->ip = sample->ip;
	// Member by member, as they were just stored: a wider load would wait for the stores.
	if (parts & SAMPLE_CALLCHAIN)
		event->chain =
			(struct words){ sample->chain.data, sample->chain.count, 8, big_endian };
	if (parts & SAMPLE_RAW)
		event->payload = (struct bytes){ sample->raw.data, sample->raw.size };
	event->mode = record->header.misc & MISC_CPU_MODE;
	event->format_flags = (uint16_t)owner->index;
	event->record = data;
	event->offset = record->offset;
	// Without a period of its own, a sample has its event's, unless that is a frequency.
	if (likely(parts & SAMPLE_PERIOD) || !attr_flag(&owner->attr, ATTR_FREQ)) {
		event->period = parts & SAMPLE_PERIOD ? sample->period : owner->attr.sample_period;
		event->has |= HAS_PERIOD;
	}
	return event;
}

// Where a counter's value at the previous sample is kept.
static uint64_t *last_count(struct perf_file *file, struct perf_id *id, int32_t tid)
{
	if (!attr_flag(&id->event->attr, ATTR_INHERIT))
		return &id->last_count;
	uint64_t *count = table_get(&id->last_counts, (uint32_t)tid);

	if (!count) {
		count = ARENA_NEW(&file->trace->arena, uint64_t);
		table_put(&id->last_counts, (uint32_t)tid, count);
	}
	return count;
}

// Each counter that has grown becomes a sample of its own event, with the growth as its period.
static void add_counters(struct translator *translator, const struct perf_event *owner,
			 const struct record *record, const struct event *model,
			 struct batch *batch)
{
	struct sample sample;
	size_t first = batch->count;

	event_read_sample(model, &sample);
	if (sample.counter_count > BATCH_CAPACITY)
		trace_damage(
			translator->file->trace, record->offset,
			"a sample has more counters than the limit of %d (BATCH_CAPACITY); the rest are left out",
			BATCH_CAPACITY);
	for (size_t i = 0; i < sample.counter_count && batch->count < BATCH_CAPACITY; i++) {
		struct counter counter = counter_at(sample.counters, owner->shape.read_format, i);
		struct perf_id *id = table_get(&translator->file->ids, counter.id);
		uint64_t *last = id ? last_count(translator->file, id, sample.tid) : NULL;

		if (!last || *last == counter.value)
			continue;
		struct event *event = &batch->events[batch->count++];

		*event = *model;
		event->cls = &id->event->cls;
		event->period = counter.value - *last;
		event->has |= HAS_PERIOD;
		event->format_flags |= batch->count > first + 1 ? PERF_CONTINUES_RECORD : 0;
		if (id->event != owner)
			event->payload = (struct bytes){ 0 };
		*last = counter.value;
	}
	if (batch->count == first)
		add_record_event(translator, record, owner, batch);
}

static bool has_counters(const struct perf_event *owner)
{
	return owner->shape.parts & SAMPLE_READ && owner->shape.read_format & READ_ID;
}

// Whether the batch can take all the events of a sample that has just been added as one.
static bool has_room_for_counters(const struct event *event, const struct batch *batch)
{
	struct sample sample;

	event_read_sample(event, &sample);
	return batch->count == 1 || batch->count + sample.counter_count <= BATCH_CAPACITY;
}

// Replaces the batch's last event by its counters. False, removing it, if they do not fit.
static bool expand_counters(struct translator *translator, const struct record *record,
			    struct batch *batch)
{
	struct event model = batch->events[batch->count - 1];
	bool fits = has_room_for_counters(&model, batch);

	batch->count--;
	if (fits)
		add_counters(translator, perf_record_owner(&model), record, &model, batch);
	return fits;
}

// A sample whose user call chain the kernel will write when the thread leaves the kernel.
struct deferred_sample {
	struct deferred_sample *next;
	struct record record;
	uint8_t bytes[];
};

struct deferred_queue {
	struct deferred_sample *first, *last;
	int32_t tid;
};

ALWAYS_INLINE bool is_deferred(struct words chain)
{
	return chain.count >= 2 && words_at(chain, chain.count - 2) == CHAIN_USER_DEFERRED;
}

static void defer(struct translator *translator, const struct record *record, int32_t tid)
{
	struct deferred_sample *sample = allocate(1, sizeof(*sample) + record->header.size);
	struct deferred_queue *queue = table_get(&translator->deferred, (uint32_t)tid);

	sample->record = *record;
	sample->record.data = memcpy(sample->bytes, record->data, record->header.size);
	sample->record.is_transient = true;
	if (!queue) {
		queue = NEW(struct deferred_queue);
		queue->tid = tid;
		table_put(&translator->deferred, (uint32_t)tid, queue);
	}
	*(queue->first ? &queue->last->next : &queue->first) = sample;
	queue->last = sample;
}

// Puts the user part in place of the marker and the cookie, if it is this sample's.
static void join_chain(struct event *event, const union record_body *later, struct arena *arena)
{
	struct words *chain = &event->chain;
	bool matches = later && later->deferred.cookie == words_at(*chain, chain->count - 1);

	chain->count -= 2;
	if (!matches)
		return;
	struct words user = later->deferred.chain;
	size_t kernel_size = (size_t)chain->count * 8, user_size = (size_t)user.count * 8;
	uint8_t *joined = arena_take(arena, kernel_size + 8 + user_size);

	memcpy(joined, chain->data, kernel_size);
	store_u64(joined + kernel_size, CHAIN_USER, chain->big_endian);
	memcpy(joined + kernel_size + 8, user.data, user_size);
	chain->data = joined;
	chain->count += 1 + user.count;
}

static bool release_queue(struct translator *translator, struct deferred_queue *queue,
			  const union record_body *later, struct batch *batch)
{
	for (struct deferred_sample *held; (held = queue->first); free(held)) {
		const struct record *record = &held->record;
		const struct perf_event *owner =
			perf_event_of_record(translator->file, record->data, record->header);
		struct sample sample = { 0 };

		if (batch_is_full(batch))
			return false;
		const uint8_t *data = record_for_batch(record, batch);

		perf_parse_sample(owner, data, record->header.size, translator->file->big_endian,
				  &sample);
		join_chain(add_sample(batch, owner, record, data, &sample,
				      translator->file->big_endian),
			   later, &batch->arena);
		if (has_counters(owner) && !expand_counters(translator, record, batch))
			return false;
		queue->first = held->next;
	}
	free(table_remove(&translator->deferred, (uint32_t)queue->tid));
	return !batch_is_full(batch);
}

bool release_deferred_samples(struct translator *translator, const struct record *record,
			      struct batch *batch)
{
	struct deferred_queue *queue;

	if (!record) {
		for (size_t position = 0; (queue = table_next(&translator->deferred, &position));
		     position--)
			if (!release_queue(translator, queue, NULL, batch))
				return false;
		return true;
	}
	const struct perf_file *file = translator->file;
	union record_body body = { 0 };
	struct sample trailer = { 0 };

	if (!perf_parse_record(perf_event_of_trailer(file, record->data, record->header),
			       record->data, file->big_endian, &body, &trailer))
		return true;
	queue = table_get(&translator->deferred, (uint32_t)trailer.tid);
	return !queue || release_queue(translator, queue, &body, batch);
}

void discard_deferred_samples(struct translator *translator)
{
	table_each(struct deferred_queue, queue, &translator->deferred) {
		for (struct deferred_sample *held; (held = queue->first); free(held))
			queue->first = held->next;
		free(queue);
	}
	table_deinit(&translator->deferred);
}

static void report_bad_sample(const struct perf_file *file, const struct perf_event *owner,
			      uint64_t offset)
{
	if (!owner)
		trace_damage(file->trace, offset,
			     "a sample has the id of no event and is left out");
	else if (sample_shape_is_known(&owner->shape))
		trace_damage(file->trace, offset,
			     "a sample does not fit the layout of event %s and is left out",
			     owner->cls.name.raw.data);
}

// False if the batch has no room for it. `sample` is scratch space: clearing it for each record
// would cost as much as all the rest, so parts that the record lacks hold stale values.
ALWAYS_INLINE bool translate_sample(struct translator *translator, const struct record *record,
				    struct batch *batch, struct sample *sample, bool big_endian)
{
	const struct perf_event *owner =
		perf_event_of_record(translator->file, record->data, record->header);
	const uint8_t *data = record_for_batch(record, batch);

	if (unlikely(!owner || !sample_shape_is_known(&owner->shape) ||
		     !perf_parse_sample(owner, data, record->header.size, big_endian, sample))) {
		report_bad_sample(translator->file, owner, record->offset);
		return true;
	}
	if (unlikely(attr_flag(&owner->attr, ATTR_DEFER_CALLCHAIN)) &&
	    owner->shape.parts & SAMPLE_CALLCHAIN && is_deferred(sample->chain)) {
		defer(translator, record, sample->tid);
		return true;
	}
	add_sample(batch, owner, record, data, sample, big_endian);
	return likely(!has_counters(owner)) || expand_counters(translator, record, batch);
}

ALWAYS_INLINE bool translate_samples_in_order(struct translator *translator, struct order *order,
					      struct record *record, struct batch *batch,
					      bool big_endian)
{
	struct sample sample = { 0 };

	do {
		if (!translate_sample(translator, record, batch, &sample, big_endian))
			return true;
		translator->file->record_counts[RECORD_SAMPLE]++;
		if (!order_next(order, translator->file, record))
			return false;
	} while (record->header.type == RECORD_SAMPLE && !batch_is_full(batch));
	return true;
}

bool translate_samples(struct translator *translator, struct order *order, struct record *record,
		       struct batch *batch)
{
	// Compiled once for each byte order.
	if (translator->file->big_endian)
		return translate_samples_in_order(translator, order, record, batch, true);
	return translate_samples_in_order(translator, order, record, batch, false);
}
