// Counts samples by event, thread and stack.
#include "views/profile/profile.h"

#include "base/text.h"

void profile_init(struct profile *profile, const struct profile_options *options)
{
	*profile = (struct profile){ .first_time = UINT64_MAX, .stack_options = options->stack };
	stack_table_init(&profile->table, options->frame_detail);
}

void profile_deinit(struct profile *profile)
{
	stack_table_deinit(&profile->table);
	vector_deinit(&profile->entries);
	table_deinit(&profile->entries_by_key);
	arena_deinit(&profile->arena);
}

void profile_process(struct profile *profile, struct worker *worker, const struct batch *batch)
{
	uint32_t *stacks = ARENA_ARRAY(&worker->scratch, uint32_t, batch->count);

	profile->batch_numbers[worker->index] = stacks;
	batch_each(event, batch) {
		resolver_look_ahead(worker->resolver, batch, event);
		if (event->cls->kind == EVENT_SAMPLE)
			stack_table_number_stack(
				&profile->table, worker,
				unwind(worker->unwinder, event, &profile->stack_options),
				&stacks[event - batch->events]);
	}
}

static bool entry_matches(const void *first, const void *second)
{
	const struct profile_entry *a = first, *b = second;

	return a->stack == b->stack && a->tid == b->tid && a->pid == b->pid && a->comm == b->comm &&
	       a->cls == b->cls;
}

static uint64_t hash_sample(const struct event *event, uint32_t stack)
{
	return hash_combine((uintptr_t)event->task->comm + event->cls->index,
			    (uint64_t)stack << 32 | (uint32_t)event->task->tid);
}

static struct profile_entry *entry_for(struct profile *profile, const struct event *event,
				       uint32_t stack)
{
	struct profile_entry key = {
		.cls = event->cls,
		.comm = event->task->comm,
		.pid = event->task->pid,
		.tid = event->task->tid,
		.stack = stack,
		.index = (uint32_t)profile->entries.count,
	};
	uint64_t hash = hash_sample(event, stack);
	struct profile_entry *entry =
		table_find(&profile->entries_by_key, hash, entry_matches, &key);

	if (!entry) {
		entry = arena_copy(&profile->arena, &key, sizeof(key));
		table_add(&profile->entries_by_key, hash, entry);
		vector_push(&profile->entries, entry);
	}
	return entry;
}

const uint32_t *profile_commit(struct profile *profile, struct worker *worker,
			       const struct batch *batch)
{
	uint32_t *numbers = profile->batch_numbers[worker->index];

	stack_table_commit(&profile->table, worker);
	for (size_t i = 0; i < batch->count; i++)
		table_prefetch_slot(&profile->entries_by_key,
				    hash_sample(&batch->events[i], numbers[i]));
	for (size_t i = 0; i < batch->count; i++)
		table_prefetch_item(&profile->entries_by_key,
				    hash_sample(&batch->events[i], numbers[i]));
	batch_each(event, batch) {
		if (event->cls->kind != EVENT_SAMPLE)
			continue;
		uint32_t *number = &numbers[event - batch->events];
		struct profile_entry *entry = entry_for(profile, event, *number);

		entry->samples++;
		entry->period += event->period;
		*number = entry->index;
		if (event->has & HAS_TIME) {
			profile->first_time = MIN(profile->first_time, event->time);
			profile->last_time = MAX(profile->last_time, event->time);
		}
	}
	return numbers;
}

void frame_function_name(struct buffer *out, const struct frame *frame)
{
	if (frame->symbol) {
		buffer_text(out, frame->symbol->name.raw);
		return;
	}
	buffer_char(out, '[');
	buffer_text(out, frame->module ? text_base_name(frame->module->path.raw) : TEXT("unknown"));
	buffer_char(out, ']');
}
